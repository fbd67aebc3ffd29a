"""The methods text says what ran, and nothing else."""

import re

import numpy as np
import pytest

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.analysis.theme_evaluation import evaluate
from mci_assets.analysis.theme_statistics import theme_statistics
from mci_assets.core.files import write_text
from mci_assets.report.methods import merged, methods_text
from mci_assets.report.theme_outputs import publish_evaluation
from mci_assets.report.theme_records import theme_metrics
from mci_assets.store.tracking import Record, Tracker
from mci_assets.study.folder import Study
from mci_assets.study.params import overlay
from mci_assets.task.demo_people import invent_people
from mci_assets.tasks.face.demo import interview, write_video
from mci_assets.tasks.face.demo_drawing import DrawnPerson
from mci_assets.tasks.fluency.demo import write_recordings
from mci_assets.tasks.table.demo import PARAMS, write_cohort
from mci_assets_tests.pipeline.methods_claims import Ran, claims
from mci_assets_tests.studies import QUICK, change_params, make_study, mci, person_id
from samples.speech_cohorts import describe_picture, read_speakers
from samples.studies import write_study

TINY = {
    "audio": {"whisper": {"model": "openai/whisper-tiny"}},
    "speech": {"folds": 2, "networks": {"epochs": 1}},
    "face": {"autoencoder": {"epochs": 1, "frames_per_video": 4}, "transformer": {"epochs": 1}},
}


def study_of(root, task, rows, **params):
    people = [
        {"participant": f"P10{n}", "diagnosis": "MCI" if n % 2 else "NC", "age": 70 + n // 2}
        for n in range(len(rows))
    ]
    rows = [row | {"participant": f"P10{n}", "task": task, "theme": "all"} for n, row in enumerate(rows)]
    return write_study(root, people, rows, overlay(overlay(QUICK, TINY), params))


def typed(root, name, text):
    write_text(root / "data" / name, text)
    return name


def linked(root, file):
    (root / "data").mkdir(exist_ok=True)
    (root / "data" / (name := file.rpartition("/")[2])).symlink_to(file)
    return name


def typed_lists(root, request):
    return request.getfixturevalue("study")


def too_few_for_a_model(root, _):
    write_text(make_study(root, people=3) / f"data/corrections/lists/{person_id(0)}.txt.txt", "fig\nfox\nfan")
    return root


def imported_measures(root, _):
    files = [typed(root, f"{n}.csv", f"pause_s,words\n{n % 2 + n / 50},{90 + n % 7}\n") for n in range(18)]
    return study_of(root, "table", [{"file": file} for file in files])


def yearly_visits_with_an_outside_test(root, _):
    people, recordings = write_cohort(root / "data")
    people = [row | {"split": "test" if row["participant"] > "SYNV080" else ""} for row in people]
    return write_study(root, people, recordings, QUICK | PARAMS)


def recorded_thai_beside_typed_animals(root, _):
    rows = write_recordings(root / "data", invent_people({"th": 2, "en": 2}))
    rows[0]["transcript"] = ""
    words = {"thai_clusters": "spelling", "average_over": "words"}
    return study_of(root, "fluency", rows, fluency={"silence_detector": "pydub", "words": words})


def typed_speech(root, _):
    texts = [describe_picture(None, np.random.default_rng(n)) for n in range(12)]
    rows = [{"transcript": typed(root, f"{n}.txt", text), "language": "en"} for n, text in enumerate(texts)]
    return study_of(root, "speech", rows, speech={"primary": "audio"})


def recognised_speech(root, request):
    readers = read_speakers(request.getfixturevalue("data"))[:4]
    rows = [{"file": linked(root, one["file"]), "language": "en", "speaker": "only"} for one in readers]
    return study_of(root, "speech", rows)


def face_videos(root, _):
    for n in range(4):
        frames = interview(DrawnPerson.invent(n), f"P10{n}", "Test", [2.2], 0.5, np.random.default_rng(n))
        write_video(root / f"data/{n}.mp4", frames)
    return study_of(root, "face", [{"file": f"{n}.mp4", "quality": "" if n else "good"} for n in range(4)])


SLOW = (recorded_thai_beside_typed_animals, typed_speech, recognised_speech, face_videos)


@pytest.mark.parametrize(
    "kind",
    [
        typed_lists,
        too_few_for_a_model,
        imported_measures,
        yearly_visits_with_an_outside_test,
        *(pytest.param(k, marks=pytest.mark.slow) for k in SLOW),
    ],
)
def test_each_claim_of_the_methods_is_true_and_nothing_that_ran_is_left_out(kind, tmp_path, request):
    opened = OpenStudy(Study.at(kind(tmp_path, request)))
    run = opened.run(*opened.themes())
    statistics = theme_statistics(run)
    metrics = theme_metrics(run, evaluate(run) if run.splits else None, {}, statistics)
    if run.held_out.entries:
        metrics = publish_evaluation(opened, run.theme).metrics
    text, known = methods_text(run, metrics, statistics, 0), claims(Ran(run, metrics, statistics))
    assert {claim: claim in text for claim in known} == known
    unheld = [s for s in re.split(r"(?<=\.)\s(?=[A-Z])", text) if not any(claim in s for claim in known)]
    assert unheld == [], "Add each new sentence to methods_claims.py"


def test_a_sentence_is_counted_where_it_does_not_hold_for_all_but_never_under_five():
    typed, heard = ["Asked.", "Typed.", "Scored."], ["Asked.", "Heard.", "Scored."]
    assert merged([typed] * 5 + [heard] * 7) == [
        "Asked.",
        "Heard (7 of 12 recordings).",
        "Typed (5 of 12 recordings).",
        "Scored.",
    ]
    assert merged([typed] * 9 + [heard])[1:3] == ["Heard (some recordings).", "Typed (most recordings)."]


def test_other_settings_are_counted_once_each_and_by_theme(tmp_path):
    tracker = Tracker(tmp_path, "study")
    tried = [("F", 0, "svm"), ("F", 1, "svm"), ("f", 1, "forest"), ("F", 2, "svm"), ("S", 3, "svm")]
    for key, (theme, seed, model) in enumerate(tried):
        tags = {"task": "fluency", "theme": theme}
        tracker.log_once(str(key), Record("run", {}, {"seed": seed, "model": model}, tags))
    assert tracker.count_other_settings("fluency", "F", {"seed": 0, "of_a_later_release": 1}) == 2


@pytest.mark.slow
def test_the_report_tells_of_settings_that_were_tried_before(study):
    assert "no other set of settings" in (study / "results/report.html").read_text()
    change_params(study, fluency={"primary": "svm"})
    mci("run", "--study", study)
    assert "shows 1 other set of settings" in (study / "results/report.html").read_text()
