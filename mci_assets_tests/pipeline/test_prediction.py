"""Saved models on new people: `mci predict`, the test set and `mci score`."""

import json
import shutil

import pytest
from wordfreq import top_n_list

import mci_assets
from mci_assets_tests.studies import (
    THEME,
    UNLIKE,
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
    assert answer["measures"]["word_count"] == len(word_list(101).split())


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


def test_a_prompt_that_the_model_never_met_is_declined_and_still_scored(model, tmp_path):
    (file := tmp_path / "s.txt").write_text("sun\nsea\nsand\nsalt\nsock")
    answer = mci("predict", file, "--model", model, "--prompt", "S", "--age", 72)
    assert (answer["status"], answer["reason"]) == ("declined", "the prompt is S, and the model knows only F")
    assert (answer["measures"]["word_count"], answer["controls"]["standings"]) == (5, {})
    assert "word_count: 5" in invoke("predict", file, "--model", model, "--prompt", "S").stdout
    assert (
        mci("predict", typed(tmp_path, 101), "--model", model, "--prompt", "letter f")["predicted"] == "MCI"
    )


def test_a_prompt_that_the_words_show_is_declined_too(model, tmp_path):
    (file := tmp_path / "s.txt").write_text("sun\nsea\nsand\nsalt\nsock")
    with_card(model, lambda card: card.update(prompts=["A", "F"]))
    assert mci("predict", file, "--model", model)["reason"].startswith("the prompt is s,")


def test_a_page_of_a_dictionary_is_declined_but_not_the_best_or_the_worst_list(model, tmp_path):
    common = [word for word in top_n_list("en", 5000) if word[0] == "f" and word.isalpha()]
    for words, status in (
        (common[:200], "declined"),
        (common[:40], "predicted"),
        (["flag"] * 30, "predicted"),
    ):
        (file := tmp_path / "list.txt").write_text("\n".join(words))
        answer = mci("predict", file, "--model", model)
        assert answer["status"] == status
        assert ("far outside" in (answer["reason"] or "")) == (status == "declined")


@pytest.mark.parametrize("verdict", ["no_signal", "confounded", "cannot_tell", "too_few"])
def test_a_model_without_a_signal_gives_no_risk_unless_asked(model, tmp_path, verdict):
    file, model = typed(tmp_path, 101), with_card(model, lambda card: card.update(verdict=verdict))
    answer = mci("predict", file, "--model", model)
    assert [answer[name] for name in ("probability", "predicted", "at_prevalence")] == [None, None, {}]
    assert verdict in answer["reason"]
    assert answer["measures"]["word_count"]
    assert "%" not in invoke("predict", file, "--model", model).stdout
    assert "Do not rely" in invoke("predict", file, "--model", model, "--unproven").stdout
    assert mci_assets.load_model(model).predict(file).probability is None
    assert mci_assets.load_model(model).predict(file, unproven=True).predicted == "MCI"


def test_people_without_a_diagnosis_get_no_risk_from_a_model_without_a_signal(model, tmp_path):
    other = make_study(tmp_path / "other", people=1)
    add_people(other, [51], diagnosis="")
    with_card(model, lambda card: card.update(verdict="confounded"))
    (withheld,), (given,) = (
        mci("score", model, "--study", other, *asked)["people"] for asked in ([], ["--unproven"])
    )
    assert (withheld["probability"], withheld["predicted"], withheld["verdict"]) == (None, None, "confounded")
    assert given["predicted"] == "MCI"


@pytest.mark.parametrize(
    ("r2", "p", "is_given"), [(-0.25, 0.01, False), (0.02, 0.3, False), (0.3, 0.01, True)]
)
def test_mmse_is_given_only_by_a_model_that_beats_the_mean(model, tmp_path, r2, p, is_given):
    def add_mmse(card):
        card["learners"]["mmse"] = card["learners"]["diagnosis"]
        card["cross_validated_mmse"] = {"r2": r2, "p": p, "rmse": 2}

    shutil.copytree(model / "diagnosis", model / "mmse")
    answer = mci("predict", typed(tmp_path, 101), "--model", with_card(model, add_mmse), "--unproven")
    assert (answer["mmse"] is not None) == is_given


def test_no_class_contradicts_a_probability_at_any_prevalence(model, tmp_path):
    classes = set()
    for prevalence in (0.001, 0.2, 0.999):
        answer = mci("predict", typed(tmp_path, 101), "--model", model, "--prevalence", prevalence)
        stated = answer["at_prevalence"]
        assert (stated["predicted"] == "MCI") == (stated["probability"] > 0.5)
        assert answer["predicted"] == ("MCI" if stated["probability"] > 0.5 else None)
        classes.add(stated["predicted"])
    assert classes == {"MCI", "control"}


def test_a_person_is_placed_among_controls_of_their_age(model, tmp_path):
    (file := tmp_path / "few.txt").write_text("fig\nfox")
    placed = mci("predict", file, "--model", model, "--age", "74 years")["controls"]
    assert placed["standings"]["word_count"]["percentile"] < 5  # Controls say 7 to 12 words.
    assert "need the person's age" in mci("predict", file, "--model", model)["controls"]["reason"]


def test_no_percentile_is_given_of_a_measure_whose_code_changed(model, tmp_path):
    with_card(model, lambda card: card["measures"].update(word_count="older"))
    placed = mci("predict", typed(tmp_path, 101), "--model", model, "--age", 74)["controls"]["standings"]
    assert "word_count" not in placed
    assert "switching" in placed


def test_a_change_over_six_years_is_not_judged_by_yearly_controls(model, tmp_path):
    norms = json.loads((model / "norms.json").read_text())
    norms["en f"] |= {"retests": {"word_count": {"controls": 24, "mean": 1, "sd": 2}}, "retest_years": 1}
    (model / "norms.json").write_text(json.dumps(norms))
    risk = mci_assets.load_model(model).predict(
        typed(tmp_path, 101),
        recorded_on="2024-03-01",
        earlier=[typed(tmp_path, 102), typed(tmp_path, 104)],
        earlier_columns={"recorded_on": ["2018-03-01", "2023-03-01"]},
    )
    last, first = risk.controls.earlier
    assert (set(last.changes), first.changes) == ({"word_count"}, {})
    assert "no guide to 6 years" in first.reason


def test_the_page_gives_scores_then_reliable_change_then_risk(model, tmp_path):
    norms = json.loads((model / "norms.json").read_text())
    norms["en f"]["retests"] = {"word_count": {"controls": 24, "mean": 1, "sd": 2}}
    (model / "norms.json").write_text(json.dumps(norms))
    for name, count in (("now", 4), ("last", 5), ("first", 12)):
        (tmp_path / f"{name}.txt").write_text("\n".join(UNLIKE[:count]))
    risk = mci_assets.load_model(model).predict(
        tmp_path / "now.txt",
        participant="<b>P1",
        age=74,
        recorded_on="2024-03-01",
        earlier=[tmp_path / "first.txt", tmp_path / "last.txt"],
        earlier_columns={"recorded_on": ["2022-03-01", "2023-03-01"]},
        page=tmp_path / "page.html",
    )
    last, first = (visit.changes["word_count"] for visit in risk.controls.earlier)
    assert (last.is_reliable, first.is_reliable) == (False, True)
    assert first.index == pytest.approx((4 - 12 - 1) / (2 * (1 + 1 / 24) ** 0.5))
    page = (tmp_path / "page.html").read_text()
    order = [
        "research use only",
        "Percentile",
        "2.0 years before",
        "12 to 4, reliably lower",
        "Probability of MCI",
    ]
    assert sorted(order, key=page.index) == order
    assert "<b>P1" not in page


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--age", "old"], "age 'old' is not a number"),
        (["--trait", "site"], "NAME=VALUE"),
        (["--page", "101.txt"], "ends in .html"),
        (["--page", "101.txt/page.html"], "cannot be written"),
        (["--earlier", "lost.txt"], "is not a file"),
        (["--earlier-on", "2023-01-01"], "0 earlier files"),
        (
            ["--earlier", "101.txt", "--earlier-on", "2024-01-01", "--recorded-on", "2023-01-01"],
            "on or after",
        ),
    ],
)
def test_a_wrong_option_is_refused_by_its_cause(model, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in mci("predict", typed(tmp_path, 101), "--model", model, *options, status=2)["reason"]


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
