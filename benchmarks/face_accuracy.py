"""Whose frames are kept, and how well they are framed, in calls spliced from public clips."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.face_videos import TAG, calls, score
from benchmarks.timing import DATA, print_table
from mci_assets.tasks.face.measures.boxes import Box
from mci_assets.tasks.face.measures.crops import Crops
from mci_assets.tasks.face.measures.detectors import load_detector
from mci_assets.tasks.face.measures.extraction import extract_crops
from mci_assets.tasks.face.measures.sampling import sample_pictures
from mci_assets.tasks.face.measures.source import Source
from mci_assets.tasks.face.settings import CropSettings


def detectors() -> dict[str, CropSettings]:
    return {"wheel": CropSettings(), "ONNX": CropSettings(detector_file=DATA / "models/yunet_s_640_640.onnx")}


def mean_iou(video: Path, crops: Crops, settings: CropSettings, every: int = 3) -> float:
    """Compare every few boxes with the same detector's on the whole picture, at 640 pixels."""
    detector = load_detector(settings)
    boxes = dict(zip(crops.ticks.tolist(), crops.boxes.tolist(), strict=True))
    overlaps = []
    for tick, picture in sample_pictures(video):
        if tick in boxes and tick % every == 0:
            image, scale = picture.whole(640)
            overlaps.append(
                max((f.box.scaled(scale, scale).iou(Box(*boxes[tick])) for f in detector(image)), default=0)
            )
    return float(np.mean(overlaps))


def main() -> None:
    rows = []
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, call in calls(unit_s=1).items():
            video = call.write(folder / "call.mp4", DATA)
            for detector, settings in detectors().items():
                extract_crops(Source(video, TAG), settings, folder)
                found, overlap = score(call, Crops(folder)), mean_iou(video, Crops(folder), settings)
                rows.append(
                    [
                        name,
                        detector,
                        100 * found.kept_share,
                        found.foreign_frames,
                        found.worst_bound_s,
                        overlap,
                    ]
                )
    print_table(["Call", "Detector", "Kept (%)", "Others' frames", "Worst bound (s)", "Mean IoU"], rows)


if __name__ == "__main__":
    main()
