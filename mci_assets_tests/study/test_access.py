"""Who can read a study, and what git takes from it."""

import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from mci_assets.core.errors import InputError
from mci_assets.study.folder import Study
from mci_assets.study.setup.access import close_new_study
from mci_assets.study.setup.scaffold import prepare_study
from mci_assets_tests.accounts import as_second_account, open_folder
from mci_assets_tests.studies import add_people, invoke, mci

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
SOURCE = Path(__file__).parents[2]


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def untracked(root):
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    command = ["git", "ls-files", "--others", "--exclude-standard"]
    return set(subprocess.check_output(command, cwd=root, text=True).splitlines())


@pytest.fixture
def public():
    with open_folder() as folder:
        yield folder


def test_a_second_account_can_read_nothing_of_a_new_study(public):
    (control := public / "notice.txt").write_text("for everyone")
    control.chmod(0o644)
    mci("init", root := public / "study")
    add_people(root, [1])
    assert as_second_account("cat", control).stdout == "for everyone"
    files = [file for file in root.rglob("*") if file.is_file()]
    tried = as_second_account("cat", *files)
    assert (tried.stdout, tried.stderr.count("Permission denied")) == ("", len(files))
    assert as_second_account("ls", root).returncode != 0


@pytest.mark.parametrize("made_beforehand", [False, True])
def test_a_new_study_is_its_owners_alone(tmp_path, made_beforehand):
    if made_beforehand:
        (tmp_path / "study").mkdir()
    close_new_study(Study(tmp_path / "study"))
    assert mode_of(tmp_path / "study") == 0o700


@pytest.mark.parametrize(("before", "after"), [(0o2775, 0o2770), (0o2755, 0o2750), (0o770, 0o770)])
def test_a_group_that_was_given_the_folder_keeps_it_and_is_named(tmp_path, capsys, before, after):
    tmp_path.chmod(before)
    close_new_study(Study(tmp_path))
    assert mode_of(tmp_path) == after
    assert "open to the group" in capsys.readouterr().err


def test_a_folder_like_tmp_is_not_taken_from_everyone_else(tmp_path):
    tmp_path.chmod(0o1777)
    with pytest.raises(InputError, match="a folder of its own"):
        close_new_study(Study(tmp_path))
    assert mode_of(tmp_path) == 0o1777


def test_an_open_studys_next_run_shuts_others_out_keeps_its_group_and_says_so_once(study):
    study.chmod(0o2775)
    first, second = invoke("run", "--study", study), invoke("run", "--study", study)
    assert mode_of(study) == 0o2770
    assert "Took away other accounts' access" in first.stderr
    assert "Access is kept for the group" in first.stderr
    assert "access" not in second.stderr


def test_git_leaves_exports_in_an_older_study_alone_but_keeps_the_users_rules(tmp_path):
    (tmp_path / ".gitignore").write_text("/data\n/results\n/.mci\n/.env\n!/analysis.R\n")
    (tmp_path / "2024-03-01 Zoom Meeting").mkdir()
    for name in ("params.yaml", "data.dvc", "analysis.R", "MCI_DATA.csv", "2024-03-01 Zoom Meeting/a.mp4"):
        (tmp_path / name).touch()
    prepare_study(Study(tmp_path))
    assert untracked(tmp_path) == {".dvcignore", ".gitignore", "params.yaml", "data.dvc", "analysis.R"}


@pytest.mark.skipif(not (SOURCE / ".gitignore").exists(), reason="Not a checkout")
def test_the_demo_in_the_source_folder_changes_neither_its_gitignore_nor_its_mode(tmp_path):
    shutil.copyfile(SOURCE / ".gitignore", tmp_path / ".gitignore")
    (tmp_path / "mci_assets").mkdir()
    for name in ("mci_assets/version.py", "README.md", "export.csv"):
        (tmp_path / name).touch()
    tmp_path.chmod(0o755)
    prepare_study(Study(tmp_path))
    assert (tmp_path / ".gitignore").read_bytes() == (SOURCE / ".gitignore").read_bytes()
    assert untracked(tmp_path) == {".dvcignore", ".gitignore", "mci_assets/version.py", "README.md"}
    assert mode_of(tmp_path) == 0o755
