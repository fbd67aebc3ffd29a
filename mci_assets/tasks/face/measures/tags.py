"""Finding a name tag, and watching its place so that each way it looks is read only a few times."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from mci_assets.tasks.face.measures.boxes import Box
from mci_assets.tasks.face.measures.ocr import OcrEngine
from mci_assets.tasks.face.measures.picture import Image, Picture

# A clock or a date is one token, so that 12:30 never passes for the participant 12.
TOKEN = re.compile(r"\d+(?:[:/.-]\d+)+|[^\W_]+")
LOOK_ALIKES = str.maketrans("oil", "011", "/.-")

# The participant 1 is not "Interviewer 1".
SHORTEST_TAG_AMONG_WORDS = 3

VOTES_TO_WIN = 2
TICKS_BETWEEN_VOTES = 4
MOST_LINES = 16
MOST_PLACES = 12
MOST_IMAGES = 64
STRIP_HEIGHT_PX = 36
WIDEST_STROKE = np.ones((7, 7), np.uint8)
# Compression moves a pixel of ink by up to 0.3. Another digit mostly moves one by over 0.4, but in small,
# blurred text by only 0.2: so where the person may have changed, only a very near look passes unread.
SAME_INK = 0.35
SAME_INK_AFTER_CUT = 0.14
SIMILAR_INK = 0.5


def edits_from_tag(text: str, tag: str) -> int:
    """Count the edits between a tag and the nearest run of whole tokens in a text."""
    wanted, tokens = "".join(_tokens(tag)), _tokens(text)
    if len(wanted) < SHORTEST_TAG_AMONG_WORDS:
        tokens = ["".join(tokens)]
    runs = ("".join(tokens[start:stop]) for stop in range(len(tokens) + 1) for start in range(stop))
    return min((Levenshtein.distance(run, wanted) for run in runs), default=len(wanted) + 2)


def _tokens(text: str) -> list[str]:
    tokens = TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())
    return [token.translate(LOOK_ALIKES) for token in tokens]


@dataclass(eq=False)
class TagImage:
    """One way that a place has looked, and whether each reading of it gave the tag."""

    ink: Image
    votes: list[bool]
    read_at: int

    @property
    def is_tag(self) -> bool:
        return 2 * sum(self.votes) > len(self.votes)

    @property
    def settled(self) -> bool:
        return max(self.votes.count(True), self.votes.count(False)) >= VOTES_TO_WIN


@dataclass(eq=False)
class TagPlace:
    """Where the tag, or a text one edit from it, was seen."""

    line: Box
    has_twin: bool
    images: list[TagImage] = field(default_factory=list)
    showing: TagImage | None = None
    bystanders: list[Box] = field(default_factory=list)
    """Other people's faces, last seen beside this tag and its owner."""

    @cached_property
    def strip(self) -> Box:
        """The line with room for one more character at each end, since P12 is not P123."""
        return Box.around(*self.line.centre, self.line.width + self.line.height, self.line.height)

    @property
    def shows_tag(self) -> bool:
        return self.showing is not None and self.showing.is_tag


class TagWatcher:
    """Keeps `places` up to date, within an allowance of readings that grows with the video."""

    def __init__(self, tag: str, ocr: OcrEngine) -> None:
        self.places: list[TagPlace] = []
        self.pictures_read = 0
        self._tag = tag
        self._ocr = ocr
        self._pictures = 0
        self._searches = 0
        self._last_read: int | None = None

    def watch(self, picture: Picture, tick: int) -> None:
        self._pictures += 1
        self._match_images(picture, tick, SAME_INK)

    def recheck(self, picture: Picture, tick: int) -> None:
        """Be stricter with the picture just watched, since it may show someone else."""
        self._match_images(picture, tick, SAME_INK_AFTER_CUT)

    @property
    def can_search(self) -> bool:
        return self._searches < 8 + self._pictures / 200

    def search(self, picture: Picture, tick: int) -> None:
        """Read every line of the picture, and start to watch those that may be the tag."""
        self._searches += 1
        self._count_reading(tick)
        image, scale = picture.whole(min(max(max(picture.box) / 2, 480), 960))
        lines = [line.scaled(scale, scale) for line in self._ocr.find_lines(image)]
        lines = [line for line in lines if 0 < 0.5 * line.height < line.width < 30 * line.height]
        for line in sorted(lines, key=lambda line: line.area)[:MOST_LINES]:
            if any(place.showing and place.line.iou(line) > 0.5 for place in self.places):
                continue
            place = TagPlace(line, any(_are_twins(line, other, picture.box.width) for other in lines))
            if (edits := self._read(picture, place.strip, tick)) <= 1:
                self._add_image(place, _ink(picture, place.strip), edits, tick)
                self.places.append(place)
        if len(self.places) > MOST_PLACES:
            self.places = sorted(self.places, key=lambda place: not place.shows_tag)[:MOST_PLACES]

    def _match_images(self, picture: Picture, tick: int, tolerance: float) -> None:
        for place in self.places:
            ink = _ink(picture, place.strip)
            shown = place.showing = _known_image(place, ink, tolerance)
            if self.pictures_read > 20 + 0.025 * self._pictures:
                continue
            if shown is None and any(
                _correlation(ink, known.ink) > SIMILAR_INK for known in place.images[:4]
            ):
                self._add_image(place, ink, self._read(picture, place.strip, tick), tick)
            elif shown and not shown.settled and tick - shown.read_at >= TICKS_BETWEEN_VOTES:
                shown.votes.append(self._read(picture, place.strip, tick) == 0)
                shown.read_at = tick

    def _add_image(self, place: TagPlace, ink: Image, edits: int, tick: int) -> None:
        place.showing = TagImage(ink, [edits == 0], tick)
        place.images = [*place.images[: MOST_IMAGES - 1], place.showing]

    def _read(self, picture: Picture, strip: Box, tick: int) -> int:
        self._count_reading(tick)
        size = round(48 * strip.width / strip.height), 48
        return edits_from_tag(self._ocr.read_line(picture.colour(strip, size)), self._tag)

    def _count_reading(self, tick: int) -> None:
        self.pictures_read += tick != self._last_read
        self._last_read = tick


def _are_twins(line: Box, other: Box, picture_width: float) -> bool:
    offsets = abs(line.left - other.left), abs(line.right - other.right)
    in_one_row = abs(line.centre[1] - other.centre[1]) < line.height / 2
    return in_one_row and any(abs(offset - picture_width / 2) < line.height for offset in offsets)


def _ink(picture: Picture, strip: Box) -> Image:
    """Keep a strip's thin bright strokes, from 0 to 1, and lose whatever moves behind them."""
    height = round(min(strip.height, STRIP_HEIGHT_PX))
    grey = picture.grey(strip, (round(height * strip.width / strip.height), height))
    ink = cv2.boxFilter(cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, WIDEST_STROKE), cv2.CV_32F, (2, 2))
    return ink / max(cv2.norm(ink, cv2.NORM_INF), 32)


def _known_image(place: TagPlace, ink: Image, tolerance: float) -> TagImage | None:
    differences = [cv2.norm(ink, shown.ink, cv2.NORM_INF) for shown in place.images]
    return place.images[differences.index(min(differences))] if min(differences) < tolerance else None


def _correlation(first: Image, second: Image) -> float:
    first, second = first.ravel() - first.mean(), second.ravel() - second.mean()
    return float(first @ second / max(np.sqrt((first @ first) * (second @ second)), 1e-6))
