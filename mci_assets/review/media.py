"""Sound for the page, decoded a little at a time. Nothing is stored, so a long recording opens at once."""

import re
import struct
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, Samples, decode
from mci_assets.core.errors import Unusable
from mci_assets.core.media import file_length_s

PEAKS_PER_S = 50
PEAKS_PIECE_S = 120
SOUND_PIECE_S = 30
HEADER_BYTES = 44


def length_s(file: Path) -> float | None:
    """Give None for a file that cannot be played."""
    with suppress(Unusable, OSError):
        return _length_s(file, file.stat().st_mtime_ns)
    return None


def peaks(clip: Clip, piece: int) -> list[int]:
    """Give the loudest sample of each 20 ms, in ten-thousandths of full scale."""
    samples = np.abs(_samples(clip, piece * PEAKS_PIECE_S * RATE, PEAKS_PIECE_S * RATE))
    levels: list[int] = (samples.reshape(-1, RATE // PEAKS_PER_S).max(axis=1) * 1e4).astype(int).tolist()
    return levels


def wav_range(clip: Clip, whole_s: float, asked: str | None) -> tuple[bytes, str]:
    """Give some bytes of the sound as one WAV file, which any browser plays, and their Content-Range.

    A browser asks for the rest of the file, takes the piece that it gets, and asks again.
    """
    size = HEADER_BYTES + 2 * round(whole_s * RATE)
    if not (match := re.fullmatch(r"bytes=(\d{1,12})-(\d{0,12})", asked or "bytes=0-")):
        raise ValueError("the range of bytes cannot be read")
    first = int(match[1])
    last = min(int(match[2] or size), size - 1, first + 2 * SOUND_PIECE_S * RATE)
    if first > last:
        raise ValueError("the range of bytes lies outside the sound")
    sample = max(0, first - HEADER_BYTES) // 2
    samples = _samples(clip, sample, (last - first) // 2 + 2)
    content, offset = (samples.clip(-1, 1) * 32767).astype("<i2").tobytes(), HEADER_BYTES + 2 * sample
    if first < HEADER_BYTES:
        riff, layout = (b"RIFF", size - 8, b"WAVEfmt "), (16, 1, 1, RATE, 2 * RATE, 2, 16)
        header = struct.pack("<4sI8sIHHIIHH4sI", *riff, *layout, b"data", size - HEADER_BYTES)
        content, offset = header + content, 0
    return content[first - offset : last + 1 - offset], f"bytes {first}-{last}/{size}"


def _samples(clip: Clip, first: int, count: int) -> Samples:
    """Give silence for what cannot be decoded, so that the rest of a damaged file can still be heard."""
    samples = np.zeros(count, np.float32)
    with suppress(Unusable):
        found = decode(replace(clip, start_s=first / RATE, end_s=(first + count) / RATE))[:count]
        samples[: len(found)] = found
    return samples


@lru_cache(maxsize=256)
def _length_s(file: Path, _modified_ns: int) -> float:
    return file_length_s(file) or len(decode(Clip(file))) / RATE  # A browser's own recordings state none.
