"""The face task's stored steps. Each imports its heavy libraries only when it has work to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mci_assets.core.hardware import Hardware
from mci_assets.evaluation.learner import Fitting, History
from mci_assets.store.steps import Step
from mci_assets.tasks.face.measures.source import Extraction, Source
from mci_assets.tasks.face.settings import AutoencoderSettings, CropSettings
from mci_assets.tasks.face.tables_and_figures import segments_figure

# The weights with their gradients and Adam's moments, and what the backward pass keeps of each frame.
TRAINING_MB = {"small": (16, 0.3), "resnet50": (800, 31)}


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


@dataclass(frozen=True)
class Still:
    """A whole picture as a JPEG in base 64, and the faces in it as shares of its size."""

    time_s: float
    jpeg: str
    faces: list[tuple[float, float, float, float]]


def review_stills(
    file: Path, start_s: float | None, end_s: float | None, settings: CropSettings
) -> list[Still]:
    from mci_assets.tasks.face.review import take_stills

    return take_stills(file, start_s, end_s, settings)


def _training_bytes(settings: AutoencoderSettings, **_: object) -> int:
    weights, per_frame = TRAINING_MB[settings.architecture]
    return round(1e6 * (weights + settings.batch_size * per_frame))


def _encoding_bytes(encoder: Path, **_: object) -> int:
    """A batch's maps take up to twice as much as the weights."""
    return 3 * encoder.stat().st_size


CROP = Step("face_crops", crop_faces)
TRAIN = Step("face_autoencoder", train_autoencoder, trains=True, model_bytes=_training_bytes)
ENCODE = Step("face_latents", encode_video, model_bytes=_encoding_bytes)
DRAW = Step("face_segments_figure", segments_figure, in_workers=False)
STILLS = Step("face_stills", review_stills, in_workers=False)
