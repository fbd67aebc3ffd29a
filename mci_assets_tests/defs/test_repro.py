"""`dvc repro` and the product's own code."""

import json
import os
import shutil
from pathlib import Path

import pytest

import mci_assets
from mci_assets_tests.studies import edit, make_study, tool


@pytest.mark.slow
def test_dvc_notices_edited_code_under_one_version_number_but_not_compiled_files(tmp_path):
    code = shutil.copytree(Path(mci_assets.__file__).parent, tmp_path / "mci_assets")
    root, env = make_study(tmp_path / "study", people=2), os.environ | {"PYTHONPATH": str(tmp_path)}
    tool(root, "mci", "init", ".", env=env)
    tool(root, "mci", "run", env=env)
    tool(root, "dvc", "repro", env=env)
    (code / "__pycache__").mkdir(exist_ok=True)
    (code / "__pycache__/other.pyc").write_bytes(b"compiled")
    assert json.loads(tool(root, "dvc", "status", "--json")) == {}
    edit(
        code / "tasks/fluency/measures/clusters.py",
        "def count_switches(",
        "LIMIT = 1\n\n\ndef count_switches(",
    )
    assert json.loads(tool(root, "dvc", "status", "--json")) == {
        "run": [{"changed deps": {".mci/product-version": "modified"}}]
    }
