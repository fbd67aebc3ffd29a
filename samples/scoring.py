"""How well speakers and fillers were found, against a reference."""

import re

import jiwer
import numpy as np

from mci_assets.audio.activity import frame_flags, silero_voice
from mci_assets.audio.decode import RATE, Samples
from mci_assets.audio.separation import separate
from mci_assets.audio.settings import ActivitySettings
from mci_assets.audio.spans import merge
from mci_assets.audio.transcript import Line, Voices
from mci_assets.audio.voices import by_separation

FRAME_S = 0.01
FILLERS = {"uh", "um"}


def voices_of(samples: Samples) -> Voices:
    speech = silero_voice(samples, ActivitySettings())
    return by_separation(speech, separate(samples, speech), None, len(samples) / RATE)


def frames_right(voices: Voices, turns: list[Line]) -> tuple[int, int]:
    """Count the frames in which the reference has one speaker, and those given to the right one.

    A reference turn includes its pauses, so a silent frame goes to the voice nearest in time.
    """
    count = round(voices.duration_s / FRAME_S)
    first, second = (
        frame_flags(merge((t.start_s, t.end_s) for t in turns if t.speaker == name), count, FRAME_S)
        for name in {turn.speaker for turn in turns}
    )
    own, others = (frame_flags(spans, count, FRAME_S) for spans in (voices.participant, voices.others))
    given = np.flatnonzero(own | others)
    agrees = ((np.interp(np.arange(count), given, own[given]) > 0.5) == first)[first ^ second]
    return int(max(agrees.sum(), (~agrees).sum())), len(agrees)


def fillers(reference: str, text: str) -> tuple[int, int, int]:
    """Count the fillers spoken, those kept in place and those invented. "Uh" and "um" count as one."""
    spoken, recognised = (
        [
            "uh" if word in FILLERS else word
            for word in re.findall(r"[a-z']+", re.sub(r"<.*?>|\[.*?\]", "", t.lower()))
        ]
        for t in (reference, text)
    )
    chunks = jiwer.process_words(" ".join(spoken), " ".join(recognised)).alignments[0]
    kept = sum(spoken[c.ref_start_idx : c.ref_end_idx].count("uh") for c in chunks if c.type == "equal")
    return spoken.count("uh"), kept, recognised.count("uh") - kept
