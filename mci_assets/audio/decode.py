"""Any audio or video file to 16 kHz mono samples."""

from collections.abc import Iterable, Iterator
from itertools import chain

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from numpy.typing import NDArray

from mci_assets.audio.clip import Channel, Clip
from mci_assets.audio.spans import Span
from mci_assets.core.errors import Unusable
from mci_assets.core.media import LONGEST_S, TOO_LONG, declared_length_s, open_media, require_whole

RATE = 16_000
Samples = NDArray[np.float32]

# Timestamps that jump by more than this mark a dropout, and by less only rounding.
DROPOUT_S = 0.1
# A decoder that starts mid-file needs earlier frames before its output is right.
RUN_UP_S = 1.0
RESAMPLED_AT_ONCE = 1 << 16


def decode(clip: Clip) -> Samples:
    """Decode a clip. An `end_s` past the end of the file gives what there is."""
    start_s, end_s = clip.start_s or 0.0, LONGEST_S + 1 if clip.end_s is None else clip.end_s
    first, last = round(start_s * RATE), round(end_s * RATE)
    kept = bytearray()  # It grows in place, where joining blocks would need the memory twice.
    with open_media(clip.file) as media:
        if not media.streams.audio:
            raise Unusable("the file has no sound track")
        if (track := clip.track or 1) > (tracks := len(media.streams.audio)):
            raise Unusable(f"`track` is {track}, but the file has only {tracks} sound track(s)")
        stream = media.streams.audio[track - 1]
        if stream.codec_context is None:
            raise Unusable("the sound uses an encoding that FFmpeg cannot read; convert it")
        declared_s, reached = declared_length_s(media, stream), 0
        for position, block in _blocks(media, stream, clip.channel, start_s):
            reached = position + len(block)
            if reached > LONGEST_S * RATE:
                raise Unusable(TOO_LONG)
            kept += bytes(4 * max(0, min(position, last) - first - len(kept) // 4))
            kept += block[max(0, first - position) : max(0, last - position)].tobytes()
            if reached >= last:
                break
        else:
            if reached or not start_s:
                require_whole(reached / RATE, declared_s)
    if not kept:
        raise Unusable(
            "start_s lies past the end of the recording"
            if start_s
            else "the file holds no sound, or only a few samples"
        )
    samples = np.frombuffer(kept, np.float32)
    if not np.isfinite([samples.min(), samples.max()]).all():
        raise Unusable("the file is damaged: some samples are not numbers")
    return samples


def cut(samples: Samples, span: Span) -> Samples:
    return samples[round(span.start_s * RATE) : round(span.end_s * RATE)]


def _blocks(
    media: InputContainer, stream: AudioStream, channel: Channel | None, start_s: float
) -> Iterator[tuple[int, Samples]]:
    """Give mono blocks, each with its place in the file in samples."""
    opening_s = (media.start_time or 0) / av.time_base
    # Matroska's times are off by a frame after a seek.
    if start_s > RUN_UP_S and stream.time_base and "matroska" not in media.format.name:
        media.seek(int((opening_s + start_s - RUN_UP_S) / stream.time_base), stream=stream)
    position, expected_s, current = 0, 0.0, None
    resampler = av.AudioResampler()
    for frame in chain(media.decode(stream), [None]):
        time_s = expected_s if frame is None or frame.time is None else frame.time - opening_s
        encoding = frame and (frame.format.name, frame.layout.name, frame.sample_rate)
        dropout = time_s > expected_s + DROPOUT_S
        if dropout or encoding != current:
            for block in _mono(resampler.resample(None), channel):
                yield position, block
                position += len(block)
            resampler, current = av.AudioResampler("flt", rate=RATE, frame_size=RESAMPLED_AT_ONCE), encoding
        if dropout:
            position, expected_s = round(time_s * RATE), time_s
        if frame is not None:
            expected_s += frame.samples / frame.sample_rate
            frame.pts = None
            for block in _mono(resampler.resample(frame), channel):
                yield position, block
                position += len(block)


def _mono(frames: Iterable[av.AudioFrame], channel: Channel | None) -> Iterator[Samples]:
    for frame in frames:
        channels = frame.to_ndarray().reshape(frame.samples, -1).astype(np.float32, copy=False)
        if channel is None:
            yield channels @ np.full(channels.shape[1], 1 / channels.shape[1], np.float32)
        elif channel == "difference":
            yield (channels[:, 0] - channels[:, -1]) / 2
        elif channels.shape[1] < 2:
            raise Unusable(f"`speaker` is {channel}, but the file has only one channel")
        else:
            yield channels[:, int(channel == "right")]
