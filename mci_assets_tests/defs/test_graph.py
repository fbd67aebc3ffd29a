"""The graph, through real Dagster."""

import os
import subprocess
import sys

import dagster as dg
import pytest

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.definitions import load_definitions as definitions
from mci_assets.defs.assets import study_assets
from mci_assets.defs.automation import automation_definitions
from mci_assets.defs.instance import PROCESS_TAG, study_instance
from mci_assets.defs.materializer import asset_key, latest_of_partitions
from mci_assets.defs.observing import observe
from mci_assets.defs.runs import update_job
from mci_assets.study.folder import Study
from mci_assets.study.settings import AutomationSettings
from mci_assets_tests.defs.pages import MEASURING, MODELLING
from mci_assets_tests.studies import (
    THEME,
    add_people,
    change_params,
    edit,
    figures,
    holding,
    make_study,
    mci,
    person_id,
    rows,
    tool,
)

MODELS = {
    "evaluation_reports": {"trained_models"},
    "final_model": {"trained_models"},
}
MEASURE_INPUTS, MODEL_INPUTS = {"raw_recordings", "measure_settings"}, {"labels", "model_settings"}
GRAPH = {
    "face": {
        "face_crops": set(),
        "features": {"face_crops"},
        "autoencoder": {"features"},
        "latent_features": {"autoencoder"},
        "trained_models": {"latent_features"},
    },
    "speech": {
        "transcripts": set(),
        "acoustic_features": {"transcripts"},
        "text_embeddings": {"transcripts"},
        "features": {"acoustic_features", "text_embeddings"},
        "trained_models": {"features"},
    },
    "fluency": {
        "transcripts": set(),
        "pvf_features": {"transcripts"},
        "features": {"pvf_features"},
        "trained_models": {"features"},
    },
}


def materialize(instance, selection, partition):
    assets = study_assets(["fluency"])
    resources = {"study": OpenStudy(Study.at("."))}
    return dg.materialize(
        assets,
        selection=selection,
        instance=instance,
        resources=resources,
        partition_key=partition,
        raise_on_error=False,
    ).success


def failing_checks(instance, name):
    """Give the assets of the study whose last result of a check failed, each with its themes."""
    keys = {asset: dg.AssetCheckKey(asset_key(f"fluency/{asset}"), name) for asset in MEASURING + MODELLING}
    last = instance.event_log_storage.get_latest_asset_check_execution_by_key(list(keys.values()))
    results = {asset: last[key].evaluation for asset, key in keys.items() if key in last}
    return {asset: r.metadata["failed_themes"].value for asset, r in results.items() if not r.passed}


@pytest.fixture
def instance(study, monkeypatch):
    monkeypatch.chdir(study)
    with study_instance(Study(study)) as opened:
        yield opened


@pytest.mark.parametrize("task", GRAPH)
def test_the_graph_is_the_documented_one_and_every_asset_is_described_and_versioned(task):
    dg.Definitions.validate_loadable(definitions())
    specs = [spec for spec in definitions().resolve_all_asset_specs() if spec.key.path[0] == task]
    parents = {spec.key.path[1]: {dep.asset_key.path[-1] for dep in spec.deps} for spec in specs}
    names = list(GRAPH[task] | MODELS)
    inputs = {n: MEASURE_INPUTS if names.index(n) <= names.index("features") else MODEL_INPUTS for n in names}
    assert parents == {name: after | inputs[name] for name, after in (GRAPH[task] | MODELS).items()} | {
        name: set() for name in MEASURE_INPUTS | MODEL_INPUTS
    }
    assert all(spec.description and spec.code_version for spec in specs)


def test_only_the_study_s_own_tasks_and_one_job_are_shown(instance):
    assert {spec.group_name for spec in definitions().resolve_all_asset_specs()} == {"study", "fluency"}
    assert [job.name for job in definitions().jobs] == ["update_study"]


@pytest.mark.parametrize(
    ("change", "affected"),
    [
        (lambda root: None, []),
        (lambda root: edit(root / "data/participants.csv", "001,MCI", "001,control"), MODELLING),
        (lambda root: change_params(root, fluency={"models": {"trees": 6}}), MODELLING),
        (lambda root: change_params(root, fluency={"task_length_s": 50}), MEASURING + MODELLING),
        (lambda root: (root / f"data/lists/{person_id(1)}.txt").write_text("fig"), MEASURING + MODELLING),
    ],
    ids=["nothing", "diagnosis", "model setting", "measure setting", "recording"],
)
def test_a_change_puts_just_the_assets_that_it_affects_out_of_date(study, instance, change, affected):
    change(study)
    observe(instance, OpenStudy(Study(study)))
    assert failing_checks(instance, "up_to_date") == {name: ["letter-f"] for name in affected}


def test_one_theme_s_passing_check_does_not_hide_another_s_failure(study, instance):
    add_people(study, [20], theme="new")
    (study / f"data/lists/{person_id(20)}.txt").write_bytes(b"\0\1\2")
    observe(instance, OpenStudy(Study(study)))
    assert all(materialize(instance, "fluency/transcripts", theme) for theme in ("new", "letter-f"))
    assert failing_checks(instance, "none_excluded") == {"transcripts": ["new"]}


def test_a_run_reports_the_one_unreadable_file_among_those_that_it_measured(study, instance):
    (study / f"data/lists/{person_id(1)}.txt").write_bytes(b"\0\1\2")
    mci("run", "--study", study)
    key = dg.AssetCheckKey(asset_key("fluency/raw_recordings"), "files_readable")
    event = instance.get_latest_asset_check_evaluation_record(key).event.dagster_event
    assert event.event_specific_data.metadata["faults"].value == 1


def test_each_fold_shows_its_own_size_and_figures(instance):
    folds = [latest_of_partitions(instance, "fluency/trained_models", [f"{n}|letter-f"]) for n in (1, 2, 3)]
    assert sum(fold.metadata["test_people"].value for fold in folds) == 20
    for fold in folds:
        assert fold.metadata["training_people"].value == 20 - fold.metadata["test_people"].value
        assert 0.5 < fold.metadata["auc"].value <= 1


def test_the_table_of_measures_shows_its_schema_and_summary(study, instance):
    metadata = latest_of_partitions(instance, "fluency/features", ["letter-f"]).metadata
    switches = [float(row["switching"]) for row in rows(study / THEME / "features.csv")]
    assert f"| `switching` | 20 | {sum(switches) / 20:.4g} |" in metadata["summary"].value
    assert "switching" in [column.name for column in metadata["dagster/column_schema"].schema.columns]


def test_a_run_from_the_command_line_is_recorded_by_partition_with_metadata(instance):
    assert instance.get_materialized_partitions(dg.AssetKey(["fluency", "trained_models"])) == {
        f"{n}|letter-f" for n in (1, 2, 3)
    }
    event = instance.get_latest_materialization_event(dg.AssetKey(["fluency", "evaluation_reports"]))
    metadata = event.asset_materialization.metadata
    assert (metadata["verdict"].value, metadata["participants"].value) == ("signal", 20)
    assert metadata["mlflow"].value.startswith("http://127.0.0.1")
    assert [run.job_name for run in instance.get_runs()] == ["update_study"]
    assert not instance.telemetry_enabled


def test_the_last_asset_of_a_theme_is_right_with_nothing_run_before_it(finished_study, tmp_path, monkeypatch):
    monkeypatch.chdir(root := make_study(tmp_path / "study"))
    instance = dg.DagsterInstance.ephemeral()
    observe(instance, OpenStudy(Study(root)))
    assert materialize(instance, "fluency/final_model", "letter-f")
    assert failing_checks(instance, "up_to_date") == {"evaluation_reports": ["letter-f"]}
    card = f"{THEME}/model/model.json"
    assert (root / card).read_text() == (finished_study / card).read_text()


def test_dagster_s_own_command_materializes_a_selection(tmp_path):
    mci("init", root := make_study(tmp_path / "study", people=2))
    environment = {name: value for name, value in os.environ.items() if name != "DAGSTER_HOME"}
    selection = ["--select", "*fluency/pvf_features", "--partition", "letter-f"]
    tool(root, "dagster", "asset", "materialize", "-m", "mci_assets.definitions", *selection, env=environment)
    assert study_instance(Study(root)).get_materialized_partitions(
        dg.AssetKey(["fluency", "transcripts"])
    ) == {"letter-f"}


def test_a_failure_tells_the_user_everything_and_dagster_no_name(study, instance):
    edit(study / "data/recordings.csv", f"{person_id(3)},fluency", f"{person_id(3)}x,fluency")
    assert not materialize(instance, "fluency/transcripts", "letter-f")
    assert person_id(3) in (study / ".mci/last_failure.txt").read_text()
    assert holding(study / ".mci/dagster", "mci status")
    assert not holding(study / ".mci/dagster", "PATIENT")


def test_a_killed_run_does_not_block_the_queue(study, instance):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        tags = {PROCESS_TAG: str(ended.pid)}
    dead = instance.create_run_for_job(update_job, status=dg.DagsterRunStatus.STARTED, tags=tags)
    (study / "results/report.html").unlink()
    mci("run", "--study", study)
    assert instance.get_run_by_id(dead.run_id).is_failure


def tick(instance, kind):
    """Evaluate the sensor or the schedule. Gives the success of the run it asks for, or why it skipped."""
    defs = definitions()
    if kind == "sensor":
        answer = defs.resolve_sensor_def("new_sessions")(dg.build_sensor_context(instance=instance))
    else:
        answer = defs.resolve_schedule_def("nightly_update")(dg.build_schedule_context(instance=instance))
    if isinstance(answer, dg.SkipReason):
        return answer.skip_message
    job = defs.resolve_job_def("update_study")
    return job.execute_in_process(answer.run_config, instance, tags=answer.tags, raise_on_error=False).success


def test_the_sensor_waits_for_a_new_file_to_settle_and_then_updates_once(study, instance):
    add_people(study, [20], theme="new")
    assert tick(instance, "sensor") == "Waiting for files to stop changing."
    change_params(study, automation={"settle_s": 0})
    assert tick(instance, "sensor") is True
    assert figures(study, "new")["participants"] == 1
    assert "has dealt with" in tick(instance, "sensor")
    assert tick(instance, "schedule") == "Nothing is stale."


def test_the_schedule_gives_up_on_failing_inputs_until_they_change(study, instance):
    change_params(study, automation={"settle_s": 0}, fluency={"words": {"word_vectors": "vectors.txt"}})
    (study / "vectors.txt").write_text("these are no vectors")
    assert [tick(instance, "schedule") for _ in range(3)] == [False] * 3
    with pytest.raises(dg.Failure, match="failed 3 times"):
        tick(instance, "schedule")
    assert mci("status", "--study", study)["failure"]
    change_params(study, fluency={"words": {"word_vectors": None}})
    (study / "results/report.html").unlink()
    assert tick(instance, "schedule") is True


@pytest.mark.parametrize(
    ("is_on", "status"), [({}, "STOPPED"), ({"sensor": True, "schedule": True}, "RUNNING")]
)
def test_automation_is_off_until_params_switch_it_on(is_on, status):
    defs = automation_definitions(AutomationSettings(**is_on))
    assert [each.default_status.name for each in (*defs.sensors, *defs.schedules)] == [status] * 2
