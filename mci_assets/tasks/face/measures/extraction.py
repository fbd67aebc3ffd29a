"""From a video file to the participant's face crops, and the measures of their quality."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from mci_assets.core.errors import Unusable
from mci_assets.tasks.face.measures.boxes import Box, Face
from mci_assets.tasks.face.measures.covering import SIGHTINGS_PER_CHECK, covered_sightings, hides_mouth
from mci_assets.tasks.face.measures.crop_measures import exposure_of, measure_movement, measure_quality
from mci_assets.tasks.face.measures.crops import CROP_PX, Crops, CropWriter
from mci_assets.tasks.face.measures.detectors import load_detector
from mci_assets.tasks.face.measures.identity import participant_rows
from mci_assets.tasks.face.measures.liveness import Liveness
from mci_assets.tasks.face.measures.ocr import load_ocr
from mci_assets.tasks.face.measures.picture import Image, Picture
from mci_assets.tasks.face.measures.sampling import sample_pictures
from mci_assets.tasks.face.measures.scan import Scan
from mci_assets.tasks.face.measures.segments import find_segments
from mci_assets.tasks.face.measures.source import Extraction, Source
from mci_assets.tasks.face.measures.tags import TagPlace, TagWatcher
from mci_assets.tasks.face.settings import CropSettings

DARK_PICTURE = 45
SIGHTINGS_PER_EXPOSURE = 10
CROPS_PER_BATCH = 20 * SIGHTINGS_PER_CHECK


def extract_crops(source: Source, settings: CropSettings, folder: Path) -> Extraction:
    """Write the participant's crops into a folder, where `Crops` reads them."""
    cv2.setNumThreads(1)  # On images this small, more threads only wait for one another.
    watcher = TagWatcher(source.name_tag, load_ocr(settings)) if source.name_tag else None
    scan = Scan(load_detector(settings), watcher, Box(*source.region or (0, 0, 1, 1)))
    liveness, exposures, faceless_greys = Liveness(), [], []

    def sightings() -> Iterator[tuple[Image, int, Face]]:
        for tick, picture in sample_pictures(source.file, source.start_s, source.end_s):
            if face := scan.see(picture, tick):
                liveness.see(picture, face.box, tick, len(scan.tracks))
                if len(scan.tracks[-1].rows) % SIGHTINGS_PER_EXPOSURE == 1:
                    exposure = exposure_of(picture, face.box)
                exposures.append(exposure)
                yield _crop(picture, face.box, scan.places), tick, face
            else:
                faceless_greys.append(cv2.mean(picture.thumbnail)[0])

    with closing(CropWriter(folder)) as writer:
        hidden = _write_and_check(sightings(), writer)
        if not scan.tracks and not scan.undecided_ticks:
            where = " in the region" if source.region else ""
            is_dark = faceless_greys and fmean(faceless_greys) < DARK_PICTURE
            cause = ": the picture is too dark" if is_dark else ""
            raise Unusable(f"no face was found{where}{cause}")
        frozen, covered = liveness.frozen(), covered_sightings(hidden, scan.sightings)
        own, evidence = participant_rows(scan, source, frozen)
        if not len(live := own[~frozen[own]]):
            raise Unusable("the face is a photo or a frozen picture")
        # A face that is mostly covered is left to its grade, which a person can overrule.
        rows = live[~covered[live]] if covered[live].mean() < 0.5 else live
        writer.keep(rows)
    crops = Crops(folder)
    return Extraction(
        evidence=evidence,
        segments=find_segments(crops.ticks),
        other_faces=scan.sightings - len(own),
        frozen_faces=len(own) - len(live),
        covered_faces=len(live) - len(rows),
        pictures_read=watcher.pictures_read if watcher else 0,
        quality=measure_quality(crops, np.take(exposures, rows).tolist(), covered[rows]),
        movement=measure_movement(crops),
    )


def _write_and_check(sightings: Iterator[tuple[Image, int, Face]], writer: CropWriter) -> list[bool]:
    """Write every crop, and tell for every few whether the mouth is hidden."""
    hidden = []
    # Decoding a frame empties the processor's caches, so this work is much faster in batches.
    while batch := list(islice(sightings, CROPS_PER_BATCH)):
        for crop, tick, face in batch:
            writer.add(crop, tick, *face)
        hidden += hides_mouth([crop for crop, _, _ in batch[::SIGHTINGS_PER_CHECK]]).tolist()
    return hidden


def _crop(picture: Picture, box: Box, places: list[TagPlace]) -> Image:
    """Cut out a face, painting over any name tag that reaches into it."""
    crop = picture.colour(box, (CROP_PX, CROP_PX))
    for place in places:
        if place.showing and place.strip.shared_area(box):
            left, top, right, bottom = place.strip.moved(-box.left, -box.top).scaled(
                CROP_PX / box.width, CROP_PX / box.height
            )
            corners = (int(left) - 1, int(top) - 1), (int(right) + 1, int(bottom) + 1)
            cv2.rectangle(crop, *corners, cv2.mean(crop), cv2.FILLED)
    return crop
