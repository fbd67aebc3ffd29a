"""Synthetic interviews on video. In one theme people with MCI move less and take shorter turns."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import av
import numpy as np

from mci_assets.task.demo_people import Person, Row
from mci_assets.tasks.face.demo_drawing import HEIGHT, WIDTH, DrawnPerson, add_tag, draw_person, draw_slide
from mci_assets.tasks.face.measures.picture import Image

LANGUAGES = {"en"}
PARAMS: dict[str, Any] = {
    "face": {
        "folds": 4,
        "autoencoder": {"epochs": 3, "frames_per_video": 24, "batch_size": 16},
        "transformer": {"epochs": 10, "batch_size": 16},
    }
}

FRAME_RATE = 10
HAS_EFFECT = {"summertime": True, "cities": False}
INTERVIEWER = DrawnPerson.invent(1000)
QUESTION_S = 0.8


def write_recordings(data: Path, people: Sequence[Person]) -> list[Row]:
    rows = []
    for number, (theme, has_effect) in enumerate(HAS_EFFECT.items()):
        for person in people:
            random = np.random.default_rng([person.number, number, 1])
            affected = has_effect and person.has_mci
            liveliness = random.uniform(0.05, 0.3) if affected else random.uniform(0.7, 1)
            turns = random.integers(3, 5) if affected else random.integers(2, 4)
            turns_s = (12 / turns * random.uniform(0.85, 1.15, turns)).tolist()
            file = f"videos/{theme}/{person.id}.mp4"
            frames = interview(
                DrawnPerson.invent(person.number), person.id, theme.title(), turns_s, liveliness, random
            )
            write_video(data / file, frames)
            rows.append({"file": file, "participant": person.id, "task": "face", "theme": theme})
    return rows


def interview(
    person: DrawnPerson,
    tag: str,
    title: str,
    turns_s: Sequence[float],
    liveliness: float,
    random: np.random.Generator,
) -> Iterator[Image]:
    """Show a slide, and then whoever speaks: the interviewer and the participant in turn."""
    yield from [draw_slide(title)] * FRAME_RATE
    for turn_s in turns_s:
        yield from _turn(INTERVIEWER, "Interviewer", QUESTION_S, 0.7, random)
        yield from _turn(person, tag, turn_s, liveliness, random)


def write_video(file: Path, frames: Iterable[Image]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(file), "w") as media:
        # One thread, so that the bytes do not depend on the machine's cores.
        stream = media.add_stream("libx264", FRAME_RATE, {"preset": "ultrafast", "crf": "24", "threads": "1"})
        stream.codec_context.width, stream.codec_context.height = WIDTH, HEIGHT
        for image in frames:
            media.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
        media.mux(stream.encode())


def _turn(
    person: DrawnPerson, tag: str, length_s: float, liveliness: float, random: np.random.Generator
) -> Iterator[Image]:
    times_s = np.arange(round(length_s * FRAME_RATE))[:, None] / FRAME_RATE
    rates_hz = np.array([2.0, 0.7, 0.3]) * random.uniform(0.8, 1.2, 3)
    for mouth, brows, sway in liveliness * np.sin(2 * np.pi * (times_s * rates_hz + random.random(3))):
        yield add_tag(draw_person(person, 0.5 + mouth / 2, 0.5 + brows / 2, 6 * sway), tag)
