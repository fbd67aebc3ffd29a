"""How well speakers and fillers were found, against a reference."""

import re

import jiwer
import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.optimize import linear_sum_assignment

from mci_assets.audio.activity import frame_flags, silero_voice
from mci_assets.audio.decode import Samples
from mci_assets.audio.likeness import Voice
from mci_assets.audio.separation import separate
from mci_assets.audio.settings import ActivitySettings
from mci_assets.audio.spans import Span, merge
from mci_assets.audio.transcript import Line
from mci_assets.audio.voice_count import choose_split

FRAME_S = 0.01
FILLERS = {"uh", "um"}


def splits_of(samples: Samples, *cues_and_answers: list[Span]) -> list[list[Voice]]:
    return separate(samples, silero_voice(samples, ActivitySettings()), *cues_and_answers)


def voices_of(samples: Samples) -> list[Voice]:
    return choose_split(splits_of(samples), [])


def frames_right(voices: list[Voice], turns: list[Line]) -> tuple[int, int]:
    """Count the frames in which the reference has one speaker, and those given to the right one.

    A reference turn includes its pauses, so a silent frame goes to the voice nearest in time.
    """
    count = round(max(turn.end_s for turn in turns) / FRAME_S)
    marked = np.array(
        [
            frame_flags(merge((t.start_s, t.end_s) for t in turns if t.speaker == name), count, FRAME_S)
            for name in {turn.speaker for turn in turns}
        ]
    )
    away = [distance_transform_edt(~frame_flags(voice.speech, count, FRAME_S)) for voice in voices]
    single = marked.sum(axis=0) == 1
    found = np.argmin(away, axis=0)[single] == np.arange(len(voices))[:, None]
    shared = found.astype(int) @ marked[:, single].T
    return int(shared[linear_sum_assignment(shared, maximize=True)].sum()), int(single.sum())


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
