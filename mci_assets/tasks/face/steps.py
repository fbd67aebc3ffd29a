"""The face task's stored steps. Each imports its heavy libraries only when it has work to do."""

from collections.abc import Sequence
from pathlib import Path

from mci_assets.core.hardware import Hardware
from mci_assets.core.pages import FRAGMENT
from mci_assets.evaluation.learner import Fitting, History
from mci_assets.store.steps import Step
from mci_assets.tasks.face.measures.source import Extraction, Source
from mci_assets.tasks.face.settings import AutoencoderSettings, CropSettings, Grade
from mci_assets.tasks.face.tables_and_figures import segments_figure


def crop_faces(source: Source, settings: CropSettings, folder: Path) -> Extraction:
    from mci_assets.tasks.face.measures.extraction import extract_crops

    return extract_crops(source, settings, folder)


def train_autoencoder(
    videos: Sequence[Path], settings: AutoencoderSettings, seed: int, hardware: Hardware, folder: Path
) -> History:
    from mci_assets.tasks.face.models.latents import fit_autoencoder

    return fit_autoencoder(videos, settings, Fitting(seed, checkpoints=folder, hardware=hardware), folder)


def encode_video(video: Path, encoder: Path, hardware: Hardware, folder: Path) -> None:
    from mci_assets.tasks.face.models.latents import encode_crops

    encode_crops(video, encoder, hardware, folder)


def write_review(
    video: Path, found: Extraction, rated: Grade | None, shortest: int, encoder: Path | None, folder: Path
) -> None:
    from mci_assets.tasks.face.review import review_fragment

    (folder / FRAGMENT).write_text(review_fragment(video, found, rated, shortest, encoder), encoding="utf-8")


CROP = Step("face_crops", crop_faces)
TRAIN = Step("face_autoencoder", train_autoencoder, trains=True)
ENCODE = Step("face_latents", encode_video)
DRAW = Step("face_segments_figure", segments_figure, in_workers=False)
REVIEW = Step("face_review", write_review)
