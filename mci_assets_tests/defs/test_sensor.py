"""The update sensor under `mci ui`, in a study that logs to an MLflow server of its own."""

import socket
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from mlflow import MlflowClient

from mci_assets.tasks.face.demo import interview, write_video
from mci_assets.tasks.face.demo_drawing import DrawnPerson
from mci_assets_tests.defs.pages import DagsterPage, wait_for
from mci_assets_tests.servers import free_port, serving
from mci_assets_tests.studies import add_people, change_params, figures, make_study, mci, person_id

pytestmark = pytest.mark.slow

PATTERNS = [
    {"pattern": "videos/{participant}.mp4", "task": "face"},
    {
        "pattern": "more/{participant}.txt",
        "task": "fluency",
        "theme": "letter-f",
        "prompt": "F",
        "language": "en",
    },
]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(port))) == 0


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("watched"), free_port()
    root, outside = make_study(folder / "study"), f"http://127.0.0.1:{port}"
    change_params(root, automation={"sensor": True, "settle_s": 2}, files=PATTERNS)
    command = [
        sys.executable,
        "-m",
        "mlflow",
        "server",
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--workers",
        "1",
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
        with subprocess.Popen(
            [*command, "--backend-store-uri", "sqlite:///outside.db"], cwd=folder
        ) as mlflow:
            try:
                wait_for(lambda: answers(port))
                patch.setenv("MLFLOW_TRACKING_URI", outside)
                with serving(root) as ui:
                    dagster = DagsterPage(ui.dagster)
                    wait_for(lambda: list(dagster.runs().values()), ["SUCCESS"])
                    yield SimpleNamespace(root=root, ui=ui, dagster=dagster, outside=outside)
            finally:
                mlflow.terminate()


def test_an_outside_mlflow_server_gets_the_runs_and_the_links(served):
    link = served.dagster.metadata("fluency/evaluation_reports", "letter-f")["mlflow"]
    address, _, place = link.partition("/#")
    logged = MlflowClient(served.outside).get_run(place.partition("?")[0].rpartition("/")[2]).data
    assert address == served.ui.mlflow.url == served.outside
    assert (logged.tags["current"], logged.tags["primary"]) == ("true", "true")
    assert not (served.root / ".mci/mlflow.db").exists()


def test_a_file_from_an_unlisted_person_fails_the_tick_until_they_are_listed(served):
    (served.root / "data/more").mkdir()
    (served.root / f"data/more/{person_id(20)}.txt").write_text("fig\nfox\n")
    wait_for(lambda: served.dagster.last_tick("new_sessions"), "FAILURE")
    wait_for(lambda: "fluency/raw_recordings:tables_valid" in served.dagster.not_passing())
    add_people(served.root, [20])
    wait_for(lambda: figures(served.root)["participants"], 21)
    wait_for(lambda: served.dagster.last_tick("new_sessions"), "SKIPPED")
    assert len(list(served.root.glob(".mci/store/*/fluency_trial/*"))) == 22


def test_a_new_video_is_cropped_and_its_training_left_for_the_night(served):
    frames = interview(DrawnPerson.invent(1), person_id(1), "Cities", [6, 6], 0.8, np.random.default_rng(0))
    write_video(served.root / f"data/videos/{person_id(1)}.mp4", frames)
    wait_for(lambda: served.dagster.last_tick("observe_inputs"), "FAILURE")
    served.dagster.reload()
    waiting = ["autoencoder", "latent_features", "trained_models", "evaluation_reports", "final_model"]
    wait_for(
        lambda: served.dagster.not_fresh().keys(), {"study_report", *(f"face/{name}" for name in waiting)}
    )
    assert served.dagster.metadata("face/face_crops", "all")["computed"] == 1
    states = {theme["task"]: theme["state"] for theme in mci("status", "--study", served.root)["themes"]}
    assert states == {"face": "stale", "fluency": "current"}

    planned = served.dagster.preview_all()
    assert planned["face/face_crops"] == {"partitionKeys": ["all"]}
    assert planned["fluency/features"] == {"partitionKeys": ["letter-f"]}
