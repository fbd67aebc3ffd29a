"""Which language is spoken, at the start and all through. Told the wrong one, Whisper would translate."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import fmean

import numpy as np

from mci_assets.audio.activity import runs
from mci_assets.audio.decode import Samples
from mci_assets.audio.recognition.engine import STATE_S, Encoded, Engine, Reading, Whisper
from mci_assets.audio.recognition.windows import Window
from mci_assets.core.errors import Unusable

SURE_LANGUAGE = 0.8
UNLIKELY_LANGUAGE = 0.05
DOUBTED_LANGUAGE = 0.5
LANGUAGE_NEEDS_S = 3.0
# In this much connected speech, a language so improbable is wrong even if the right one is not sure.
RULED_OUT_LANGUAGE = 0.005
RULING_OUT_NEEDS_S = 10.0
# A window is judged in stretches of these lengths, cut at pauses.
SHORTEST_STRETCH_S = 1.5
LONGEST_STRETCH_S = 5.0
PAUSE_S = 0.3
# Parakeet is sure of its own languages, in any accent. In others it falters or writes little.
SURE_TOKEN = 0.75
FEWEST_TOKENS_PER_S = 2.0


def choose_language(
    probabilities: Mapping[str, float], voiced_s: float, candidates: Sequence[str]
) -> tuple[str, list[str]]:
    """Give the likeliest of the study's languages, and any warning."""
    allowed = [code for code in candidates or probabilities if code in probabilities]
    if not allowed:
        raise Unusable(f"this Whisper model does not know the language {', '.join(candidates)}")
    chosen = max(allowed, key=probabilities.__getitem__)
    is_unlikely = voiced_s >= LANGUAGE_NEEDS_S and probabilities[chosen] < UNLIKELY_LANGUAGE
    if is_unlikely and (other := _sure_of(probabilities)):
        raise Unusable(f"the speech sounds like {other}, which is not among audio.languages")
    if probabilities[chosen] < 0.5:
        return chosen, [
            f"the language was taken to be {chosen}, but Whisper is unsure; state it in the table"
        ]
    return chosen, []


@dataclass(frozen=True)
class LanguageCheck:
    """Finds the parts of a window that are not in the recording's language."""

    engine: Engine
    judge: Whisper
    samples: Samples
    language: str
    is_list: bool
    """Single words do not show their language, so a list is judged a whole window at a time."""

    def parts(self, window: Window, encoded: Encoded, reading: Reading) -> list[tuple[Window, str]]:
        """Give the window in parts of one language each."""
        stretches = [(0.0, window.length_s)] if self.is_list else _stretches(window)
        parts = []
        for doubted, group in groupby(
            stretches, lambda one: self._is_in_doubt(window, encoded, reading, *one)
        ):
            run = list(group)
            part = window.between(run[0][0], run[-1][1])
            parts.append((part, self._heard_alone(part) if doubted else self.language))
        return parts if any(language != self.language for _, language in parts) else [(window, self.language)]

    def _is_in_doubt(
        self, window: Window, encoded: Encoded, reading: Reading, start_s: float, end_s: float
    ) -> bool:
        """Ask the recogniser itself, which costs no further pass over the sound."""
        if self.engine is self.judge:
            states = encoded.states[round(start_s / STATE_S) : round(end_s / STATE_S) + 1]
            return self.judge.language_probabilities(states)[self.language] < DOUBTED_LANGUAGE
        written = [piece.probability for piece in reading.pieces if start_s <= piece.start_s < end_s]
        return (
            len(written) <= FEWEST_TOKENS_PER_S * window.voiced_s(start_s, end_s)
            or fmean(written) < SURE_TOKEN
        )

    def _heard_alone(self, part: Window) -> str:
        """Judge a doubted part afresh, since each state of a window also reflects the rest."""
        voiced_s = part.voiced_s(0, part.length_s)
        if voiced_s < (LANGUAGE_NEEDS_S if self.is_list else SHORTEST_STRETCH_S):
            return self.language
        probabilities = self.judge.language_probabilities(self.judge.encode(part.sound(self.samples)).states)
        is_long = voiced_s >= RULING_OUT_NEEDS_S and not self.is_list
        is_ruled_out = is_long and probabilities.get(self.language, 1) < RULED_OUT_LANGUAGE
        return _sure_of(probabilities, DOUBTED_LANGUAGE if is_ruled_out else SURE_LANGUAGE) or self.language


def _sure_of(probabilities: Mapping[str, float], least: float = SURE_LANGUAGE) -> str | None:
    return next((code for code, probability in probabilities.items() if probability > least), None)


def _stretches(window: Window) -> list[tuple[float, float]]:
    """Cut at each pause, where a language is likeliest to change, and evenly where there is none."""
    pauses = [sum(pause) / 2 for pause in runs(~window.voiced) if pause.length_s >= PAUSE_S]
    cuts = [0.0]
    for cut_s in [*(s for s in pauses if s <= window.length_s - SHORTEST_STRETCH_S), window.length_s]:
        if (length_s := cut_s - cuts[-1]) >= SHORTEST_STRETCH_S or cut_s == window.length_s:
            cuts += np.linspace(cuts[-1], cut_s, math.ceil(length_s / LONGEST_STRETCH_S) + 1)[1:].tolist()
    return list(pairwise(cuts))
