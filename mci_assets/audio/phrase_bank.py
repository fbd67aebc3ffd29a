"""Synthetic speech without a synthesiser: stored phrases, laid out in time and encoded.

scripts/make_phrase_bank.py writes the banks. Each is one Opus file, with an index of its phrases.
"""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.audio.stream import AudioStream

from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, Samples, decode

BANKS = Path(__file__).with_name("phrases")
ROOM_NOISE_RMS = 0.001
CODECS = {
    ".m4a": ("aac", {"aac_coder": "fast", "b": "32k"}),
    ".opus": ("libopus", {"b": "20k"}),
    ".flac": ("flac", {}),
    ".wav": ("pcm_s16le", {}),
}


class Phrase(NamedTuple):
    voice: str
    text: str


@cache
def read_bank(name: str) -> Mapping[Phrase, Samples]:
    """Give each phrase's sound, with no silence before or after it."""
    samples = decode(Clip(BANKS / f"{name}.opus"))
    index = json.loads((BANKS / f"{name}.json").read_bytes())
    return {
        Phrase(voice, text): samples[start:end]
        for voice in index
        for text, (start, end) in index[voice].items()
    }


def change_speed(samples: Samples, speed: float) -> Samples:
    """Play faster and higher, or slower and lower, to make several people of one voice."""
    places = np.arange(0, len(samples) - 1, speed)
    return np.asarray(np.interp(places, np.arange(len(samples)), samples), np.float32)


def assemble(
    sounds: Iterable[tuple[float, Samples]], duration_s: float, random: np.random.Generator
) -> Samples:
    """Lay sounds, each from its time in seconds, over faint room noise."""
    track = random.standard_normal(round(duration_s * RATE), np.float32) * np.float32(ROOM_NOISE_RMS)
    for start_s, sound in sounds:
        start = round(start_s * RATE)
        track[start : start + len(sound)] += sound
    return track


def write_audio(file: Path, samples: Samples) -> None:
    """Encode by the file's suffix. The same samples give the same bytes."""
    codec, options = CODECS[file.suffix]
    file.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(file), "w", container_options={"fflags": "+bitexact"}) as container:
        stream = container.add_stream(codec, RATE, options | {"flags": "+bitexact"}, layout="mono")
        assert isinstance(stream, AudioStream)
        frame = av.AudioFrame.from_ndarray(np.clip(samples, -1, 1)[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
