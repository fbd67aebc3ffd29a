"""A re-run pays only for what changed, and a wrong input leaves the results alone."""

import json
import shutil
import sqlite3
import subprocess
import sys

from mci_assets_tests.studies import THEME, add_people, change_params, edit, figures, mci, person_id, rows


def computed(root, *options):
    return {
        asset: count for asset, count in mci("run", "--study", root, *options)["computed"].items() if count
    }


def mlflow_runs(root):
    with sqlite3.connect(root / ".mci/mlflow.db") as database:
        return database.execute("select count(*) from runs").fetchone()[0]


def test_a_second_run_computes_nothing_and_imports_nothing_heavy(study):
    answer = mci("run", "--study", study)
    assert not any(answer["computed"].values())
    assert answer["reused"]["fluency/pvf_features"] == 20
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mci_assets", "run"],
        cwd=study,
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    assert not {line.split("|")[-1].strip() for line in imports.splitlines()} & {
        "dagster",
        "torch",
        "pandas",
        "mlflow",
    }


def test_deleted_results_come_back_from_the_store_with_no_new_mlflow_run(study, finished_study):
    shutil.rmtree(study / "results")
    assert mci("status", "--study", study)["themes"][0]["why"] == "its results were changed or removed"
    assert computed(study) == {}
    assert mlflow_runs(study) == mlflow_runs(finished_study)
    for name in ("results/report.html", f"{THEME}/predictions.csv", f"{THEME}/model/model.json"):
        assert (study / name).read_bytes() == (finished_study / name).read_bytes()


def test_an_upgrade_is_not_called_a_change_of_recordings_or_labels(study):
    released = {"recordings or labels": "df4e75", "settings": "72da25", "mci-assets": "0.1.0+e2e2e874fe"}
    for output in ("evaluation_reports", "final_model"):
        stamp = study / f".mci/themes/fluency/letter-f/{output}.json"
        stamp.write_text(json.dumps({"fingerprint": released, "files": {}}))
    assert mci("status", "--study", study)["themes"][0]["why"] == "made by release 0.1.0"


def test_one_added_recording_and_a_changed_diagnosis_cost_one_recording_s_features(study):
    add_people(study, [20])
    edit(study / "data/participants.csv", f"{person_id(0)},control", f"{person_id(0)},MCI")
    assert mci("status", "--study", study)["themes"][0]["why"] == "recordings or labels changed"
    counts = computed(study)
    assert (counts["fluency/transcripts"], counts["fluency/pvf_features"]) == (1, 1)
    assert (figures(study)["impaired"], figures(study)["normal"]) == (11, 10)
    assert mci("gc", "--study", study)["removed"] > 0
    shutil.rmtree(study / "results")
    assert computed(study) == {}


def test_another_task_s_settings_make_nothing_stale(study):
    change_params(study, face={"folds": 4}, compute={"workers": 2})
    assert mci("status", "--study", study)["up_to_date"]


def test_a_wrong_table_stops_the_run_by_file_row_and_cause(study):
    before = (study / "results/report.html").read_bytes()
    edit(study / "data/participants.csv", f"{person_id(2)},control", f"{person_id(2)},unsure")
    (problem,) = mci("run", "--study", study, status=2)["problems"]
    assert problem.startswith("data/participants.csv, row 4: diagnosis 'unsure'")
    assert (study / "results/report.html").read_bytes() == before


def test_a_vanished_file_needs_accepting_and_an_unreadable_one_is_excluded(study):
    (study / f"data/lists/{person_id(0)}.txt").unlink()
    assert "--accept-removed" in mci("run", "--study", study, status=2)["reason"]
    assert figures(study)["participants"] == 20
    (study / "data/broken.m4a").write_bytes(b"not audio")
    recordings = study / "data/recordings.csv"
    edit(recordings, "transcript\n", "transcript,file\n")
    edit(recordings, f"lists/{person_id(1)}.txt", ",broken.m4a")
    mci("run", "--study", study, "--accept-removed")
    reasons = [row["reason"] for row in rows(study / "results/recordings.csv") if row["status"] == "excluded"]
    assert reasons == ["the file was removed", "the file is not audio or video, or its header is damaged"]
    assert figures(study)["participants"] == 18
    assert [row["reason"] for row in mci("status", "--study", study)["themes"][0]["excluded"]] == reasons


def test_a_narrowed_run_leaves_other_themes_and_a_removed_theme_takes_its_results(study):
    add_people(study, [20], theme="second")
    add_people(study, [21], theme="third")
    assert "fluency/trained_models" not in computed(study, "--theme", "second")
    assert "Not up to date" in (study / "results/report.html").read_text()
    assert [t["state"] for t in mci("status", "--study", study)["themes"]] == ["current", "current", "stale"]
    edit(study / "data/recordings.csv", "second", "third")
    computed(study)
    assert sorted(folder.name for folder in (study / "results/fluency").iterdir()) == ["letter-f", "third"]
