"""What `mci review` shows of a video: who was cropped, when and how well, and what the autoencoder keeps."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mci_assets.core.media import open_media
from mci_assets.core.review_view import CellField, Gallery, Lane, Listing, Picture, Spot, View
from mci_assets.tasks.face.measures.boxes import Box
from mci_assets.tasks.face.measures.crops import Crops, spread, to_jpeg
from mci_assets.tasks.face.measures.detectors import load_detector
from mci_assets.tasks.face.measures.picture import Image
from mci_assets.tasks.face.measures.quality import CRITERIA, GRADES, grade_of
from mci_assets.tasks.face.measures.sampling import sample_pictures
from mci_assets.tasks.face.measures.segments import RATE_HZ, segment_rows
from mci_assets.tasks.face.measures.source import Extraction
from mci_assets.tasks.face.settings import CropSettings
from mci_assets.tasks.face.steps import Still

STILLS = 3
STILL_PX = 640
# A person's head stays within so many of its own widths.
REGION_FACES = 4.0
SHEET_CROPS = 48
REBUILT_CROPS = 8
COMPARED_CROPS = 100
NAME_TAG = CellField("name_tag", "Name on screen", "the participant's id")
HOW_FOUND = {
    "name tag": "They were told by the name on screen.",
    "main face": "No name on screen was used to tell them.",
}

Shares = tuple[float, float, float, float]


def take_stills(
    file: Path, start_s: float | None, end_s: float | None, settings: CropSettings
) -> list[Still]:
    with open_media(file) as media:
        whole_s = (media.duration or 0) / 1e6
    first_s, last_s = start_s or 0.0, min(end_s or whole_s, whole_s)
    stills = []
    for at_s in dict.fromkeys(first_s + max(0, last_s - first_s) * (n + 0.5) / STILLS for n in range(STILLS)):
        if found := next(sample_pictures(file, at_s), None):
            image, _ = found[1].whole(STILL_PX)
            across, down = 1 / image.shape[1], 1 / image.shape[0]
            faces = [face.box.scaled(across, down) for face in load_detector(settings)(image)]
            stills.append(Still(found[0] / RATE_HZ, _encoded(image), [*map(_rounded, faces)]))
    return stills


def stills_view(stills: Sequence[Still], region: Shares | None) -> View:
    """This much can be shown even of a video that gave no crops."""
    pictures = [Picture(one.jpeg, time_s=one.time_s, spots=_spots(one.faces, region)) for one in stills]
    how = (
        "If the wrong person was taken, or nobody, click the participant's face. Where people take turns "
        "in the same place, type the participant's name as it is shown on screen."
    )
    return View(
        headline={"face_time_s": "Seconds on screen", "segment_count": "Turns on screen"},
        galleries=[Gallery("Who is the participant?", how, pictures)] if pictures else [],
        fields=[NAME_TAG, CellField("quality", "Grade", "automatic", GRADES)],
    )


def with_crops(view: View, video: Path, found: Extraction, shortest: int) -> View:
    crops = Crops(video)
    # Every segment gets a place on the sheet, since a wrong face would come as a segment of its own.
    middles = [rows[len(rows) // 2] for rows in segment_rows(crops.ticks, shortest)]
    shown = sorted({*middles, *spread(len(crops), SHEET_CROPS).tolist()})
    sheet = [
        Picture(_encoded(image), time_s=float(crops.ticks[row] / RATE_HZ))
        for row, image in zip(shown, crops.images(shown), strict=True)
    ]
    about = f"Every face here should be the participant's. {HOW_FOUND[found.evidence]}"
    galleries = [Gallery("Contact sheet", about, sheet), *view.galleries]
    has_choice = any(len(picture.spots) > 1 for gallery in view.galleries for picture in gallery.pictures)
    values = [(criterion, found.quality[criterion.measure]) for criterion in CRITERIA]
    grading = [
        (c.measure, f"{value:.1f}", c.grade(value), f"{c.floors[1]:g}", c.fault) for c, value in values
    ]
    return replace(
        view,
        lanes=[
            Lane("Face used", "own", [(s.start_s, s.end_s) for s in found.segments if s.frames >= shortest]),
            Lane("Too brief", "other", [(s.start_s, s.end_s) for s in found.segments if s.frames < shortest]),
        ],
        galleries=galleries[::-1] if has_choice else galleries,
        listings=[
            Listing("How it was graded", ["Measure", "Value", "Grade", "Good from", "If low"], grading)
        ],
        fields=[NAME_TAG, CellField("quality", "Grade", f"{grade_of(found.quality)} (automatic)", GRADES)],
    )


def reconstructions(video: Path, encoder: Path) -> Gallery:
    """Choose crops from most typical to least, each beside its rebuilt copy."""
    from mci_assets.tasks.face.models.latents import reconstruct

    crops = Crops(video)
    images = crops.images(spread(len(crops), COMPARED_CROPS))
    latents, rebuilt = reconstruct(images, encoder)
    cosines = _cosines(latents, latents[_cosines(latents, latents.mean(axis=0)).argmax()])
    ranks = spread(len(images), REBUILT_CROPS)
    pairs = images if rebuilt is None else np.concatenate([images, rebuilt], axis=2)
    rows = np.argsort(-cosines, kind="stable")[ranks]
    about = (
        "Crops from the most typical to the least, as the final model's autoencoder rebuilds them (the "
        "paper's figures 2 and 3). The number is the cosine similarity of a latent vector to the first one."
    )
    return Gallery("Reconstructions", about, [Picture(_encoded(pairs[r]), f"{cosines[r]:.3f}") for r in rows])


def _spots(faces: Sequence[Shares], region: Shares | None) -> list[Spot]:
    boxes = [Box(*face) for face in faces]
    return [
        Spot(
            _rounded(box),
            {"region": " ".join(map(str, _region_of(box, [other for other in boxes if other is not box])))},
            chosen=bool(region and Box(*region).holds(*box.centre)),
        )
        for box in boxes
    ]


def _region_of(face: Box, others: Sequence[Box]) -> Shares:
    """Leave a person room to move, but only half of the way to anyone else."""
    left, top, right, bottom = face.grown(REGION_FACES)
    x, y = face.centre
    for other_x, other_y in (other.centre for other in others):
        half_x, half_y = (x + other_x) / 2, (y + other_y) / 2
        if abs(other_x - x) >= abs(other_y - y):
            left, right = (left, min(right, half_x)) if other_x > x else (max(left, half_x), right)
        else:
            top, bottom = (top, min(bottom, half_y)) if other_y > y else (max(top, half_y), bottom)
    return _rounded(Box(left, top, right, bottom))


def _rounded(box: Box) -> Shares:
    left, top, right, bottom = (round(min(1.0, max(0.0, float(share))), 3) for share in box)
    return left, top, right, bottom


def _encoded(image: Image) -> str:
    return base64.b64encode(to_jpeg(image)).decode()


def _cosines(latents: Image, reference: Image) -> Image:
    cosines: Image = latents @ reference / (np.linalg.norm(latents, axis=1) * np.linalg.norm(reference))
    return cosines
