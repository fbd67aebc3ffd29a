"""Core words: how many of the stems that the controls commonly use does a person say?

It is a core lexicon (Dalton and Richardson, 2015) learnt from the training people, so it needs no list.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.cohort import Cohort
from mci_assets.tasks.speech.columns import LANGUAGE, PROMPT, STEMS, texts_of

SHARE_OF_CONTROLS = 1 / 3
FEWEST_SPEAKERS = 5
"""A stem that fewer people said could identify them, and a model's folder is shared."""

CoreWords = dict[str, dict[str, list[str]]]
"""The stems, by language and then by prompt."""


@dataclass(frozen=True, eq=False)
class _Tellings:
    """The recordings of one prompt in one language, and who said each stem that could be a core one."""

    language: str
    prompt: str
    rows: Ints
    stems: list[str]
    said: Floats
    """1 where a recording (down) holds a stem (across)."""
    people: Ints
    """Each recording's speaker, numbered from 0."""
    by_person: Floats
    """1 where a person said a stem in any recording, and in a last column for everyone."""
    as_control: Floats
    """The same for the visits at which they had normal cognition."""

    def is_core(self, speakers: Floats, controls: Floats) -> Floats:
        common = (controls[..., :-1] >= SHARE_OF_CONTROLS * controls[..., -1:]) & (controls[..., :-1] > 0)
        return (common & (speakers[..., :-1] >= FEWEST_SPEAKERS)).astype(np.float64)


class CoreWordCounter:
    """Learns core words from any part of a fit's training people."""

    def __init__(self, inputs: pd.DataFrame, cohort: Cohort) -> None:
        self._size, self._tellings = len(cohort), list(_group(inputs, cohort))

    def shares(self, training: Ints) -> Floats:
        """Give every row's share of the core words of these rows' people, its own speaker left out."""
        shares, trains = np.full(self._size, np.nan), np.zeros(self._size)
        trains[training] = 1
        for one in self._tellings:
            counted = np.bincount(one.people, trains[one.rows]).clip(max=1)[:, None]
            speakers, controls = one.by_person * counted, one.as_control * counted
            core = one.is_core(speakers.sum(axis=0) - speakers, controls.sum(axis=0) - controls)[one.people]
            sizes = core.sum(axis=1)
            shares[one.rows] = (core * one.said).sum(axis=1) / np.where(sizes, sizes, np.nan)
        return shares

    def core_words(self) -> CoreWords:
        words: CoreWords = {}
        for one in self._tellings:
            core = one.is_core(one.by_person.sum(axis=0), one.as_control.sum(axis=0))
            if stems := [one.stems[place] for place in np.flatnonzero(core)]:
                words.setdefault(one.language, {})[one.prompt] = stems
        return words


def core_word_shares(inputs: pd.DataFrame, words: CoreWords) -> Floats:
    """Measure new recordings. Where either side names no prompt, take the list that is covered best."""
    shares = np.full(len(inputs), np.nan)
    for row, (language, prompt, stems) in enumerate(_read(inputs)):
        known = words.get(language, {})
        lists = [known[prompt]] if prompt in known else [known[n] for n in known if not (n and prompt)]
        if stems and lists:
            shares[row] = max(len(stems.intersection(core)) / len(core) for core in lists)
    return shares


def _read(inputs: pd.DataFrame) -> Iterator[tuple[str, str, frozenset[str]]]:
    columns = (texts_of(inputs, name) for name in (LANGUAGE, PROMPT, STEMS))
    for language, prompt, stems in zip(*columns, strict=True):
        yield language, prompt.casefold(), _stems_in(stems)


@lru_cache(maxsize=20_000)
def _stems_in(text: str) -> frozenset[str]:
    """The test against chance reads each text a thousand times."""
    return frozenset(map(sys.intern, text.split()))


def _group(inputs: pd.DataFrame, cohort: Cohort) -> Iterator[_Tellings]:
    groups: dict[tuple[str, str], dict[int, frozenset[str]]] = {}
    for row, (language, prompt, said) in enumerate(_read(inputs)):
        if said:
            groups.setdefault((language, prompt), {})[row] = said
    for (language, prompt), tellings in groups.items():
        rows = np.array(list(tellings))
        part = cohort[rows]
        stems, marks = _candidates(list(tellings.values()), part)
        by_person, as_control = np.zeros((2, part.person_of_row.max() + 1, marks.shape[1]))
        np.maximum.at(by_person, part.person_of_row, marks)
        np.maximum.at(as_control, part.person_of_row, marks * (part.labels == 0)[:, None])
        yield _Tellings(
            language, prompt, rows, stems, marks[:, :-1], part.person_of_row, by_person, as_control
        )


def _candidates(texts: Sequence[frozenset[str]], cohort: Cohort) -> tuple[list[str], Floats]:
    """Mark each text's stems, less the thousands too rare to be core in any fold. A last column is 1."""
    codes, stems = pd.factorize(np.fromiter(chain.from_iterable(texts), object))
    fewest = max(FEWEST_SPEAKERS, SHARE_OF_CONTROLS / 2 * cohort.class_sizes[0])
    kept = sorted(np.flatnonzero(np.bincount(codes) >= fewest), key=lambda code: stems[code])
    places, marks = np.full(len(stems), len(kept)), np.zeros((len(texts), len(kept) + 1))
    places[kept] = np.arange(len(kept))
    marks[np.repeat(np.arange(len(texts)), list(map(len, texts))), places[codes]] = marks[:, -1] = 1
    return [stems[code] for code in kept], marks
