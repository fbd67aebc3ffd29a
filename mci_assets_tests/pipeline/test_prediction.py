"""Saved models on new people: `mci predict`, the test set and `mci score`."""

import json
import shutil

import pytest

import mci_assets
from mci_assets_tests.studies import (
    THEME,
    add_people,
    edit,
    figures,
    invoke,
    make_study,
    mci,
    person_id,
    rows,
    word_list,
)


@pytest.fixture
def model(finished_study, tmp_path):
    return shutil.copytree(finished_study / THEME / "model", tmp_path / "elsewhere")


def typed(folder, number):
    (folder / f"{number}.txt").write_text(word_list(number))
    return folder / f"{number}.txt"


def test_a_copied_model_gives_one_answer_from_the_command_python_and_its_study(
    model, finished_study, tmp_path
):
    impaired, normal = typed(tmp_path, 101), typed(tmp_path, 102)
    answer = mci("predict", impaired, "--model", model)
    assert answer == mci("predict", impaired, "--study", finished_study, "--task", "fluency")
    assert answer["probability"] == mci_assets.load_model(model).predict(impaired).probability
    assert answer["probability"] > 0.5 > mci("predict", normal, "--model", model)["probability"]
    assert (answer["status"], answer["verdict"], answer["seen_in_training"]) == ("predicted", "signal", False)
    assert answer["at_prevalence"]["probability"] < answer["probability"]
    assert sum(answer["contributions"].values()) > 0
    assert "Probability of MCI" in invoke("predict", impaired, "--model", model).stdout


def test_several_recordings_of_one_person_are_averaged(model, tmp_path):
    files = [typed(tmp_path, 101), typed(tmp_path, 102)]
    high, low = (mci("predict", file, "--model", model)["probability"] for file in files)
    assert low < mci("predict", *files, "--model", model)["probability"] < high


def test_features_equal_those_at_training_and_a_known_file_or_person_is_flagged(
    model, finished_study, tmp_path
):
    answer = mci("predict", typed(tmp_path, 3), "--model", model, "--language", "en")
    trained = rows(finished_study / THEME / "features.csv")[3]
    assert {
        name: "" if v is None else str(v) for name, v in answer["recordings"][0]["features"].items()
    }.items() <= trained.items()
    assert answer["seen_in_training"]
    assert mci("predict", typed(tmp_path, 101), "--model", model, "--participant", person_id(3))[
        "seen_in_training"
    ]


def test_poor_input_and_another_language_are_declined(model, tmp_path):
    (tmp_path / "thai.txt").write_text("ไก่ กา กบ")
    (tmp_path / "noise.wav").write_bytes(b"RIFF")
    thai = mci("predict", tmp_path / "thai.txt", "--model", model, "--language", "th", "--prompt", "ก")
    assert (thai["status"], thai["probability"]) == ("declined", None)
    assert "language is th" in thai["reason"]
    assert mci("predict", tmp_path / "noise.wav", "--model", model)["status"] == "declined"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda card: card["measures"].update(switching="older"), "the measure `switching` changed"),
        (lambda card: card["learners"]["diagnosis"].update(version="older"), "the code of"),
        (lambda card: card["pretrained"].update(dict.fromkeys(card["pretrained"], "older")), "MiniLM"),
    ],
)
def test_a_model_from_before_a_change_declines_by_name(model, tmp_path, change, named):
    answer = mci("predict", typed(tmp_path, 101), "--model", with_card(model, change))
    assert answer["status"] == "declined"
    assert named in answer["reason"]
    assert "mci run" in answer["reason"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda card: card.update(format=99), "later release"),
        (lambda card: card.pop("calibration"), "damaged"),
    ],
)
def test_a_model_that_cannot_be_read_is_refused(model, tmp_path, change, named):
    assert (
        named in mci("predict", typed(tmp_path, 101), "--model", with_card(model, change), status=2)["reason"]
    )


def with_card(model, change):
    card = json.loads((model / "model.json").read_text())
    change(card)
    (model / "model.json").write_text(json.dumps(card))
    return model


def test_test_people_and_those_without_a_diagnosis_are_scored_and_touch_no_fitting(study, finished_study):
    add_people(study, range(30, 38), split="test")
    add_people(study, [41])
    edit(study / "data/participants.csv", f"{person_id(41)},MCI", f"{person_id(41)},")
    counts = mci("run", "--study", study)["computed"]
    assert counts["fluency/trained_models"] == counts["fluency/final_model"] == 0
    assert figures(study)["models"] == figures(finished_study)["models"]
    assert (figures(study)["test"]["participants"], figures(study)["test"]["auc"]) == (8, 1)
    (new,) = rows(study / THEME / "new_predictions.csv")
    assert (new["participant"], new["predicted"]) == (person_id(41), "MCI")


def test_a_model_is_scored_on_another_study_without_the_people_it_knows(model, tmp_path):
    other = make_study(tmp_path / "other", people=1)
    add_people(other, range(50, 56))
    answer = mci("score", model, "--study", other)
    assert (answer["metrics"]["participants"], answer["metrics"]["auc"]) == (6, 1)
    assert [row["file"] for row in answer["declined"]] == [f"lists/{person_id(0)}.txt"]
