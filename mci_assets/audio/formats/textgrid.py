"""Praat's TextGrid format."""

import re
from collections.abc import Sequence
from typing import Any

from praatio.utilities import textgrid_io
from praatio.utilities.constants import INTERVAL_TIER, Interval
from praatio.utilities.errors import PraatioException

from mci_assets.audio.formats.document import Document
from mci_assets.audio.formats.plain import MARK, marked
from mci_assets.audio.formats.tiers import Tier, read_tiers
from mci_assets.audio.transcript import Line
from mci_assets.core.errors import Unusable

SILENCES = {"sil", "!sil", "sp", "spn"}
FILLER_PREFIX = "FILLEDPAUSE_"


def read_textgrid(text: str) -> Document:
    """Take each tier of words for a speaker. Of an aligner's tiers, such as `Ann - words`, take the words."""
    grid = _interval_tiers(text)
    about = next((tier["entries"][0].label for tier in grid if tier["name"] == MARK and tier["entries"]), "")
    tiers = [
        Tier(
            tier["name"].strip('" '),
            [
                Line(label.removeprefix(FILLER_PREFIX), start, end)
                for start, end, label in tier["entries"]
                if label.lower() not in SILENCES
            ],
        )
        for tier in grid
        if tier["name"] != MARK
    ]
    return marked(read_tiers(tiers, "TextGrid"), about)


def write_textgrid(lines: Sequence[Line], end_s: float, about: str) -> str:
    """Give each speaker a tier. A speaker's lines must not overlap."""
    entries: dict[str | None, list[Interval]] = {}
    for line in lines:
        entries.setdefault(line.speaker, []).append(Interval(line.start_s, line.end_s, line.text))
    entries[MARK] = [Interval(0, end_s, about)]
    tiers = [
        {"class": INTERVAL_TIER, "name": name, "xmin": 0, "xmax": end_s, "entries": intervals}
        for name, intervals in entries.items()
    ]
    grid = {"xmin": 0, "xmax": end_s, "tiers": tiers}
    return str(textgrid_io.getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True))


def _interval_tiers(text: str) -> list[dict[str, Any]]:
    if "TextGrid" not in text[:200]:
        raise Unusable("the transcript is not a TextGrid saved as text")
    try:
        grid = textgrid_io.parseTextgridStr(f"{text}\n", includeEmptyIntervals=True)
        tiers = [tier for tier in grid["tiers"] if tier["class"] == INTERVAL_TIER]
        for tier in tiers:
            tier["entries"] = [
                Interval(float(start), float(end), label) for start, end, label in tier["entries"]
            ]
    except (PraatioException, ValueError, IndexError) as error:
        raise Unusable("the TextGrid is damaged or cut short") from error
    # praatio stops quietly at the first short-format interval that it cannot read.
    sizes = re.findall(r'"IntervalTier".*\n(?:.*\n){3}\s*(?:intervals: size ?= ?)?(\d+)', text)
    stated = re.search(r"<exists>\s+(?:size ?= ?)?(\d+)", text)
    if sum(map(int, sizes)) > sum(len(tier["entries"]) for tier in tiers) or (
        stated and int(stated[1]) > len(grid["tiers"])
    ):
        raise Unusable("the TextGrid is cut short: it holds fewer tiers or intervals than it declares")
    return [tier | {"entries": [entry for entry in tier["entries"] if entry.label]} for tier in tiers]
