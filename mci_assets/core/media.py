"""Opening audio and video files safely, and telling a whole one from one cut short."""

import builtins
import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Stream

from mci_assets.core.errors import Unusable

LONGEST_S = 6 * 3600
TOO_LONG = "the recording is over 6 hours long; split it"
# Encoders pad and trim by a few frames, and a file's tracks seldom end together.
LENGTH_TOLERANCE_S = 0.5

# FFmpeg reports bad content with these system codes too. Any other is a fault of the machine.
_CONTENT_CODES = {errno.EINVAL, errno.EPERM, errno.ENOSYS}
_PLAYLIST_STARTS = (b"#EXTM3U", b"ffconcat", b"[playlist]")
# Recorders that write to a pipe cannot know the size, and leave a number at least this large.
_UNKNOWN_RIFF_SIZE = 0x7FFF0000
_LONGEST_OGG_PAGE = 65307
# Recorders write tags in any encoding. PyAV 18 must be told to allow that, and later ones lack the option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


@contextmanager
def open_media(file: Path) -> Iterator[InputContainer]:
    """Open one local file. Inside the block too, content that FFmpeg cannot read raises `Unusable`."""
    with file.open("rb") as content:
        head = content.read(12)
        size = content.seek(0, 2)
        content.seek(max(0, size - _LONGEST_OGG_PAGE))
        _refuse_by_ends(head, content.read(), size)
    opened = False
    try:
        # Reading through a file object, with no protocol allowed, leaves FFmpeg nothing else to open.
        with (
            file.open("rb") as content,
            av.open(content, "r", options={"protocol_whitelist": "none"}, **_ANY_TAGS) as media,
        ):
            opened = True
            if (media.duration or 0) / av.time_base > LONGEST_S:
                raise Unusable(TOO_LONG)
            yield media
    except av.FFmpegError as error:
        if isinstance(error, builtins.OSError | MemoryError) and error.errno not in _CONTENT_CODES:
            raise
        raise Unusable(_cause(error, head, opened)) from error


def file_length_s(file: Path) -> float | None:
    """Give the length that a file states for all its tracks together, if it states one."""
    with open_media(file) as media:
        return media.duration / av.time_base if media.duration else None


def declared_length_s(media: InputContainer, stream: Stream) -> float | None:
    """Give the length that the file states for a track, or None where it states none."""
    if media.format.name in ("mp3", "aac") and stream.duration and stream.time_base and stream.codec_context:
        # Without a header FFmpeg guesses the length from the size, and badly if the bit rate varies.
        stated_bytes = stream.duration * stream.time_base * (stream.codec_context.bit_rate or 0) / 8
        if stated_bytes <= (media.size or 0) * 1.01:
            return None
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if clock := stream.metadata.get("DURATION"):  # Matroska keeps a track's end here.
        start_s = float((stream.start_time or 0) * (stream.time_base or 0))
        try:
            return sum(float(part) * 60**i for i, part in enumerate(clock.split(":")[::-1])) - start_s
        except ValueError:
            return None
    return media.duration / av.time_base if media.duration else None


def require_whole(decoded_s: float, declared_s: float | None) -> None:
    """Refuse a track that ended before its stated length. Call it once the decoder has run dry."""
    if declared_s is not None and decoded_s < declared_s - LENGTH_TOLERANCE_S:
        raise Unusable(f"the file is cut short: it declares {declared_s:.1f} s but holds {decoded_s:.1f} s")


def _refuse_by_ends(head: bytes, tail: bytes, size: int) -> None:
    """Catch what FFmpeg hides: it takes the length of a cut WAV, AIFF or Ogg file from what is left."""
    if not size:
        raise Unusable("the file is empty")
    if head.startswith(_PLAYLIST_STARTS):
        raise Unusable("the file is a playlist, not a recording")
    if head.startswith((b"RIFF", b"FORM")):
        stated = int.from_bytes(head[4:8], "little" if head.startswith(b"RIFF") else "big")
        # Some writers count their header twice.
        if size + 64 < stated < _UNKNOWN_RIFF_SIZE:
            raise Unusable(f"the file is cut short: it declares {stated + 8} bytes but holds {size}")
    if head.startswith(b"OggS"):
        page = tail[max(0, tail.rfind(b"OggS\0")) :]
        if len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]]):
            raise Unusable("the file is cut short: it ends in the middle of an Ogg page")


def _cause(error: av.FFmpegError, head: bytes, opened: bool) -> str:
    if head.startswith(b"RIFX"):
        return "the file is a big-endian WAV of a kind that FFmpeg cannot read; save it as an ordinary WAV"
    if isinstance(error, av.error.PatchWelcomeError | av.error.DecoderNotFoundError):
        return "the file uses an encoding that FFmpeg cannot read; convert it"
    if opened:
        return "the file is damaged or cut short: decoding failed part of the way through"
    if head[4:8] == b"ftyp":
        return "the file is cut short or was never finished: its MP4 index is missing"
    return "the file is not audio or video, or its header is damaged"
