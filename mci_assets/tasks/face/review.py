"""One video's review: who was cropped, when and how well, and what the autoencoder keeps."""

from pathlib import Path

import numpy as np

from mci_assets.core.pages import render
from mci_assets.tasks.face.measures.crops import Crops, to_jpeg
from mci_assets.tasks.face.measures.picture import Image
from mci_assets.tasks.face.measures.quality import CRITERIA, grade_of
from mci_assets.tasks.face.measures.segments import RATE_HZ, segment_rows
from mci_assets.tasks.face.measures.source import Extraction
from mci_assets.tasks.face.settings import Grade

TEMPLATES = Path(__file__).with_name("templates")
SHEET_CROPS = 48
REBUILT_CROPS = 8
COMPARED_CROPS = 100


def review_fragment(
    video: Path, found: Extraction, rated: Grade | None, shortest: int, encoder: Path | None
) -> str:
    crops = Crops(video)
    # Every segment gets a place on the sheet, since a wrong face would come as a segment of its own.
    middles = [rows[len(rows) // 2] for rows in segment_rows(crops.ticks, shortest)]
    shown = sorted({*middles, *crops.spread(SHEET_CROPS).tolist()})
    return render(
        TEMPLATES / "review.html",
        found=found,
        shortest=shortest,
        rated=rated,
        grade=grade_of(found.quality),
        criteria=CRITERIA,
        sheet=[
            (_clock(crops.ticks[row]), to_jpeg(image))
            for row, image in zip(shown, crops.images(shown), strict=True)
        ],
        rebuilt=_rebuilt(crops, encoder) if encoder else [],
    )


def _rebuilt(crops: Crops, encoder: Path) -> list[tuple[float, bytes, bytes | None]]:
    """Choose crops from most typical to least, each with its likeness to the first and its rebuilt copy."""
    from mci_assets.tasks.face.models.latents import reconstruct

    images = crops.images(crops.spread(COMPARED_CROPS))
    latents, rebuilt = reconstruct(images, encoder)
    cosines = _cosines(latents, latents[_cosines(latents, latents.mean(axis=0)).argmax()])
    ranks = np.linspace(0, len(images) - 1, min(REBUILT_CROPS, len(images))).round().astype(int)
    return [
        (float(cosines[row]), to_jpeg(images[row]), None if rebuilt is None else to_jpeg(rebuilt[row]))
        for row in np.argsort(-cosines, kind="stable")[ranks]
    ]


def _cosines(latents: Image, reference: Image) -> Image:
    cosines: Image = latents @ reference / (np.linalg.norm(latents, axis=1) * np.linalg.norm(reference))
    return cosines


def _clock(tick: int) -> str:
    minutes, seconds = divmod(tick / RATE_HZ, 60)
    return f"{minutes:.0f}:{seconds:04.1f}"
