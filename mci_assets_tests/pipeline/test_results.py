"""What a run leaves behind, in results/ and in the records of Dagster and MLflow."""

import json
import re
from html.parser import HTMLParser

import pytest
from mlflow import MlflowClient
from sklearn.metrics import roc_auc_score

from mci_assets_tests.studies import (
    ALIKE,
    THEME,
    add_people,
    change_params,
    figures,
    holding,
    make_study,
    mci,
    person_id,
    rows,
)


def test_a_planted_effect_is_found_and_judged_a_signal(finished_study):
    found = figures(finished_study)
    svm = found["models"]["svm"]
    assert (found["participants"], found["primary"], found["verdict"]) == (20, "families", "signal")
    assert 0.5 < svm["auc_low"] < svm["auc"] <= svm["auc_high"]
    assert found["permutation_p"] == 1 / 20
    assert set(found["models"]) == {"families", "svm", "random_forest", "xgboost"}
    assert set(found["baselines"]) == {"majority", "demographics", "amount"}


def test_each_family_has_its_own_auc_and_the_planted_one_has_the_most_weight(finished_study):
    families = figures(finished_study)["families"]
    assert max(families, key=lambda name: families[name]["weight"]) == "order"  # Both groups say as many.
    assert sum(family["weight"] for family in families.values()) == pytest.approx(1, abs=1e-3)
    assert float(rows(finished_study / THEME / "families.csv")[0]["AUC alone"]) == families["counts"]["auc"]


def test_predictions_are_one_per_recording_and_agree_with_the_metrics(finished_study):
    predictions = rows(finished_study / THEME / "predictions.csv")
    assert [row["participant"] for row in predictions] == [person_id(n) for n in range(20)]
    area = roc_auc_score([r["label"] for r in predictions], [float(r["score_xgboost"]) for r in predictions])
    assert area == pytest.approx(figures(finished_study)["models"]["xgboost"]["auc"], abs=1e-4)


def test_an_undefined_feature_is_an_empty_cell(finished_study):
    assert {row["total_silence_s"] for row in rows(finished_study / THEME / "features.csv")} == {""}


def test_what_is_shared_or_cannot_be_erased_holds_no_id_or_word(finished_study):
    assert holding(finished_study / THEME, person_id(3))
    for private in ("PATIENT", ALIKE[5]):
        assert private not in (finished_study / "results/report.html").read_text()
        assert private.encode() not in (finished_study / ".mci/mlflow.db").read_bytes()
        assert not holding(finished_study / THEME / "model", private)
    assert not holding(finished_study / ".mci/dagster", "PATIENT")


def test_mlflow_has_a_run_per_model_with_its_folds_as_children(finished_study):
    client = MlflowClient(f"sqlite:///{finished_study}/.mci/mlflow.db")
    runs = client.search_runs([client.get_experiment_by_name("study").experiment_id])
    (svm,) = [run for run in runs if run.info.run_name == "fluency/letter-f/svm"]
    folds = [run for run in runs if run.data.tags.get("mlflow.parentRunId") == svm.info.run_id]
    card = json.loads((finished_study / THEME / "model/model.json").read_text())
    assert (len(runs), len(folds)) == (4 * 4, 3)
    assert svm.data.metrics["auc"] == figures(finished_study)["models"]["svm"]["auc"]
    assert svm.data.params["fluency.folds"] == "3"
    assert [svm.data.tags[tag] for tag in ("data_version", "code_version")] == [
        card["data_version"],
        card["code_version"],
    ]


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.addresses = set(), []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.names.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]


def test_hostile_names_stay_text_and_inside_the_study_and_too_few_people_is_a_result(tmp_path):
    root = make_study(tmp_path / "study", people=0)
    change_params(root, evaluation={"permutations": 0})
    add_people(root, range(4), theme="<script>ก中|$x$", site="<script>")
    add_people(root, [4], theme="../../out")
    add_people(root, [5], theme="=1+1")
    mci("run", "--study", root)
    page = (root / "results/report.html").read_text()
    assert "&lt;script&gt;ก中|$x$" in page
    assert "script" not in Tags(page).names
    assert all(re.match("data:|#", address) for address in Tags(page).addresses)
    assert [path.name for path in tmp_path.iterdir()] == ["study"]
    assert "'=1+1" in {row["theme"] for row in rows(root / "results/recordings.csv")}
    assert figures(root, "../../out")["verdict"] == figures(root, "<script>ก中|$x$")["verdict"] == "too_few"
