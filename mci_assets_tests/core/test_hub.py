import os
import subprocess
import sys

import pytest

from mci_assets.core.errors import InputError
from mci_assets.core.hub import fetch_model
from mci_assets_tests.study.samples import write


def offline(cache, *arguments):
    settings = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(cache), "HF_ASSETS_CACHE": str(cache / "assets")}
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=cache.parent,
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )


def test_without_a_network_one_message_says_which_model_and_how_to_get_it(tmp_path):
    words = write(tmp_path, {"words.txt": "fig fox farm"}) / "words.txt"
    done = offline(
        tmp_path / "empty", "-m", "mci_assets", "inspect", words, "--task", "fluency", "--language", "en"
    )
    (message,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert "`hf download sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 " in message


def test_a_cached_model_needs_no_network(tmp_path):
    revision = "a" * 40
    files = {"refs/main": revision, f"snapshots/{revision}/onnx/model.onnx": ""}
    model = write(tmp_path / "models--lab--tiny", files)
    script = "from mci_assets.core.hub import *; print(fetch_model('lab/tiny', ['onnx/model.onnx']))"
    assert offline(tmp_path, "-c", script).stdout.strip() == str(model / "snapshots" / revision)


def test_a_folder_that_lacks_a_file_of_the_model_is_refused_by_name(tmp_path):
    write(tmp_path, {"config.json": "{}"})
    with pytest.raises(InputError, match=r"lacks model\.safetensors"):
        fetch_model(str(tmp_path), ["config.json", "model.safetensors"])


def test_weights_on_this_machine_are_taken_without_asking_for_other_formats(tmp_path):
    revision = "a" * 40
    write(tmp_path / "models--lab--tiny", {"refs/main": revision, f"snapshots/{revision}/model.bin": ""})
    script = (
        "from mci_assets.core.hub import *; print(first_present('lab/tiny', ['model.onnx', 'model.bin']))"
    )
    assert offline(tmp_path, "-c", script).stdout.strip() == "model.bin"
