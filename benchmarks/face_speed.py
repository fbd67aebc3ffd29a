"""The CPU time of video to crops beside decoding alone, and of video to latents beside the paper's recipe.

Run it with OMP_NUM_THREADS=1. An argument gives the calls' length in minutes.
"""

import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import torch

from benchmarks.face_accuracy import detectors
from benchmarks.timing import print_table, timed
from mci_assets.core.hardware import Hardware
from mci_assets.evaluation.learner import Fitting
from mci_assets.tasks.face.measures.crops import IMAGES, Crops
from mci_assets.tasks.face.measures.detectors import import_paper_tool
from mci_assets.tasks.face.measures.extraction import extract_crops
from mci_assets.tasks.face.measures.segments import RATE_HZ
from mci_assets.tasks.face.measures.source import Source
from mci_assets.tasks.face.models.autoencoders import build_encoder
from mci_assets.tasks.face.models.latents import encode_crops, fit_autoencoder
from mci_assets.tasks.face.models.stored import ENCODER
from mci_assets.tasks.face.settings import AutoencoderSettings
from samples import DATA
from samples.face_videos import (
    DECOY,
    TAG,
    WARM_MAN,
    WOMAN,
    Call,
    Tile,
    repeat_video,
    score,
    side_by_side,
    speaker_view,
)

CALL_S = 20
B_FRAMES, NO_B_FRAMES = {"preset": "veryfast"}, {"preset": "veryfast", "bf": "0"}
SHOTS = speaker_view(Tile(WOMAN, TAG), Tile(WARM_MAN, DECOY), 5, 15)
# Nothing was tuned on these two people together, nor on these calls.
GUEST, HOST = "grid/lbbc2a.mpg", "grid/id2_vcd_swwp2s.mpg"
TURNS = speaker_view(Tile(GUEST, TAG), Tile(HOST, "Host"), 3, 9, 2, 6)
CALLS = {
    "Unseen gallery, B-frames": Call(side_by_side(GUEST, HOST, CALL_S)[:1], GUEST, encoder=B_FRAMES),
    "Unseen short turns, no B-frames": Call(TURNS, GUEST, encoder=NO_B_FRAMES),
    "Unseen short turns, 360p, B-frames": Call(TURNS, GUEST, (640, 360), text_size=0.45, encoder=B_FRAMES),
    "B-frames": Call(SHOTS, WOMAN, encoder=B_FRAMES),
    "no B-frames": Call(SHOTS, WOMAN, encoder=NO_B_FRAMES),
}


def decode_only(video: Path) -> None:
    with av.open(str(video)) as media:
        media.streams.video[0].thread_count = 1
        for _ in media.decode(video=0):
            pass


def paper_recipe_s(video: Path, frames: int = 1) -> float:
    """Time easyocr, RetinaFace and ResNet-50 on one whole frame. The last two have random weights."""
    import easyocr_en_models

    reader = import_paper_tool("easyocr").Reader(
        ["en"], model_storage_directory=easyocr_en_models.model_dir(), download_enabled=False, verbose=False
    )
    retina = import_paper_tool("retinaface.RetinaFace")
    detector = import_paper_tool("retinaface.model.retinaface_pth_model").RetinaFace().eval()
    encoder = build_encoder("resnet50").eval()
    with av.open(str(video)) as media, torch.inference_mode():
        images = [frame.to_ndarray(format="bgr24") for frame in islice(media.decode(video=0), frames)]

        def recipe() -> None:
            for image in images:
                reader.readtext(image)
                retina.detect_faces(image, model=detector, allow_upscaling=False)
                encoder(torch.zeros(1, 3, 96, 96))

        return timed(recipe).cpu_s / frames


def compare(name: str, call: Call, short: Path, minutes: int, folder: Path) -> list[list[object]]:
    repeats = minutes * 60 // CALL_S
    video = repeat_video(short, repeats, folder / "long.mp4")
    rows, decoding_s = [], timed(lambda: decode_only(video)).cpu_s
    for detector, settings in detectors().items():
        extract_crops(Source(short, TAG, start_s=4, end_s=7), settings, folder)  # Loads the models.
        ours = timed(lambda settings=settings: extract_crops(Source(video, TAG), settings, folder))
        kept = score(replace(call, shots=[*call.shots] * repeats), Crops(folder)).kept_share
        read = ours.value.pictures_read / (minutes * 60 * RATE_HZ)
        rates = decoding_s / minutes, ours.cpu_s / minutes, ours.cpu_s / decoding_s
        rows.append([name, detector, *rates, 100 * read, 100 * kept])
    return rows


def main(minutes: int = 3) -> None:
    with TemporaryDirectory() as scratch:
        folder, rows = Path(scratch), []
        for name, call in CALLS.items():
            short = call.write(folder / "short.mp4", DATA)
            rows += compare(name, call, short, minutes, folder)
        columns = ["Decoding (s/min)", "Crops (s/min)", "Ratio", "Read (%)", "Kept (%)"]
        print_table(["Call, at 720p unless said", "Detector", *columns], rows)

        fit_autoencoder([folder], AutoencoderSettings(epochs=1), Fitting(), folder)
        latents_s = timed(lambda: encode_crops(folder, folder / ENCODER, Hardware("cpu"), folder)).cpu_s
        ours_s, paper_s = rows[-2][3] + latents_s / minutes, paper_recipe_s(short) * 60 * RATE_HZ
        count = len(Crops(folder))
        print_table(
            ["Video to latents (s/min)", "The paper's recipe", "Ratio", "Latents a second", "kB per crop"],
            [
                [
                    ours_s,
                    round(paper_s),
                    round(paper_s / ours_s),
                    round(count / latents_s),
                    (folder / IMAGES).stat().st_size / count / 1000,
                ]
            ],
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
