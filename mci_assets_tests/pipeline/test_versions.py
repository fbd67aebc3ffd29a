"""A study under real git and DVC: reproducing, going back, cloning and forgetting."""

import hashlib
import json
import os
import shutil
import subprocess

import pytest

from mci_assets_tests.studies import (
    THEME,
    add_people,
    change_params,
    figures,
    holding,
    mci,
    person_id,
    tool,
    word_list,
)

PLAIN_PATH = {"env": os.environ | {"PATH": os.defpath}}


def git(root, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    return subprocess.run(
        ["git", *identity, *arguments], cwd=root, check=True, capture_output=True, text=True
    ).stdout


def commit(root):
    git(root, "add", "--all")
    git(root, "commit", "--message", "Record the results")


def dvc(root, *arguments):
    return tool(root, "dvc", *arguments, **PLAIN_PATH)


@pytest.fixture
def versioned(study):
    change_params(study, automation={"version_data": True})
    mci("init", study)
    mci("run", "--study", study)
    return study


def test_dvc_reproduces_once_shows_metrics_and_is_stale_after_an_upgrade(versioned):
    assert "Running stage 'run'" in dvc(versioned, "repro")
    assert "up to date" in dvc(versioned, "repro")
    assert "fluency.letter-f.models.svm.auc" in dvc(versioned, "metrics", "show", "--md")
    commit(versioned)
    assert set(git(versioned, "ls-files").split()) == {
        *(".dvc/.gitignore", ".dvc/config", ".dvcignore", ".gitignore"),
        *("data.dvc", "dvc.lock", "dvc.yaml", "params.yaml", "workspace.yaml"),
    }
    assert not holding(versioned / ".dvc/cache", "Identifiable patient data")
    (versioned / ".mci/product-version").unlink()
    (versioned / ".mci/product-version").write_text("a later release")
    assert "run" in json.loads(dvc(versioned, "status", "--json"))


def test_forgetting_leaves_no_trace_in_any_version_and_keeps_everyone_else(versioned):
    person, file = person_id(3), versioned / f"data/lists/{person_id(3)}.txt"
    dvc(versioned, "commit", "--force")
    file.write_text("fjord\nfuchsia\n" + word_list(3))
    mci("run", "--study", versioned)
    assert mci("forget", person, "--study", versioned)["files"] == [f"data/lists/{person}.txt"]
    assert file.exists()

    assert mci("forget", person, "--yes", "--study", versioned)["dvc_versions"] == 3
    for trace in (person, "fuchsia", word_list(3)):
        assert holding(versioned, trace) == []
    assert not (versioned / THEME).exists()
    kept = hashlib.md5(word_list(4).encode()).hexdigest()
    assert (versioned / ".dvc/cache/files/md5" / kept[:2] / kept[2:]).exists()
    assert mci("run", "--study", versioned)["computed"]["fluency/pvf_features"] == 0
    assert figures(versioned)["participants"] == 19
    assert mci("forget", person, "--yes", "--study", versioned)["left"] == []


@pytest.mark.slow
def test_experiments_old_commits_and_clones_give_back_their_results(versioned, tmp_path):
    dvc(versioned, "remote", "add", "--default", "folder", tmp_path / "remote")
    dvc(versioned, "repro")
    commit(versioned)
    first = figures(versioned)

    dvc(versioned, "exp", "run", "-S", "++fluency.folds=4")
    assert (
        json.loads(dvc(versioned, "metrics", "diff", "--json"))["results/metrics.json"][
            "fluency.letter-f.folds"
        ]["diff"]
        == 1
    )
    assert "sensitivity" in dvc(versioned, "plots", "diff", "--json")
    add_people(versioned, [20, 21])
    dvc(versioned, "repro")
    commit(versioned)
    dvc(versioned, "push")
    second = figures(versioned)

    git(tmp_path, "clone", versioned, "clone")
    dvc(tmp_path / "clone", "pull")
    shutil.rmtree(tmp_path / "clone/results")
    tool(tmp_path / "clone", "mci", "init")
    dvc(tmp_path / "clone", "repro", "--force")
    assert figures(tmp_path / "clone") == second

    git(versioned, "checkout", "HEAD~")
    dvc(versioned, "checkout")
    assert figures(versioned) == first != second
    assert not (versioned / f"data/lists/{person_id(20)}.txt").exists()
    assert len(json.loads((versioned / THEME / "model/model.json").read_text())["people"]) == 20
