import numpy as np
import pandas as pd
import pytest

import mci_assets
from mci_assets_tests.studies import QUICK, figures, mci
from samples.visit_cohorts import SIZES, visit_table


def table(effect):
    people = np.repeat(np.arange(40), 3)
    voice = np.random.default_rng(0).normal(size=40)[people] + effect * (people % 2)
    return pd.DataFrame(
        {"participant": people, "diagnosis": np.where(people % 2, "MCI", "NC"), "pitch": voice}
    )


@pytest.mark.parametrize("model", ["linear", "svm"])
def test_a_table_is_cross_validated_by_participant(model):
    assert mci_assets.cross_validate(table(4), ["pitch"], model=model, repeats=1).metrics["auc_low"] > 0.7
    assert mci_assets.cross_validate(table(0), ["pitch"], model=model, repeats=1).metrics["auc_low"] < 0.5


def test_labels_that_could_be_misread_are_refused():
    with pytest.raises(mci_assets.InputError, match="positive"):
        mci_assets.cross_validate(table(0).assign(diagnosis=np.arange(120) // 60), ["pitch"])
    with pytest.raises(mci_assets.InputError, match="both values"):
        mci_assets.cross_validate(table(0).assign(participant=1), ["pitch"])


def test_python_and_the_command_measure_alike(tmp_path):
    (file := tmp_path / "words.txt").write_text("fat, fit, um, phone, fox, fat")
    found = mci_assets.extract_features(file, "fluency", prompt="F")
    assert found["features"] == mci("inspect", file, "--task", "fluency", "--prompt", "F")["features"]
    assert (
        found["features"]["word_count"]
        == mci_assets.score_words(file.read_text(), "F").features["word_count"]
        == 3
    )
    with pytest.raises(TypeError, match="letter"):
        mci_assets.extract_features(file, "fluency", letter="F")


def test_running_a_study_gives_its_metrics(study):
    assert mci_assets.run_study(study)["fluency"]["letter-f"] == figures(study)


@pytest.mark.parametrize(
    ("changes", "arguments", "cause"),
    [
        ({"pitch": ["M", "F"] * 60}, {}, "`pitch` holds 'M'"),
        ({"pitch": np.inf}, {}, "not a finite number"),
        ({}, {"features": ["loudness"]}, "no column called `loudness`"),
        ({}, {"features": []}, "is empty"),
        ({}, {"features": ["participant"]}, "handed the answer"),
        ({}, {"label": "dx"}, "no column called `dx`"),
        ({}, {"model": "lasso"}, "no model 'lasso'"),
        ({}, {"folds": 1}, "`folds` must be"),
        ({"diagnosis": ["MCI"] * 3 + ["NC"] * 117}, {}, "at least two people"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused_with_its_cause(changes, arguments, cause):
    with pytest.raises(mci_assets.InputError, match=cause):
        mci_assets.cross_validate(table(0).assign(**changes), **{"features": ["pitch"]} | arguments)


def test_bad_settings_and_words_are_input_errors():
    with pytest.raises(mci_assets.InputError, match=r"Did you mean `analysis\.adjust`"):
        mci_assets.analyse_table(table(0), settings={"analysis": {"ajust": ["age"]}})
    with pytest.raises(mci_assets.InputError, match="no words"):
        mci_assets.score_words([], "F")
    with pytest.raises(mci_assets.InputError, match="must be text"):
        mci_assets.score_words(["fox", np.nan], "F")


def analysed(sizes=SIZES, visits=1, features=None, settings=None, **changes):
    rows = visit_table(0, sizes, visits).rename(columns={"person": "participant", "group": "diagnosis"})
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta((rows.pop("years") * 365.25).round(), "D")
    rows = rows.assign(**{"recorded_on": days, "sex": rows.sex.str[0].str.upper()} | changes)
    return mci_assets.analyse_table(rows, features, QUICK | {"labels": {"ignore": ["AD"]}} | (settings or {}))


def test_a_table_s_verdict_tells_a_signal_from_what_age_explains():
    assert analysed(words=lambda rows: rows.words - 6 * (rows.diagnosis == "MCI")).verdict == "signal"
    aged = {"age": lambda rows: rows.age + 6 * (rows.diagnosis == "MCI")}
    assert analysed(**aged, words=lambda rows: rows.pause - rows.age / 3).verdict == "confounded"


def test_a_table_gets_the_statistics_that_r_gives():
    found = analysed(visits=3, features=["words"])
    assert found.measures == ["words"]
    assert found.group_differences.difference.tolist() == pytest.approx([-6.6248145, -2.1179220])
    assert found.reliability.icc.tolist() == pytest.approx([0.9070247])
    assert found.slopes.slope.tolist() == pytest.approx([-1.350931, -1.063535, 0.134582], abs=1e-3)


def test_controls_alone_get_their_age_slope_and_reliability():
    found = analysed({"NC": 30}, visits=2)
    assert (found.verdict, found.group_differences.empty, "people_needed" in found.metrics) == (
        "too_few",
        True,
        False,
    )
    assert set(found.control_effects.trait) == {"age", "sex: male", "education"}
    assert len(found.reliability) == len(found.slopes) == 2


def test_a_handful_of_people_are_told_only_how_many_more_are_needed():
    found = analysed({"NC": 4, "MCI": 1}, visits=2)
    assert all(t.empty for t in (found.group_differences, found.control_effects, found.slopes))
    assert found.metrics["people_needed"]["width_0.2"] > 100


def test_visits_without_dates_give_reliability_and_ask_for_dates():
    found = analysed(
        {"NC": 20}, 2, recorded_on=None, visit=lambda rows: rows.groupby("participant").cumcount()
    )
    assert (len(found.reliability), len(found.slopes)) == (2, 0)
    assert "need dates" in found.cautions[-1]


def test_a_moca_that_defines_the_labels_is_not_compared_with():
    moca = {"moca": lambda rows: 27 - 5 * (rows.diagnosis != "NC") + rows.participant % 3}
    assert "not shown to add to MoCA" in analysed(**moca).headline
    assert "MoCA, age" not in analysed(settings={"labels": {"from_score": "moca"}}, **moca).headline


def test_a_column_that_the_settings_name_is_no_measure():
    found = analysed({"NC": 20}, settings={"analysis": {"adjust": ["bmi"]}}, bmi=lambda rows: rows.age / 3.1)
    assert (found.measures, set(found.control_effects.trait)) == (["words", "pause"], {"bmi"})
