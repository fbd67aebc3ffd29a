"""A study imported from one spreadsheet, with two letters and a category of its own."""

import shutil

import pytest
import yaml

import mci_assets
from mci_assets_tests.studies import QUICK, holding, mci, person_id, rows

PEOPLE = 16
TOOLS = ["saw", "drill", "hammer", "file", "plane", "level", "spade", "rake", "hoe", "trowel"]
SCHEME = "category,word\n" + "".join(f"{'shed' if n < 6 else 'garden'},{w}\n" for n, w in enumerate(TOOLS))


def imported(root):
    """People with an odd number have MCI, and name fewer tools. Only the first two did the letters."""
    (root / "data/prompts").mkdir(parents=True)
    (root / "params.yaml").write_text(yaml.safe_dump(QUICK))
    (root / "data/prompts/Tools.en.scheme.csv").write_text(SCHEME)
    people = [f"{person_id(n)},{'MCI' if n % 2 else 'NC'},{70 + n // 2}\n" for n in range(PEOPLE)]
    (root / "data/participants.csv").write_text("".join(["participant,diagnosis,age\n", *people]))
    letters = ["fig fan fog,sun sea", "fir fir,salt"]
    lists = [
        f"{person_id(n)},{' '.join(TOOLS[n % 3 :][: 3 if n % 2 else 7])},{letters[n] if n < 2 else ','}\n"
        for n in range(PEOPLE)
    ]
    (root.parent / "answers.csv").write_text("".join(["participant,tools,F,S\n", *lists]))
    mci("import", "responses", root.parent / "answers.csv", "--study", root)
    return root


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    root = imported(tmp_path_factory.mktemp("categories") / "study")
    mci("run", "--study", root)
    return root


def test_a_copied_model_scores_by_the_scheme_that_it_was_trained_with(finished, tmp_path):
    model = shutil.copytree(finished / "results/fluency/tools/model", tmp_path / "model")
    (file := tmp_path / "new.txt").write_text("level, file, rake, car")
    features = mci_assets.load_model(model).predict(file).recordings[0]["features"]
    assert (features["word_count"], features["switching"], features["intrusion_count"]) == (3, 1, 1)
    inspected = mci("inspect", file, "--task", "fluency", "--prompt", "tools", "--study", finished)
    assert inspected["features"] == features


def test_a_visits_letters_are_summed_across_themes(finished):
    totals = rows(finished / "results/visit_totals.csv")
    assert [
        (r["participant"], r["letters"], r["letters_word_count"], r["letters_repeat_count"]) for r in totals
    ] == [
        (person_id(0), "FS", "5", "0"),
        (person_id(1), "FS", "2", "1"),
    ]


def test_check_names_the_scheme_that_a_category_lacks(tmp_path):
    (imported(tmp_path / "study") / "data/prompts/Tools.en.scheme.csv").unlink()
    assert "tools.LANGUAGE.scheme.csv" in mci("check", "--study", tmp_path / "study", status=2)["reason"]


def test_forgetting_a_person_removes_their_imported_lists(tmp_path):
    root = imported(tmp_path / "study")
    assert holding(root / "data", "fig fan fog")
    mci("forget", person_id(0), "--yes", "--study", root)
    assert holding(root / "data", "fig fan fog") == holding(root / "data", person_id(0)) == []
    assert len(rows(root / "data/recordings.csv")) == PEOPLE - 1 + 2
