import shutil
from dataclasses import replace

import numpy as np
import pytest

from mci_assets.analysis.sample import learner_inputs
from mci_assets.core.recording import Recording
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import split_by_participant
from mci_assets.evaluation.learner import Fitting
from mci_assets.evaluation.validation import fit_fold, summarise
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params, overlay
from mci_assets.task.base import ThemeResults
from mci_assets.tasks.face.declaration import TASK
from mci_assets.tasks.face.demo import interview, write_video
from mci_assets.tasks.face.demo_drawing import DrawnPerson

TINY = {"autoencoder": {"epochs": 1, "frames_per_video": 4}, "transformer": {"epochs": 1}}
COHORT = Cohort.of(range(4), [0, 1, 0, 1])
SPLITS = split_by_participant(COHORT, 2, seed=0)


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    folder, made = tmp_path_factory.mktemp("videos"), []
    for number in range(5):
        tag, random = f"P10{number}", np.random.default_rng(number)
        write_video(
            folder / f"{tag}.mp4", interview(DrawnPerson.invent(number), tag, "Test", [2.2, 1], 0.5, random)
        )
        made.append(Recording(task="face", participant=tag, file=folder / f"{tag}.mp4"))
    return made


@pytest.fixture(scope="module")
def task_for(recordings, tmp_path_factory):
    store = tmp_path_factory.mktemp("store")

    def make(rows=recordings[:4], preset="default", **face):
        return Params(preset=preset, face=overlay(TINY, face)).task("face", rows, Runner(store, workers=1))

    return make


def evaluate(task):
    inputs = learner_inputs(task.measure())
    model_set, latents = task.model_set(inputs, COHORT), task.fitted_inputs(inputs, [s.train for s in SPLITS])
    results = {
        name: summarise(
            [fit_fold(model, t, COHORT, s) for t, s in zip(latents, SPLITS, strict=True)], COHORT, "diagnosis"
        )
        for name, model in {**model_set.models, **model_set.exploratory}.items()
    }
    return ThemeResults(
        inputs=inputs, cohort=COHORT, class_names=("NC", "MCI"), model_set=model_set, results=results
    )


def test_segments_are_the_participants_turns_that_last_a_sequence(task_for):
    measures = task_for().measure()[0]
    assert measures.details["segments"] == [{"start_s": 1.8, "end_s": 4.0, "frames": 22}]
    assert set(measures.features) == set(TASK.meanings)
    assert (
        "never stays on screen for 3 s" in task_for(transformer={"sequence_frames": 30}).measure()[0].reason
    )


def test_a_persons_grade_overrules_the_automatic_one_without_decoding_again(task_for, recordings):
    task_for().measure()
    task = task_for([replace(recordings[0], columns={"quality": "ok"})])
    assert task.measure()[0].reason == "the video is graded ok: the quality column says so"
    assert task.runner.counts()["face/face_crops"] == (0, 1)


def test_a_dark_video_is_excluded_until_a_person_passes_it(task_for, tmp_path):
    frames = interview(DrawnPerson.invent(0), "P100", "Test", [2], 0.5, np.random.default_rng(0))
    write_video(tmp_path / "dark.mp4", (image // 4 for image in frames))
    dark = Recording(task="face", file=tmp_path / "dark.mp4", start_s=1.8)
    excluded, passed = task_for([dark, replace(dark, columns={"quality": "good"})]).measure()
    assert "the face is too dark" in excluded.reason
    assert passed.amount["segment_count"] == 1


def test_a_test_persons_video_and_label_change_nothing_for_the_others(task_for, recordings):
    split = SPLITS[0]

    def scores(rows, cohort):
        task = task_for(rows)
        inputs = learner_inputs(task.measure())
        (latents,) = task.fitted_inputs(inputs, [split.train])
        return fit_fold(task.model_set(inputs, cohort).models["transformer"], latents, cohort, split).scores

    before = scores(recordings[:4], COHORT)
    flipped = Cohort.of(range(4), np.where(np.isin(range(4), split.test), 1 - COHORT.labels, COHORT.labels))
    after = scores([recordings[4 if row == split.test[0] else row] for row in range(4)], COHORT)
    assert scores(recordings[:4], flipped) == before
    assert after[0] != before[0]
    assert after[1] == before[1]


def test_one_setting_gives_the_papers_four_tables_from_the_same_latents(task_for):
    evaluate(task_for())
    task = task_for(ablations=True)
    outcome = evaluate(task)
    tables_and_figures = {item.name: item for item in task.tables_and_figures(outcome)}
    assert task.runner.counts()["face/latent_features"] == (0, 8)
    assert list(tables_and_figures) == ["table_4", "table_6", "table_7", "table_8", "segments"]
    assert [row[0] for row in tables_and_figures["table_4"].rows] == ["none", "sequence", "segment", "both"]
    _, saved = tables_and_figures["table_7"].in_columns()
    assert saved[1][3] == outcome.results["overlap_0.2"].metrics["auc"]
    assert tables_and_figures["table_6"].rows[2] == ["25 frames", *[None] * 3]
    assert list(outcome.model_set.unfitted) == ["sequence_frames_25"]


def test_the_review_shows_faces_segments_grade_and_reconstructions(task_for, recordings):
    theme = task_for()
    task = replace(task_for(recordings[:1]), from_run=theme.settled(evaluate(theme)))
    _, view = task.review_view(in_full=True)
    shown = {gallery.title: len(gallery.pictures) for gallery in view.galleries}
    assert shown == {"Reconstructions": 8, "Contact sheet": 32, "Who is the participant?": 3}
    assert (1.8, 4.0) in view.lanes[0].spans
    assert view.fields[-1].empty == "very good (automatic)"


def test_an_exported_encoder_serves_new_videos_and_other_studies(task_for, recordings, tmp_path):
    task = task_for()
    inputs = learner_inputs(task.measure())
    (tmp_path / "model/encoder").mkdir(parents=True)
    task.export_encoder(inputs, tmp_path / "model/encoder")
    (latents,) = task.fitted_inputs(inputs, [np.arange(4)])
    model = task.model_set(inputs, COHORT).models["transformer"].fit(latents, COHORT, Fitting())
    copied = shutil.move(tmp_path / "model", tmp_path / "elsewhere")
    fresh = Params().task("face", recordings[:1], Runner(tmp_path / "scratch", workers=1))
    encoded = fresh.encode(learner_inputs(fresh.measure()), copied / "encoder")
    assert model.predict(encoded).scores[0] == pytest.approx(model.predict(latents).scores[0], abs=1e-4)

    borrower = task_for(autoencoder={"frozen": copied})
    (borrowed,) = borrower.fitted_inputs(inputs, [np.arange(2)])
    assert model.predict(borrowed).scores == pytest.approx(model.predict(latents).scores, abs=1e-4)
    assert "face/autoencoder" not in borrower.runner.counts()


@pytest.mark.slow
def test_the_paper_preset_trains_end_to_end(task_for):
    """With YuNet, since retina-face's weights cannot be had offline."""
    crops = {"detector": "yunet", "reader_folder": pytest.importorskip("easyocr_en_models").model_dir()}
    task = task_for(preset="paper", crops=crops, autoencoder={"frames_per_video": None, "batch_size": 16})
    outcome = evaluate(task)
    methods = " ".join([*task.recording_methods(0, task.measure()[0]), *task.model_methods(outcome)])
    assert all(word in methods for word in ("ResNet-50", "easyocr", "all frames", "2048"))
    assert len({score for fit in outcome.results["transformer"].fits for score in fit.scores}) == 4
