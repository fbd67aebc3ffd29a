"""Drawn people, slides and name tags, as a video call shows them."""

from dataclasses import dataclass

import cv2
import numpy as np

from mci_assets.tasks.face.measures.picture import Image

WIDTH, HEIGHT = 320, 192
Colour = tuple[float, ...]

_FRACTION_BITS = 4


@dataclass(frozen=True)
class DrawnPerson:
    wall: Colour
    skin: Colour
    hair: Colour
    shirt: Colour
    half_width: float
    eye_offset: float

    @classmethod
    def invent(cls, seed: int) -> "DrawnPerson":
        random = np.random.default_rng([seed, 0])
        skin = random.uniform(0.7, 1.05) * np.array([155, 185, 230]) + random.uniform(-8, 8, 3)
        colours = random.uniform(90, 220, 3), skin, random.uniform(20, 80, 3), random.uniform(30, 200, 3)
        wall, skin_tone, hair, shirt = (tuple(colour.tolist()) for colour in colours)
        return cls(wall, skin_tone, hair, shirt, random.uniform(36, 41), random.uniform(15, 18))


def draw_person(person: DrawnPerson, mouth: float, brows: float, sway: float) -> Image:
    """Draw a head and shoulders. The mouth opens and the brows rise from 0 to 1; sway is in pixels."""
    image = cv2.rectangle(
        np.empty((HEIGHT, WIDTH, 3), np.uint8), (0, 0), (WIDTH, HEIGHT), person.wall, cv2.FILLED
    )

    def oval(x: float, y: float, across: float, down: float, colour: Colour) -> None:
        centre, axes = (WIDTH / 2 + sway + x, 88 + y), (across, down)
        fixed = [[round(value * 2**_FRACTION_BITS) for value in pair] for pair in (centre, axes)]
        cv2.ellipse(image, fixed[0], fixed[1], 0, 0, 360, colour, cv2.FILLED, cv2.LINE_AA, _FRACTION_BITS)

    def shade(share: float) -> Colour:
        return tuple(share * level for level in person.skin)

    oval(0, 110, 80, 48, person.shirt)
    oval(0, 50, 18, 24, shade(0.8))
    oval(0, -16, person.half_width + 5, 48, person.hair)
    oval(0, 2, person.half_width, 51, person.skin)
    for x in (-person.eye_offset, person.eye_offset):
        oval(x, -8, 10.5, 7, shade(0.85))
        oval(x, -8, 8, 4, (240, 240, 240))
        oval(x, -8, 3.8, 3.8, (40, 30, 25))
        oval(x, -18 - 6 * brows, 10, 2, person.hair)
        oval(x / 4, 14, 2.2, 1.5, shade(0.45))
    oval(0, 8, 3.5, 7, shade(0.88))
    oval(0, 29 + 2 * mouth, 15, 4 + 7 * mouth, (90, 90, 175))
    oval(0, 29 + 2 * mouth, 12, 0.6 + 6 * mouth, (30, 25, 60))
    return image


def draw_slide(title: str) -> Image:
    image = np.full((HEIGHT, WIDTH, 3), 245, np.uint8)
    for row, text in enumerate([title, "Synthetic interview"]):
        cv2.putText(
            image, text, (30, 85 + 35 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (90, 50, 20), 1, cv2.LINE_AA
        )
    return image


def add_tag(image: Image, text: str, corner: tuple[int, int] = (0, 1), size: float = 0.5) -> Image:
    """Write a name on a dark plate, in place. `corner` is 0 or 1 across, then 0 or 1 down."""
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
    left = 4 + corner[0] * (image.shape[1] - width - 20)
    top = 4 + corner[1] * (image.shape[0] - height - 20)
    image[top : top + height + 12, left : left + width + 12] //= 4
    origin = left + 6, top + height + 5
    return cv2.putText(image, text, origin, cv2.FONT_HERSHEY_SIMPLEX, size, (255, 255, 255), 1, cv2.LINE_AA)
