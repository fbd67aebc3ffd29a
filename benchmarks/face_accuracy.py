"""Whose frames are kept, and how well they are framed, in calls spliced from public clips."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import print_table
from mci_assets.tasks.face.measures.crops import Crops
from mci_assets.tasks.face.measures.extraction import extract_crops
from mci_assets.tasks.face.measures.source import Source
from mci_assets.tasks.face.settings import CropSettings
from samples import DATA
from samples.face_videos import TAG, calls, mean_iou, score


def detectors() -> dict[str, CropSettings]:
    return {"wheel": CropSettings(), "ONNX": CropSettings(detector_file=DATA / "models/yunet_s_640_640.onnx")}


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
