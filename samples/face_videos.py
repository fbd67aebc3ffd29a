"""Video calls spliced from public clips, in which it is known who is where at every moment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import av
import cv2
import numpy as np

from mci_assets.tasks.face.demo_drawing import add_tag
from mci_assets.tasks.face.measures.boxes import Box
from mci_assets.tasks.face.measures.crops import Crops
from mci_assets.tasks.face.measures.detectors import load_detector
from mci_assets.tasks.face.measures.picture import Image
from mci_assets.tasks.face.measures.sampling import sample_pictures
from mci_assets.tasks.face.measures.segments import RATE_HZ, find_segments
from mci_assets.tasks.face.settings import CropSettings

TAG = "C1008"
DECOY = "C1003"
WHOLE, LEFT, RIGHT = Box(0, 0, 1, 1), Box(0, 0, 0.5, 1), Box(0.5, 0, 1, 1)
INSET = Box(0.76, 0.02, 0.99, 0.25)
MAN, OTHER_MAN, WOMAN, OLDER_WOMAN = (f"grid/{name}.mpg" for name in ("bbaf2n", "pwij3p", "brbk7n", "lwbsza"))
WARM_MAN, WARM_WOMAN = "grid/lbax4n.mpg", "grid/lrwp9a.mpg"
TURNING_WOMAN, SMILING_MAN = (f"intel/head-pose-face-detection-{name}.gif" for name in ("female", "male"))


@dataclass(frozen=True)
class Tile:
    clip: str | None
    """None is a camera that is off."""
    tag: str | None = None
    area: Box = WHOLE
    corner: tuple[int, int] = (0, 1)
    letterboxed: bool = False


@dataclass(frozen=True)
class Shot:
    """With no tiles, a slide."""

    length_s: float
    tiles: Sequence[Tile] = ()
    rate_hz: float = 30


@dataclass(frozen=True)
class Call:
    shots: Sequence[Shot]
    participant: str = MAN
    size: tuple[int, int] = (1280, 720)
    quarter_turns: int = 0
    text_size: float = 0.6
    encoder: dict[str, str] = field(default_factory=lambda: {"preset": "veryfast"})

    def turns(self) -> list[tuple[float, float, Box]]:
        """Give the start, end and area of each shot of the participant."""
        starts = np.cumsum([0, *(shot.length_s for shot in self.shots)]).tolist()
        return [
            (start, start + shot.length_s, tile.area.scaled(*self.size))
            for start, shot in zip(starts, self.shots, strict=False)
            for tile in shot.tiles
            if tile.clip == self.participant
        ]

    def write(self, file: Path, data: Path, spoil: Callable[[Image], Image] = lambda image: image) -> Path:
        with av.open(str(file), "w") as media:
            stream = media.add_stream("libx264", 30, self.encoder | {"threads": "1"})
            stream.width, stream.height = self.size[:: -1 if self.quarter_turns % 2 else 1]
            stream.codec_context.time_base = Fraction(1, 30000)
            if self.quarter_turns:
                stream.set_display_rotation(90 * self.quarter_turns)
            start_s = 0.0
            for shot in self.shots:
                for time_s in start_s + np.arange(round(shot.length_s * shot.rate_hz)) / shot.rate_hz:
                    image = np.rot90(spoil(self._draw(shot, time_s, data)), -self.quarter_turns)
                    planes = cv2.cvtColor(np.ascontiguousarray(image), cv2.COLOR_BGR2YUV_I420)
                    frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
                    frame.pts = round(time_s * 30000)
                    media.mux(stream.encode(frame))
                start_s += shot.length_s
            media.mux(stream.encode())
        return file

    def _draw(self, shot: Shot, time_s: float, data: Path) -> Image:
        image = np.full((*self.size[::-1], 3), 0 if shot.tiles else 235, np.uint8)
        if not shot.tiles:
            cv2.putText(image, f"Summertime: {TAG}", (60, 120), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (60, 30, 0), 2)
        for tile in shot.tiles:
            left, top, right, bottom = (round(edge) for edge in tile.area.scaled(*self.size))
            part = image[top:bottom, left:right]
            if tile.clip:
                frames, rate_hz = _clip(
                    data / "video" / tile.clip, right - left, bottom - top, tile.letterboxed
                )
                there_and_back = [*frames, *frames[-2:0:-1]]
                part[:] = there_and_back[int(time_s * rate_hz) % len(there_and_back)]
            if tile.tag:
                part[:] = add_tag(part.copy(), tile.tag, tile.corner, self.text_size)
        return image


@lru_cache(maxsize=4)
def _clip(file: Path, width: int, height: int, letterboxed: bool) -> tuple[list[Image], float]:
    with av.open(str(file)) as media:
        stream = media.streams.video[0]
        scale = (min if letterboxed else max)(width / stream.width, height / stream.height)
        shift = (width - scale * stream.width) / 2, (height - scale * stream.height) / 2
        matrix = np.array([[scale, 0, shift[0]], [0, scale, shift[1]]])
        images = (frame.to_ndarray(format="bgr24") for frame in media.decode(stream))
        return [cv2.warpAffine(image, matrix, (width, height)) for image in images], float(
            stream.average_rate
        )


def repeat_video(short: Path, times: int, file: Path) -> Path:
    """Join copies of a video without encoding it again."""
    with av.open(str(short)) as template, av.open(str(file), "w") as media:
        stream = media.add_stream_from_template(template.streams.video[0])
        length = template.streams.video[0].duration
        for number in range(times):
            with av.open(str(short)) as copy:
                for packet in (packet for packet in copy.demux(video=0) if packet.size):
                    packet.pts, packet.dts = packet.pts + number * length, packet.dts + number * length
                    packet.stream = stream
                    media.mux(packet)
    return file


@dataclass(frozen=True)
class Score:
    kept_share: float
    foreign_frames: int
    worst_bound_s: float


def score(call: Call, crops: Crops) -> Score:
    """Compare crops with what is known of a call."""
    turns = call.turns()
    truth = {
        t: area for start, end, area in turns for t in range(round(start * RATE_HZ), round(end * RATE_HZ))
    }
    own = sum(
        tick in truth and truth[tick].holds(*Box(*box).centre)
        for tick, box in zip(crops.ticks.tolist(), crops.boxes.tolist(), strict=True)
    )
    found, wanted = find_segments(crops.ticks), find_segments(np.array(sorted(truth)))
    errors = [
        max(abs(a.start_s - b.start_s), abs(a.end_s - b.end_s)) for a, b in zip(found, wanted, strict=False)
    ]
    return Score(own / len(truth), len(crops) - own, max(errors) if len(found) == len(wanted) else np.inf)


def speaker_view(
    participant: Tile, interviewer: Tile, *lengths_s: float, rates_hz: Sequence[float] = (30,)
) -> list[Shot]:
    """Show the interviewer and the participant in turn."""
    return [
        Shot(length_s, [participant if number % 2 else interviewer], rates_hz[number % len(rates_hz)])
        for number, length_s in enumerate(lengths_s)
    ]


def side_by_side(participant: str, other: str, length_s: float, **options: object) -> list[Shot]:
    """Show two people, who then change sides."""
    return [
        Shot(length_s, [Tile(participant, TAG, own, **options), Tile(other, DECOY, others, **options)])
        for own, others in ((LEFT, RIGHT), (RIGHT, LEFT))
    ]


def calls(unit_s: float) -> dict[str, Call]:
    """Make one call of each kind, about ten units long."""
    turns = [unit_s * count for count in (1, 3, 2, 4)]
    man, decoy = Tile(MAN, TAG), Tile(OTHER_MAN, DECOY)
    return {
        "speaker view, slide, decoy": Call([Shot(unit_s), *speaker_view(man, decoy, *turns)]),
        "tags in other corners": Call(
            speaker_view(Tile(WARM_WOMAN, f"Ann ({TAG})", corner=(1, 0)), Tile(WARM_MAN, "Host"), *turns),
            WARM_WOMAN,
        ),
        "side by side, changing order": Call(side_by_side(OLDER_WOMAN, WOMAN, 5 * unit_s), OLDER_WOMAN),
        "side by side, letterboxed": Call(
            side_by_side(WOMAN, MAN, 5 * unit_s, corner=(1, 1), letterboxed=True), WOMAN
        ),
        "participant in an inset": Call(
            [
                Shot(5 * unit_s, [Tile(OTHER_MAN, DECOY, corner=(1, 1)), Tile(MAN, TAG, INSET)]),
                Shot(5 * unit_s, [Tile(MAN, TAG, corner=(1, 1)), Tile(OTHER_MAN, DECOY, INSET)]),
            ]
        ),
        "30 to 5 frames a second": Call(speaker_view(man, decoy, *turns, rates_hz=(30, 5, 12, 25))),
        "rotated phone": Call(speaker_view(man, decoy, *turns), size=(720, 1280), quarter_turns=3),
        "turning head": Call(
            speaker_view(Tile(TURNING_WOMAN, TAG), Tile(SMILING_MAN, DECOY), *turns), TURNING_WOMAN
        ),
    }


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
