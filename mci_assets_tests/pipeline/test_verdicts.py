"""From a study's tables to its verdict, headline and methods, without writing results."""

import shutil
from unittest.mock import Mock

import pytest

from mci_assets.analysis.final_model import write_model
from mci_assets.analysis.model_card import ModelCard
from mci_assets.analysis.open_study import OpenStudy
from mci_assets.analysis.theme_evaluation import evaluate
from mci_assets.analysis.theme_outcomes import predict_outcomes
from mci_assets.analysis.theme_statistics import theme_statistics
from mci_assets.core.csv_files import write_records
from mci_assets.core.errors import InputError
from mci_assets.core.files import write_text
from mci_assets.evaluation.verdict import judge
from mci_assets.report.evaluation_methods import evaluation_methods
from mci_assets.report.theme_records import theme_metrics
from mci_assets.study.folder import Study
from mci_assets_tests.studies import (
    THEME,
    add_people,
    change_params,
    invoke,
    make_study,
    mci,
    person_id,
    rows,
    word_list,
)


def set_columns(root, table="participants", **columns):
    """Fill each column from a person's number. Odd numbers have MCI."""
    file = root / f"data/{table}.csv"
    write_records(
        file,
        [
            row | {name: cell(int(row["participant"][-3:])) for name, cell in columns.items()}
            for row in rows(file)
        ],
    )


def theme_run(root):
    opened = OpenStudy(Study.at(root))
    return opened.run(opened.themes(name="letter-f")[0])


def verdict(root):
    found = theme_run(root).judgement.record
    return found["verdict"], found["at_fault"]


def test_without_the_ages_of_one_group_there_is_no_telling(study):
    set_columns(study, age=lambda n: 70 if n % 2 else "")
    assert verdict(study) == ("cannot_tell", ["age"])


def test_an_interviewer_for_each_group_is_named(study):
    set_columns(study, "recordings", interviewer=lambda n: 1 + n % 2)
    assert verdict(study) == ("cannot_tell", ["interviewer"])


def test_a_column_of_ones_own_is_a_confound_once_it_is_named(study):
    set_columns(study, **{"Hearing aid": lambda n: ["no", "Yes", "No", "yes"][n % 4]})
    assert verdict(study) == ("signal", [])
    change_params(study, evaluation={"confounds": ["hearing_aid"]})
    assert verdict(study) == ("cannot_tell", ["hearing_aid"])


@pytest.mark.parametrize(
    ("settings", "cell", "said"),
    [
        ({"evaluation": {"confounds": ["hearing"]}}, str, "`hearing`, which is no column"),
        ({"evaluation": {"confounds": ["mine"]}}, lambda n: n or "a lot", "has 'a lot' there"),
        ({"evaluation": {"confounds": ["mine"]}}, "2024-01-{:02}".format, "nearly everyone differs"),
        ({"analysis": {"outcomes": ["mine"]}}, lambda n: n % 2 or "low", "has 'low' there"),
        ({"evaluation": {"primary_theme": "letter-f"}}, str, "the themes are: fluency/letter-f"),
    ],
)
def test_a_name_in_the_settings_that_could_not_be_used_stops_the_run(tmp_path, settings, cell, said):
    set_columns(make_study(tmp_path), mine=cell)
    change_params(tmp_path, **settings)
    with pytest.raises(InputError, match=said):
        theme_run(tmp_path)


def test_correcting_one_groups_lists_is_blamed_on_the_kind_of_input(study):
    for number in range(1, 20, 2):
        write_text(study / f"data/corrections/lists/{person_id(number)}.txt.txt", word_list(number))
    assert verdict(study) == ("cannot_tell", ["kind_of_input"])


def test_another_theme_makes_a_verdict_stale_unless_it_is_the_primary_one(study):
    add_people(study, range(20, 36), theme="second")
    opened = OpenStudy(Study.at(study))
    assert opened.why_stale(opened.themes(name="letter-f")[0]) == "the number of themes changed"
    assert (theme_run(study).themes_tested, theme_run(study).shuffle_count) == (2, 39)
    change_params(study, evaluation={"primary_theme": "fluency/Letter-F"})
    assert theme_run(study).themes_tested == 1


def test_a_label_from_the_moca_does_not_rest_on_the_tasks_own_point(study):
    change_params(study, labels={"from_score": "moca"})
    set_columns(study, moca=lambda n: 24 + (len(word_list(n).split()) >= 11))
    run = theme_run(study)
    assert len({entry.assessment.label for entry in run.theme.entries}) == 2
    assert set(run.training.cohort.labels) == {0}


def test_a_named_outcome_is_predicted_beside_its_mean_and_demographics(study):
    change_params(study, analysis={"outcomes": ["Memory"]})
    set_columns(study, Memory=lambda n: f"{50 - 20 * (n % 2) + n % 3},5")
    run = theme_run(study)
    found = predict_outcomes(run).models[f"{run.model_set.primary}_memory"]
    assert found["rmse_of_mean"] == pytest.approx(10, abs=0.5)
    assert found["rmse_low"] < found["rmse"] < found["rmse_high"]
    assert found["rmse"] < 0.8 * found["rmse_of_demographics"]
    assert found["p"] < 0.05


def test_the_model_and_the_metrics_share_one_judgement(study, tmp_path, monkeypatch):
    spy = Mock(wraps=judge)
    monkeypatch.setattr("mci_assets.analysis.theme_run.judge", spy)
    run = theme_run(study)
    (folder := tmp_path / "model").mkdir()
    write_model(run, folder)
    metrics = theme_metrics(run, evaluate(run), {}, theme_statistics(run))
    assert (ModelCard.read(folder).verdict, metrics["verdict"], spy.call_count) == ("signal", "signal", 1)


def test_the_methods_give_the_test_that_ran(study):
    def methods():
        run = theme_run(study)
        return evaluation_methods(run, theme_metrics(run, evaluate(run), {}, theme_statistics(run)))

    assert "against 19 permutations of the labels between participants, each" in methods()
    assert "regressed on the diagnosis and age." in methods()
    change_params(study, evaluation={"permutations": 0})
    set_columns(study, age=lambda _: "")
    for false_claim in ("permutation", "regressed", "language", "negative control", "Bonferroni"):
        assert false_claim not in methods()


def test_scoring_another_study_checks_its_confounds(finished_study, tmp_path):
    other = make_study(tmp_path / "other", people=0)
    add_people(other, range(100, 120))
    model = shutil.copytree(finished_study / THEME / "model", tmp_path / "model")
    set_columns(other, age=lambda n: n // 2 + 20)
    assert mci("score", model, "--study", other)["metrics"]["verdict"] == "signal"
    set_columns(other, age=lambda n: n // 2 + 20 * (n % 2))
    assert "all but fixed by age (AUC 1.00 alone)" in invoke("score", model, "--study", other).stdout
