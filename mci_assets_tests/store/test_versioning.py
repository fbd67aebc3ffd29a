"""What real DVC records of data/, and where it keeps its index."""

import hashlib
import os
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

import pytest
from dvc.repo import Repo

from mci_assets.core.errors import InputError
from mci_assets.store.linked_folders import files_under
from mci_assets.store.versioning import record_data_version
from mci_assets.study.folder import Study
from mci_assets.study.setup.scaffold import create_study, prepare_study
from mci_assets_tests.studies import holding, mci, tool


@pytest.fixture(scope="module")
def empty_study(tmp_path_factory):
    return create_study(tmp_path_factory.mktemp("empty") / "study").root


@pytest.fixture
def root(empty_study, tmp_path):
    """A copy of a study, whose data/videos is a link to another disk."""
    root = Path(shutil.copytree(empty_study, tmp_path / "study", symlinks=True))
    (root / "data").mkdir()
    (root / "data/participants.csv").write_text("participant\nP017\n")
    (tmp_path / "disk/june").mkdir(parents=True)
    (tmp_path / "disk/june/P017.mp4").write_text("first take")
    (root / "data/videos").symlink_to(tmp_path / "disk")
    return root


def is_cached(root, text):
    md5 = hashlib.md5(text.encode()).hexdigest()
    return (root / ".dvc/cache/files/md5" / md5[:2] / md5[2:]).exists()


def test_a_push_backs_up_a_linked_folder_and_a_clone_gets_it_back(root, tmp_path):
    record_data_version(root)
    tool(root, "dvc", "remote", "add", "--default", "backup", tmp_path / "remote")
    tool(root, "dvc", "push")
    clone = tmp_path / "clone"
    for command in (["add", "--all"], ["commit", "--message", "Record the data"], ["clone", ".", clone]):
        subprocess.run(
            ["git", "-c", "user.name=a", "-c", "user.email=a@localhost", *command], cwd=root, check=True
        )
    shutil.rmtree(tmp_path / "disk")
    mci("init", clone)
    tool(clone, "dvc", "pull", "--allow-missing")  # This study has no results yet.
    prepare_study(Study(clone))
    assert (clone / "data/videos/june/P017.mp4").read_text() == "first take"


def test_dvc_always_runs_the_stage_of_a_study_with_data_beyond_its_sight(empty_study, root):
    prepare_study(Study(root))
    for study, expected in ((empty_study, False), (root, True)):
        with chdir(study), Repo() as repo:
            assert repo.stage.get_target("run").always_changed == expected


def test_a_file_replaced_at_the_same_size_and_time_is_recorded(root):
    record_data_version(root)
    changes = {"participants.csv": "participant\nP018\n", "videos/june/P017.mp4": "other take"}
    for name, text in changes.items():
        before = (file := root / "data" / name).stat()
        file.write_text(text)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert file.stat().st_size == before.st_size
    record_data_version(root)
    assert [is_cached(root, text) for text in changes.values()] == [True, True]


def test_linked_folders_too_large_for_the_cache_are_refused_before_any_copy(root, tmp_path):
    with (tmp_path / "disk/long.mp4").open("wb") as sparse:
        sparse.truncate(shutil.disk_usage(root).free + 10**10)
    with pytest.raises(InputError, match="dvc cache dir"):
        record_data_version(root)
    assert not is_cached(root, "first take")


def test_a_link_that_leads_in_a_circle_is_not_followed(root, tmp_path):
    (tmp_path / "disk/june/all").symlink_to(tmp_path)
    assert [file.name for file, _ in files_under(root / "data")] == ["participants.csv", "P017.mp4"]


def test_an_older_studys_index_of_file_names_moves_into_the_study(root, tmp_path, monkeypatch):
    (root / ".dvc/config.local").unlink()
    with monkeypatch.context() as as_before:
        as_before.setenv("DVC_SITE_CACHE_DIR", str(shared := tmp_path / "var-tmp"))
        tool(root, "dvc", "add", "data")
        assert holding(shared, "participants.csv")
        prepare_study(Study(root))
    assert not holding(shared, "participants.csv")
    with Repo(str(root)) as repo:
        assert Path(repo.site_cache_dir).is_relative_to(root)
