"""The face task: crops of each video, an autoencoder and latents for each fold, and the transformer."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Ints
from mci_assets.core.errors import InputError
from mci_assets.core.recording import Recording
from mci_assets.core.review_view import Settled, View
from mci_assets.evaluation.cohort import Cohort
from mci_assets.store.steps import OUTPUT, Exclusion, Stored
from mci_assets.task.base import ENCODER_FOLDER, Measures, ModelSet, Task, ThemeResults
from mci_assets.task.tables_and_figures import TableOrFigure
from mci_assets.tasks.face import steps
from mci_assets.tasks.face.measures.quality import faults, grade_of, is_below
from mci_assets.tasks.face.measures.segments import RATE_HZ
from mci_assets.tasks.face.measures.source import Extraction, Source
from mci_assets.tasks.face.methods import network_methods, video_methods
from mci_assets.tasks.face.models.ablations import ABLATIONS, PRIMARY
from mci_assets.tasks.face.models.learner import TransformerLearner
from mci_assets.tasks.face.models.stored import ENCODER, LATENTS_COLUMN
from mci_assets.tasks.face.settings import FaceSettings, Grade
from mci_assets.tasks.face.tables_and_figures import ablation_tables

CROPS_COLUMN = "crops"
SEGMENTS_COLUMN = "segment_frames"


class FaceTask(Task[FaceSettings]):
    disposable_steps = (steps.ENCODE.name,)

    def face_crops(self) -> list[Stored[Extraction] | Exclusion]:
        calls = (
            steps.CROP(_source(recording, recording.file), self.settings.crops, folder=OUTPUT)
            if recording.file
            else Exclusion("the face task needs a video")
            for recording in self.recordings
        )
        return self.runner.map("face/face_crops", calls)

    def measure(self) -> list[Measures | Exclusion]:
        return [
            _measures(crops, recording.columns.get("quality"), self.settings)
            if isinstance(crops, Stored)
            else crops
            for recording, crops in zip(self.recordings, self.face_crops(), strict=True)
        ]

    def autoencoder(self, inputs: pd.DataFrame, trainings: Sequence[Ints]) -> list[Path]:
        """Give the encoder's file for each set of training rows."""
        settings = self.settings.autoencoder
        if settings.frozen:
            return [_encoder_in(settings.frozen / ENCODER_FOLDER)] * len(trainings)
        calls = (
            steps.TRAIN(
                inputs[CROPS_COLUMN].take(rows).tolist(),
                settings,
                self.seed,
                self.hardware,
                folder=OUTPUT,
            )
            for rows in trainings
        )
        return [fitted.folder / ENCODER for fitted in self.runner.require("face/autoencoder", calls)]

    def latent_features(self, inputs: pd.DataFrame, trainings: Sequence[Ints]) -> list[pd.DataFrame]:
        return self._with_latents(inputs, self.autoencoder(inputs, trainings))

    def fitted_inputs(self, inputs: pd.DataFrame, trainings: Sequence[Ints]) -> list[pd.DataFrame]:
        return self.latent_features(inputs, trainings)

    def export_encoder(self, inputs: pd.DataFrame, folder: Path) -> None:
        """Leave the decoder behind: it could draw the participants' faces."""
        shutil.copyfile(self._final_encoder(inputs), folder / ENCODER)

    def encode(self, inputs: pd.DataFrame, folder: Path) -> pd.DataFrame:
        return self._with_latents(inputs, [_encoder_in(folder)])[0]

    def model_set(self, inputs: pd.DataFrame, cohort: Cohort) -> ModelSet:
        base = self.settings.transformer
        ablations = ABLATIONS if self.settings.ablations else ()
        variants = dict(v for a in ablations for v in a.variants(base).values() if v[0] != PRIMARY)
        unfitted = {
            name: f"a video has no segment of {settings.sequence_frames} frames"
            for name, settings in variants.items()
            if any(max(frames) < settings.sequence_frames for frames in inputs.get(SEGMENTS_COLUMN, []))
        }
        return ModelSet(
            primary=PRIMARY,
            models={PRIMARY: TransformerLearner(settings=base)},
            exploratory={n: TransformerLearner(settings=s) for n, s in variants.items() if n not in unfitted},
            unfitted=unfitted,
        )

    def tables_and_figures(self, theme_results: ThemeResults) -> list[TableOrFigure]:
        settings = self.settings
        drawing = steps.DRAW(
            theme_results.inputs[SEGMENTS_COLUMN].tolist(),
            theme_results.cohort.labels.tolist(),
            theme_results.class_names,
            settings.transformer.sequence_frames,
        )
        tables = ablation_tables(settings.transformer, theme_results.results) if settings.ablations else []
        return [*tables, self.runner.require(self.reports_asset, [drawing])[0].value]

    def review_view(self, in_full: bool) -> tuple[Measures | Exclusion, View]:
        from mci_assets.tasks.face import review

        (recording,), (crops,) = self.recordings, self.face_crops()
        assert recording.file
        call = steps.STILLS(recording.file, recording.start_s, recording.end_s, self.settings.crops)
        (stills,) = self.runner.map(self.reports_asset, [call])
        view = review.stills_view(
            stills.value if isinstance(stills, Stored) else [], recording.columns.get("region")
        )
        if isinstance(crops, Stored):
            view = review.with_crops(
                view, crops.folder, crops.value, self.settings.transformer.sequence_frames
            )
            if (
                ENCODER in self.from_run
                and (encoder := self.runner.store / str(self.from_run[ENCODER])).is_file()
            ):
                # They are not stored, since the encoder has learnt from other people.
                rebuilt = [review.reconstructions(crops.folder, encoder)] if in_full else []
                view = replace(
                    view,
                    galleries=[*rebuilt, *view.galleries],
                    extras="Show the autoencoder's reconstructions",
                )
        return self.measure()[0], view

    def settled(self, theme_results: ThemeResults | None) -> Settled:
        if theme_results is None:
            return {}
        encoder, store = self._final_encoder(theme_results.inputs), self.runner.store
        return {ENCODER: str(encoder.relative_to(store) if encoder.is_relative_to(store) else encoder)}

    def fetch_models(self) -> None:
        from mci_assets.tasks.face.measures.detectors import load_detector
        from mci_assets.tasks.face.measures.ocr import load_ocr

        load_detector(self.settings.crops)
        load_ocr(self.settings.crops)

    def recording_methods(self, row: int, measures: Measures) -> Iterator[str]:
        return video_methods(self.recordings[row], measures, self.settings)

    def model_methods(self, theme_results: ThemeResults) -> Iterator[str]:
        return network_methods(theme_results.model_set, self.settings)

    def _final_encoder(self, inputs: pd.DataFrame) -> Path:
        return self.autoencoder(inputs, [np.arange(len(inputs))])[0]

    def _with_latents(self, inputs: pd.DataFrame, encoders: Sequence[Path]) -> list[pd.DataFrame]:
        calls = (
            steps.ENCODE(video, encoder, self.hardware, folder=OUTPUT)
            for encoder in encoders
            for video in inputs[CROPS_COLUMN]
        )
        folders = (latents.folder for latents in self.runner.require("face/latent_features", calls))
        return [
            inputs.assign(**{LATENTS_COLUMN: np.array(list(islice(folders, len(inputs))), object)})
            for _ in encoders
        ]


def _source(recording: Recording, file: Path) -> Source:
    named, region = recording.columns.get("name_tag"), recording.columns.get("region")
    tag = named or recording.participant or None
    return Source(file, tag, bool(named), region, recording.start_s, recording.end_s)


def _encoder_in(folder: Path) -> Path:
    if not (folder / ENCODER).is_file():
        raise InputError(f"{folder.parent} is not a whole face model: it has no {folder.name}/{ENCODER}.")
    return folder / ENCODER


def _measures(crops: Stored[Extraction], rated: Grade | None, settings: FaceSettings) -> Measures | Exclusion:
    found, shortest = crops.value, settings.transformer.sequence_frames
    grade = rated or grade_of(found.quality)
    if is_below(grade, settings.lowest_grade):
        weak = " and ".join(faults(found.quality, settings.lowest_grade))
        cause = "the quality column says so" if rated else f"the face is {weak}"
        return Exclusion(f"the video is graded {grade}: {cause}")
    segments = [segment for segment in found.segments if segment.frames >= shortest]
    if not segments:
        return Exclusion(f"the participant's face never stays on screen for {shortest / RATE_HZ:g} s")
    amount = {
        "segment_count": len(segments),
        "face_time_s": sum(segment.frames for segment in segments) / RATE_HZ,
        "mean_segment_s": fmean(segment.frames for segment in segments) / RATE_HZ,
    }
    notes = []
    if found.evidence == "main face" and found.other_faces:
        notes.append(f"{found.other_faces / RATE_HZ:g} s that may show someone else were left out")
    for frames, what in (
        (found.frozen_faces, "a photo or frozen picture"),
        (found.covered_faces, "a covered face"),
    ):
        if frames:
            notes.append(f"{frames / RATE_HZ:g} s of {what} were left out")
    return Measures(
        features={**amount, **found.movement, **found.quality},
        model_inputs={CROPS_COLUMN: crops.folder, SEGMENTS_COLUMN: [segment.frames for segment in segments]},
        conditions={
            name: found.quality[name]
            for name in ("brightness_percent", "sharpness_percent", "face_height_px")
        },
        amount=amount,
        notes=notes,
        warnings=notes,
        details={"segments": [asdict(s) for s in segments], "grade": grade, "identified_by": found.evidence},
    )
