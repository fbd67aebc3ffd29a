"""What differs on Windows, on a Mac, on a cluster and in the source folder, as far as Linux can show it."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from dotenv import dotenv_values

from mci_assets.core.errors import InputError
from mci_assets.core.files import remove, write_text
from mci_assets.store.runner import Runner
from mci_assets.study.folder import Study
from mci_assets.study.importers.copying import Copying, copy_files
from mci_assets.study.params_file import checked_params, read_params
from mci_assets.tasks.fluency.dictionary import PAPER_FEATURES
from mci_assets_tests.studies import mci
from samples.simulations import null_cohort


def test_a_thai_folder_in_dot_env_is_read_whatever_the_locale(tmp_path):
    file = tmp_path / ".env"
    file.write_bytes("DAGSTER_HOME='C:/งานวิจัย'\r\nMINE=研究\r\n".encode("utf-8-sig"))
    script = (
        "import pathlib; from mci_assets.study.setup.scaffold import _add_lines; "
        f"_add_lines(pathlib.Path('.env'), [{'DAGSTER_HOME=D:/งานวิจัย'!a}])"
    )
    not_utf8 = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | not_utf8, check=True)
    assert dotenv_values(file) == {"MINE": "研究", "DAGSTER_HOME": "D:/งานวิจัย"}


@pytest.fixture
def windows(monkeypatch):
    """Refuse what Windows does: to delete or replace a file that is read-only, or in the set that is open."""
    opened = set()

    def guarded(call, place):
        def guard(*names, dir_fd=None):
            mode = 0o200
            with suppress(FileNotFoundError):
                mode = os.stat(names[place], dir_fd=dir_fd).st_mode
            if Path(names[place]) in opened or not mode & 0o200:
                error = PermissionError(13, "Access is denied", str(names[0]), None, str(names[place]))
                error.winerror = 5
                raise error
            return call(*names, **({} if place else {"dir_fd": dir_fd}))

        return guard

    with monkeypatch.context() as patch:
        patch.setattr("mci_assets.core.files.sys", SimpleNamespace(platform="win32"))
        patch.setattr(os, "unlink", guarded(os.unlink, 0))
        patch.setattr(os, "replace", guarded(os.replace, 1))
        yield opened


def test_read_only_files_as_in_dvcs_cache_are_rewritten_and_erased_on_windows(tmp_path, windows):
    for name in ("listing", "object", "folder/object"):
        write_text(tmp_path / name, "old")
        (tmp_path / name).chmod(0o444)
    write_text(tmp_path / "listing", "new")
    remove(tmp_path / "object")
    remove(tmp_path / "folder")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"listing": "new"}


def test_a_table_that_is_open_in_excel_is_named_and_kept(tmp_path, windows):
    write_text(table := tmp_path / "visits.csv", "old")
    windows.add(table)
    with pytest.raises(InputError, match=r"visits\.csv is open in another program"):
        write_text(table, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_imported_copy_is_dated_like_its_source_where_links_cannot_be(tmp_path, monkeypatch):
    """On Windows, `os.utime` has no `follow_symlinks`."""
    write_text(source := tmp_path / "list.txt", "fish")
    os.utime(source, (1000, 1000))
    utime = os.utime
    monkeypatch.setattr(os, "utime", lambda *given, ns=None: utime(*given, ns=ns) if ns else utime(*given))
    copy_files(Study(tmp_path / "study"), Copying({"list.txt": source}))
    assert (tmp_path / "study/data/list.txt").stat().st_mtime == 1000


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
        return task.model_set(pd.DataFrame([dict.fromkeys(PAPER_FEATURES, 1.0)]), null_cohort(0)[1])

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
