"""The graph, through real Dagster."""

import os

import dagster as dg
import pytest

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.defs.automation import automation_definitions
from mci_assets.defs.graph import graph_definitions
from mci_assets.defs.instance import DRIVER_TAG, study_instance
from mci_assets.defs.partitions import register_partitions
from mci_assets.study.folder import Study
from mci_assets.study.settings import AutomationSettings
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
    tool,
)

MODELS = {
    "evaluation_reports": {"trained_models"},
    "final_model": {"trained_models"},
    "raw_recordings": set(),
}
GRAPH = {
    "face": {
        "face_crops": {"raw_recordings"},
        "features": {"face_crops"},
        "autoencoder": {"features"},
        "latent_features": {"autoencoder"},
        "trained_models": {"latent_features"},
    },
    "speech": {
        "transcripts": {"raw_recordings"},
        "acoustic_features": {"transcripts"},
        "text_embeddings": {"transcripts"},
        "features": {"acoustic_features", "text_embeddings"},
        "trained_models": {"features"},
    },
    "fluency": {
        "transcripts": {"raw_recordings"},
        "pvf_features": {"transcripts"},
        "features": {"pvf_features"},
        "trained_models": {"features"},
    },
}


def definitions(**automation):
    return dg.Definitions.merge(graph_definitions(), automation_definitions(AutomationSettings(**automation)))


@pytest.fixture
def instance(study, monkeypatch):
    monkeypatch.chdir(study)
    with study_instance(Study(study)) as opened:
        yield opened


def test_the_graph_is_the_documented_one_and_every_asset_is_described_and_checked():
    dg.Definitions.validate_loadable(definitions())
    for task, expected in GRAPH.items():
        assets = [asset for asset in definitions().assets if asset.key.path[0] == task]
        assert {
            a.key.path[1]: {key.path[1] for key in a.dependency_keys} for a in assets
        } == expected | MODELS
    assert all(asset.descriptions_by_key[asset.key] and asset.check_keys for asset in definitions().assets)


def test_a_run_from_the_command_line_is_recorded_by_partition_with_metadata(instance):
    assert instance.get_materialized_partitions(dg.AssetKey(["fluency", "trained_models"])) == {
        f"{n}|letter-f" for n in (1, 2, 3)
    }
    event = instance.get_latest_materialization_event(dg.AssetKey(["fluency", "evaluation_reports"]))
    metadata = event.asset_materialization.metadata
    assert (metadata["verdict"].value, metadata["participants"].value) == ("signal", 20)
    assert metadata["mlflow"].value.startswith("http://127.0.0.1")
    assert not instance.telemetry_enabled


def test_the_last_asset_of_a_theme_is_right_with_nothing_run_before_it(finished_study, tmp_path, monkeypatch):
    monkeypatch.chdir(root := make_study(tmp_path / "study"))
    instance = dg.DagsterInstance.ephemeral()
    register_partitions(instance, OpenStudy(Study(root)).inputs)
    job = definitions().resolve_job_def("fluency_evaluate")
    job.execute_in_process(
        instance=instance, partition_key="letter-f", asset_selection=[dg.AssetKey(["fluency", "final_model"])]
    )
    card = f"{THEME}/model/model.json"
    assert (root / card).read_text() == (finished_study / card).read_text()


def test_dagster_s_own_command_materializes_a_selection(tmp_path):
    mci("init", root := make_study(tmp_path / "study", people=2))
    environment = {name: value for name, value in os.environ.items() if name != "DAGSTER_HOME"}
    selection = ["--select", "*fluency/transcripts", "--partition", "letter-f"]
    tool(root, "dagster", "asset", "materialize", "-m", "mci_assets.definitions", *selection, env=environment)
    assert study_instance(Study(root)).get_materialized_partitions(
        dg.AssetKey(["fluency", "transcripts"])
    ) == {"letter-f"}


def test_a_failure_tells_the_user_everything_and_dagster_no_name(study, instance):
    edit(study / "data/recordings.csv", f"{person_id(3)},fluency", f"{person_id(3)}x,fluency")
    job = definitions().resolve_job_def("fluency_measure")
    assert not job.execute_in_process(
        instance=instance, partition_key="letter-f", raise_on_error=False
    ).success
    assert person_id(3) in (study / ".mci/last_failure.txt").read_text()
    assert holding(study / ".mci/dagster", "mci status")
    assert not holding(study / ".mci/dagster", "PATIENT")


def test_a_killed_run_does_not_block_the_queue(study, instance):
    job = definitions().resolve_job_def("write_report")
    dead = instance.create_run_for_job(job, status=dg.DagsterRunStatus.STARTED, tags=DRIVER_TAG)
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
    assert "failed 3 times" in tick(instance, "schedule")
    assert mci("status", "--study", study)["failure"]
    change_params(study, fluency={"words": {"word_vectors": None}})
    (study / "results/report.html").unlink()
    assert tick(instance, "schedule") is True


def test_automation_is_off_until_params_switch_it_on():
    assert [each.default_status.name for each in (*definitions().sensors, *definitions().schedules)] == [
        "STOPPED"
    ] * 2
    switched_on = definitions(sensor=True, schedule=True)
    assert [each.default_status.name for each in (*switched_on.sensors, *switched_on.schedules)] == [
        "RUNNING"
    ] * 2
