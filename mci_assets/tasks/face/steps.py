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


def find_stills(
    file: Path, start_s: float | None, end_s: float | None, settings: CropSettings
) -> list[Still]:
    from mci_assets.tasks.face.review import take_stills

    return take_stills(file, start_s, end_s, settings)


CROP = Step("face_crops", crop_faces)
TRAIN = Step("face_autoencoder", train_autoencoder, trains=True)
ENCODE = Step("face_latents", encode_video)
DRAW = Step("face_segments_figure", segments_figure, in_workers=False)
STILLS = Step("face_stills", find_stills, in_workers=False)
