"""A clinic with few patients, uneven sites, people who change diagnosis, and an outside test."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import mci_assets
from mci_assets.study.tables.named_columns import named_column
from mci_assets.study.tables.participants import Assessment
from mci_assets.tasks.table.columns import role_by_name
from mci_assets_tests.studies import QUICK, mci
from samples.studies import write_study

THEME = "results/table/all"
PARAMS = QUICK | {"labels": {"ignore": ["AD", "SCD"]}}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """People from 100 on are the test set. Those under 5 come first with SCD. AD has a site of its own."""
    root, random, people, recordings = tmp_path_factory.mktemp("uneven"), np.random.default_rng(0), [], []
    (root / "data").mkdir()
    for number in range(140):
        diagnosis = "AD" if 90 <= number < 100 else "NC" if number % 4 else "MCI"
        site = 3 if diagnosis == "AD" else 1 + (random.random() < (0.75 if diagnosis == "MCI" else 0.3))
        person = {"participant": f"P{number:03}", "site": site, "split": "test" if number >= 100 else ""}
        person["age"] = "" if number % 10 == 9 else int(random.integers(60, 85))
        for visit, then in enumerate(["SCD", diagnosis] if number < 5 else [diagnosis], 1):
            words, file = random.normal(20 - 3 * (then != "NC"), 3), f"{number}-{visit}.csv"
            (root / "data" / file).write_text(f"words,level\n{words},{random.normal(5 * site)}\n")
            people.append(person | {"diagnosis": then, "visit": visit})
            row = {"file": file, "participant": person["participant"], "visit": visit}
            recordings.append(row | {"task": "table", "theme": "all"})
    mci("run", "--study", write_study(root, people, recordings, PARAMS))
    return root


def metrics(root):
    return json.loads((root / "results/metrics.json").read_text())["table"]["all"]


@pytest.mark.parametrize("file", ["predictions.csv", "test_predictions.csv"])
def test_the_predicted_class_is_the_likelier_one(clinic, file):
    table = pd.read_csv(clinic / THEME / file)
    assert list(table.predicted == "MCI") == list(table.probability > 0.5)
    assert list(table.balanced_call == "MCI") == list(table.score > 0) != list(table.probability > 0.5)


def test_the_balanced_calls_give_the_test_s_sensitivity(clinic):
    table = pd.read_csv(clinic / THEME / "test_predictions.csv")
    found = recall_score(table.diagnosis, table.balanced_call, pos_label="MCI")
    assert metrics(clinic)["test"]["sensitivity"] == pytest.approx(found, abs=1e-4)


def test_the_visits_table_has_the_test_set_s_scores(clinic):
    visits, tested = (
        pd.read_csv(clinic / f) for f in ("results/visits.csv", f"{THEME}/test_predictions.csv")
    )
    assert list(visits.table_all_model_score[visits.split == "test"]) == pytest.approx(list(tested.score))


def test_a_baseline_of_two_sites_has_the_auc_of_the_site(clinic):
    visits = pd.read_csv(clinic / "results/visits.csv").query("split == 'train'").dropna(subset="impaired")
    area = roc_auc_score(visits.impaired, visits.site)
    assert metrics(clinic)["baselines"]["recording_conditions"]["auc"] == pytest.approx(area, abs=1e-4)


def test_a_measure_that_the_site_drives_does_not_differ(clinic):
    p = pd.read_csv(clinic / THEME / "group_differences.csv").query("group == 'MCI'").set_index("measure").p
    assert p["words"] < 0.05 < p["level"]


def test_the_report_counts_only_the_people_who_were_compared_and_says_who_was_not(clinic):
    report = (clinic / "results/report.html").read_text()
    known = [number for number in range(5, 90) if number % 10 != 9]
    impaired = sum(number % 4 == 0 for number in known)
    assert f"allowing for age and site ({impaired} MCI, {len(known) - impaired} NC and 5 SCD)" in report
    assert "The measures of AD are not compared" in report
    assert "Some people began with a diagnosis in labels.ignore" in report


def test_python_gives_the_same_test_from_the_visits_table(clinic):
    analysis = mci_assets.analyse_table(pd.read_csv(clinic / "results/visits.csv"), settings=PARAMS)
    assert analysis.measures == ["table_all_words", "table_all_level"]
    assert analysis.metrics["test"]["auc"] == metrics(clinic)["test"]["auc"]
    assert "Outside test" in analysis.headline


def test_numbered_sites_are_categories():
    assert named_column([Assessment(site="1"), Assessment(site="12")], "site") == ["1", "12"]


@pytest.mark.parametrize(
    "name",
    ["visit_number", "years_since_first_visit", "Years_bl", "table_all_model_score", "table_all_recordings"],
)
def test_a_column_on_the_follow_up_is_no_measure(name):
    assert role_by_name(name)


def test_a_missing_code_in_a_confound_is_refused():
    table = pd.DataFrame({"participant": [f"P{n}" for n in range(20)], "diagnosis": ["MCI", "NC"] * 10})
    table = table.assign(words=np.sqrt(np.arange(20) + 2), bmi=[-999, *np.linspace(19, 33, 19)])
    with pytest.raises(mci_assets.InputError, match="`bmi`, whose -999"):
        mci_assets.analyse_table(table, ["words"], {"evaluation": {"confounds": ["bmi"]}})
