"""What differs on Windows, on a Mac, on a cluster and in the source folder, as far as Linux can show it."""

import os
import subprocess
import sys

import pandas as pd
import pytest
from dotenv import dotenv_values

from mci_assets.core.errors import InputError
from mci_assets.store.runner import Runner
from mci_assets.study.params_file import checked_params, read_params
from mci_assets.tasks.fluency.dictionary import PAPER_FEATURES
from mci_assets_tests.studies import mci


def test_a_thai_folder_in_dot_env_is_read_whatever_the_locale(tmp_path):
    file = tmp_path / ".env"
    file.write_bytes("DAGSTER_HOME='C:/งานวิจัย'\r\nMINE=研究\r\n".encode("utf-8-sig"))
    script = (
        "import pathlib; from mci_assets.study.scaffold import _add_lines; "
        f"_add_lines(pathlib.Path('.env'), [{'DAGSTER_HOME=D:/งานวิจัย'!a}])"
    )
    not_utf8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | not_utf8, check=True)
    assert dotenv_values(file) == {"MINE": "研究", "DAGSTER_HOME": "D:/งานวิจัย"}


@pytest.mark.parametrize(("written", "read"), [("12:00:00", "12:00:00"), ("30:00", "30:00"), ("90", 90)])
def test_an_unquoted_walltime_reaches_slurm_as_written(tmp_path, written, read):
    (tmp_path / "params.yaml").write_text(f"compute:\n  slurm:\n    walltime: {written}\n")
    assert read_params(tmp_path / "params.yaml").compute.slurm == {"walltime": read}


@pytest.fixture
def models_without_libomp(tmp_path, monkeypatch):
    """XGBoost raises a kind of ValueError at import when its library does not load."""
    (tmp_path / "xgboost.py").write_text("raise ValueError('libxgboost.dylib could not be loaded')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgboost", raising=False)

    def models(**settings):
        task = checked_params({"fluency": settings}).task("fluency", [], Runner(tmp_path))
        return task.model_set(pd.DataFrame([dict.fromkeys(PAPER_FEATURES, 1.0)]), None)

    return models


def test_an_xgboost_that_does_not_load_is_left_out_with_the_remedy(models_without_libomp):
    found = models_without_libomp(models={"grid": True})
    assert set(found.models) == {"families", "svm", "random_forest"}
    assert {name.partition("_top_")[0] for name in found.exploratory} == {"svm", "random_forest"}
    assert "brew install libomp" in found.unfitted["xgboost"]


def test_no_other_model_stands_in_for_a_primary_xgboost(models_without_libomp):
    with pytest.raises(InputError, match="brew install libomp"):
        models_without_libomp(primary="xgboost")


@pytest.mark.parametrize(
    ("marker", "file", "seed"),
    [
        ("mci_assets/version.py", "mine.csv", 0),
        ("data/SYNTHETIC.txt", "mine.csv", 0),
        ("data/SYNTHETIC.txt", "data/drawn.csv", 7),
        ("data/participants.csv", "mine.csv", 7),
    ],
)
def test_inspect_takes_the_demos_settings_only_for_its_files(tmp_path, monkeypatch, marker, file, seed):
    for name, text in {marker: "", file: "words\n200\n", "params.yaml": "seed: 7"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "mci_assets.analysis.inspection.inspect_recording",
        lambda _, params, __: {"status": "included", "reason": None, "features": {"seed": params.seed}},
    )
    assert mci("inspect", file, "--task", "table")["features"] == {"seed": seed}
