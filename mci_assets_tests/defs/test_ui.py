"""What `mci ui` shows. The tests share one server and study, and each leaves the study up to date."""

import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import mci_assets
from mci_assets.store.versioning import dvc_data_version
from mci_assets_tests.defs.pages import MEASURING, MODELLING, DagsterPage, outdated, wait_for
from mci_assets_tests.servers import serving
from mci_assets_tests.studies import add_people, change_params, edit, make_study, mci, person_id

pytestmark = pytest.mark.slow

MCI = [sys.executable, "-m", "mci_assets"]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Two themes with different people, served by a copy of the product that a test may edit."""
    folder = tmp_path_factory.mktemp("served")
    code = shutil.copytree(Path(mci_assets.__file__).parent, folder / "mci_assets")
    add_people(root := make_study(folder / "study", people=16), range(20, 36), theme="other")
    change_params(root, automation={"version_data": True})
    mci("init", root)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        patch.setenv("PYTHONPATH", str(folder))
        run()
        with serving(root) as ui:
            yield SimpleNamespace(root=root, code=code, ui=ui, dagster=DagsterPage(ui.dagster))


def run(*options):
    subprocess.run([*MCI, "run", *options], check=True)


def is_all_green(dagster):
    return (dagster.not_fresh(), dagster.not_passing()) == ({}, set())


def mlflow_runs(served, theme):
    search = {"experiment_ids": ["1"], "filter": f"tags.theme = '{theme}' and tags.primary = 'true'"}
    found = [run["data"] for run in served.ui.mlflow.post("/api/2.0/mlflow/runs/search", search)["runs"]]
    runs = [{item["key"]: item["value"] for item in [*run["tags"], *run["params"]]} for run in found]
    return [run for run in runs if "mlflow.parentRunId" not in run]


def test_a_finished_study_is_all_green_and_shows_only_its_own_task(served):
    assert is_all_green(served.dagster)
    assert {name.partition("/")[0] for name in served.dagster.assets()} == {
        "fluency",
        "study_inputs",
        "study_report",
    }


def test_each_fold_shows_its_own_size(served):
    folds = [served.dagster.metadata("fluency/trained_models", f"{fold}|other") for fold in (1, 2, 3)]
    assert sum(fold["test_people"] for fold in folds) == 16


def test_links_to_mlflow_lead_to_the_port_that_serves_it(served):
    assert served.ui.mlflow.login.endswith("#/experiments/1/runs?workflowType=machine_learning")
    wait_for(
        lambda: served.dagster.metadata("fluency/evaluation_reports", "other")["mlflow"].partition("/#")[0],
        served.ui.mlflow.url,
    )
    assert is_all_green(served.dagster)


def test_a_changed_diagnosis_puts_its_theme_s_models_out_of_date_until_a_run(served):
    edit(served.root / "data/participants.csv", "021,MCI", "021,control")
    edit(served.root / "data/participants.csv", "020,control", "020,MCI")
    wait_for(served.dagster.not_fresh, outdated(MODELLING, "other"))
    wait_for(served.dagster.not_passing, {f"{name}:up_to_date" for name in outdated(MODELLING, "other")})
    run()
    assert is_all_green(served.dagster)

    new, old = mlflow_runs(served, "other")
    assert (new["current"], new["model_path"]) == ("true", "results/fluency/other/model")
    assert (old["current"], old.get("model_path")) == ("false", None)
    assert "MCI" in new["labels.positive"]
    assert [run["current"] for run in mlflow_runs(served, "letter-f")] == ["true"]


def test_a_changed_recording_stays_out_of_date_when_only_another_theme_is_run(served):
    (served.root / f"data/lists/{person_id(22)}.txt").write_text("fig\nfox\nfuel\nfarm\nfence\n")
    run("--theme", "letter-f")
    wait_for(served.dagster.not_fresh, outdated(MEASURING + MODELLING, "other"))
    assert served.dagster.materialize("fluency/pvf_features", "other") == "SUCCESS"
    assert served.dagster.not_fresh() == outdated(["features", *MODELLING], "other")
    run()
    assert is_all_green(served.dagster)


def test_bad_input_fails_the_right_checks_until_it_is_repaired(served):
    people, file = served.root / "data/participants.csv", served.root / f"data/lists/{person_id(2)}.txt"
    edit(people, "003,MCI", "003,Parkinson")
    away = file.rename(served.root / "away.txt")
    wrong = {"fluency/raw_recordings:tables_valid", "fluency/raw_recordings:files_present"}

    def failed():
        return {
            check for check in served.dagster.not_passing() if not check.endswith(("up_to_date", "people"))
        }

    assert served.dagster.launch() == "FAILURE"
    assert failed() == wrong
    assert served.dagster.materialize("fluency/raw_recordings", "letter-f") == "FAILURE"
    assert failed() == wrong
    edit(people, "003,Parkinson", "003,MCI")
    away.rename(file)
    wait_for(lambda: is_all_green(served.dagster))
    assert served.dagster.assets("partitionStats { numFailed }")["fluency/raw_recordings"][
        "partitionStats"
    ] == {"numFailed": 0}


def test_a_killed_run_does_not_block_the_queue(served):
    change_params(served.root, fluency={"models": {"trees": 6}})
    with subprocess.Popen([*MCI, "run"], stderr=subprocess.PIPE, text=True) as running:
        assert any("fluency: train" in line for line in running.stderr)
        running.kill()
    assert served.dagster.launch() == "SUCCESS"
    assert list(served.dagster.runs().values())[:2] == ["SUCCESS", "FAILURE"]
    wait_for(lambda: is_all_green(served.dagster))


def test_changed_code_puts_the_assets_that_run_it_out_of_date(served):
    edit(
        served.code / "analysis/final_model.py",
        "def write_model(",
        "@(lambda write: write)\ndef write_model(",
    )
    served.dagster.reload()
    assert served.dagster.not_fresh().keys() == outdated(["evaluation_reports", "final_model"], "").keys()
    run()
    assert is_all_green(served.dagster)


def test_materialize_all_takes_in_a_new_theme_and_names_today_s_data(served):
    before = dvc_data_version(served.root)
    add_people(served.root, range(40, 56), theme="new")
    for number in range(40, 56):  # Both groups say the same words, so there is nothing to find.
        (served.root / f"data/lists/{person_id(number)}.txt").write_text(
            f"fig\nfox\nfarm\n{'fuel' * (number % 4 > 1)}"
        )
    # The others' verdicts must now allow for a third theme.
    wait_for(lambda: served.dagster.not_fresh().get("fluency/final_model"), {"new", "letter-f", "other"})
    served.dagster.materialize_all()
    assert before != dvc_data_version(served.root) == mlflow_runs(served, "new")[0]["dvc_data_version"]
    assert dvc_data_version(served.root) in (served.root / "results/report.html").read_text()
    assert served.dagster.metadata("fluency/evaluation_reports", "new")["verdict"] == "no_signal"
    wait_for(lambda: is_all_green(served.dagster))


def test_the_printed_address_of_mlflow_opens_on_the_runs(served, page):
    page.goto(served.ui.mlflow.login)
    page.get_by_text("fluency/other/").first.wait_for()
    assert "workflowType=machine_learning" in page.url
