"""A run replaces and removes only what a run wrote."""

import hashlib
import json
from pathlib import Path

import pytest

from mci_assets.study.folder import Study
from mci_assets.study.result_files import ResultFiles
from mci_assets_tests.studies import THEME, edit, invoke, mci, person_id


def write(root, **files):
    with ResultFiles(Study(root)).replacing(root / THEME) as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def short_hash(text):
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def texts(root):
    return {f.name: f.read_text() for f in (root / "results").rglob("[!.]*") if f.is_file()}


def test_a_run_keeps_the_user_s_files_and_sets_an_edited_one_aside(study):
    places = ["plots", "fluency", "fluency/mine", "fluency/letter-f", "fluency/letter-f/model"]
    own = [study / "results" / place / "notes.txt" for place in [*places, "review/fluency/letter-f/0001"]]
    for file in own:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    table = study / "results/recordings.csv"
    written = table.read_text()
    edit(table, person_id(3), "corrected")
    edit(study / "data/recordings.csv", "letter-f", "renamed")

    said = invoke("run", "--study", study).stderr
    (kept,) = study.glob("results/edited/*/recordings.csv")
    assert f"results/recordings.csv was changed by hand, and is now {kept.relative_to(study)}" in said
    assert kept.read_text() == written.replace(person_id(3), "corrected")
    assert table.read_text() == written.replace("letter-f", "renamed")
    assert [file.read_text() for file in own] == ["mine"] * 6
    assert [file.name for file in (study / THEME).rglob("*") if file.is_file()] == ["notes.txt"] * 2
    assert mci("status", "--study", study)["up_to_date"]


def test_an_interrupted_replacement_is_not_taken_for_an_edit(tmp_path, monkeypatch):
    write(tmp_path, a="1", b="1", c="1")
    replace = Path.replace

    def stop_at_b(file, target):
        if target.name == "b":
            raise KeyboardInterrupt
        return replace(file, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", stop_at_b)
        with pytest.raises(KeyboardInterrupt):
            write(tmp_path, a="2", b="2", d="2")
    write(tmp_path, b="3")
    assert texts(tmp_path) == {"b": "3"}
    assert not (tmp_path / "results/edited").exists()


def test_results_of_release_0_1_0_are_known_by_its_stamps(tmp_path):
    records = tmp_path / ".mci/themes/fluency/letter-f"
    for folder in (records, tmp_path / THEME):
        folder.mkdir(parents=True)
    stamped = {
        f"{THEME}/{name}": short_hash(json.dumps(["", short_hash("old")])) for name in ("intact", "changed")
    }
    (records / "evaluation_reports.json").write_text(json.dumps({"files": stamped}))
    for name, text in {"intact": "old", "changed": "by hand", "own": "mine"}.items():
        (tmp_path / THEME / name).write_text(text)
    write(tmp_path, new="1")
    assert texts(tmp_path) == {"changed": "by hand", "own": "mine", "new": "1"}
    assert not (tmp_path / THEME / "changed").exists()


def test_a_model_of_release_0_1_0_is_not_taken_for_an_edit(tmp_path):
    model, records = tmp_path / THEME / "model", tmp_path / ".mci/themes/fluency/letter-f"
    for folder in (model, records):
        folder.mkdir(parents=True)
    (model / "model.json").write_text("old")
    stamp = short_hash(json.dumps({"model.json": short_hash("old")}))
    (records / "final_model.json").write_text(json.dumps({"files": {f"{THEME}/model": stamp}}))
    with ResultFiles(Study(tmp_path)).replacing(model) as draft:
        (draft / "model.json").write_text("new")
    assert not (tmp_path / "results/edited").exists()
