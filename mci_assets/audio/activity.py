"""When somebody is speaking."""

import warnings
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mci_assets.audio.decode import RATE, Samples
from mci_assets.audio.settings import ActivitySettings
from mci_assets.audio.spans import Span, intersect, merge
from mci_assets.core.arrays import Bools
from mci_assets.core.errors import InputError

FRAME = 512
FRAME_S = FRAME / RATE
CONTEXT = 64
BLOCK_FRAMES = 256
MOST_LOCAL_BOOST = 5
SPEECH_RMS = 0.1
# Silero's own margin between starting and ending a stretch of speech.
HYSTERESIS = 0.15
ABOVE_NOISE_DB = 6
QUIETEST_SOUND_DBFS = -50


def frame_rms(samples: Samples) -> Samples:
    """Give the root mean square of each whole 32 ms frame."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    rms: Samples = np.sqrt(np.einsum("ij,ij->i", frames, frames) / FRAME)
    return rms


def levelling_gain(samples: Samples) -> float:
    """Give the factor that brings the loud frames to one level, so that recording gain changes nothing."""
    rms = frame_rms(samples)
    return SPEECH_RMS / float(np.quantile(rms[rms > 0], 0.98)) if rms.any() else 1.0


def runs(flags: Bools, frame_s: float = FRAME_S) -> list[Span]:
    """Give the stretches over which frames are flagged."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)) * frame_s
    return merge(zip(edges[::2], edges[1::2], strict=True))


def frame_flags(spans: Iterable[Span], count: int, frame_s: float = FRAME_S) -> Bools:
    """Flag the frames that lie in these spans."""
    flags = np.zeros(count, bool)
    for start, end in spans:
        flags[round(start / frame_s) : round(end / frame_s)] = True
    return flags


def silero_voice(samples: Samples, settings: ActivitySettings) -> list[Span]:
    """Find speech with Silero VAD. It does not hear a held vowel."""
    chance = _speech_probabilities(samples)
    possible = runs(chance >= max(settings.threshold - HYSTERESIS, settings.threshold / 2))
    sure = [
        span
        for span in possible
        if chance[round(span.start_s / FRAME_S) : round(span.end_s / FRAME_S)].max() >= settings.threshold
    ]
    return _tidy(sure, len(samples) / RATE, settings)


def pydub_voice(samples: Samples, settings: ActivitySettings) -> list[Span]:
    """Find sound with pydub. Its threshold follows the recording: a fixed one loses quiet speakers."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pydub")  # It looks for an ffmpeg that is not needed.
            from pydub import AudioSegment, silence
    except ImportError as error:
        raise InputError("pydub is not installed. Install this package with its `paper` extra.") from error

    levelled = samples * np.float32(levelling_gain(samples))
    if not (rms := frame_rms(levelled)).any():
        return []
    noise_dbfs = 20 * np.log10(np.quantile(rms, 0.1) + 1e-9)
    threshold_dbfs = max(noise_dbfs + ABOVE_NOISE_DB, QUIETEST_SOUND_DBFS)
    pcm = (np.clip(levelled, -1, 1) * 32767).astype("<i2")
    sound = AudioSegment(pcm.tobytes(), sample_width=2, frame_rate=RATE, channels=1)
    found = silence.detect_nonsilent(sound, round(settings.shortest_pause_s * 1000), threshold_dbfs, 10)
    return _tidy([Span(start / 1000, end / 1000) for start, end in found], len(samples) / RATE, settings)


def louder_speech(channel: Samples, other: Samples, settings: ActivitySettings) -> list[Span]:
    """Find the speech on one channel that is not merely the other's speaker leaking in."""
    power, other_power = (
        np.convolve(frame_rms(samples) ** 2, np.ones(9))[4:-4] for samples in (channel, other)
    )
    return _tidy(
        intersect(silero_voice(channel, settings), runs(power > 2 * other_power)),
        len(channel) / RATE,
        settings,
    )


def _tidy(spans: list[Span], duration_s: float, settings: ActivitySettings) -> list[Span]:
    joined = merge(((start, min(end, duration_s)) for start, end in spans), settings.shortest_pause_s)
    return [span for span in joined if span.length_s >= settings.shortest_voice_s]


def _speech_probabilities(samples: Samples) -> Samples:
    """Judge overlapping blocks afresh, each at its own level.

    Run straight through, Silero adapts to a loud speaker and then misses a quiet one for good.
    """
    most_gain = levelling_gain(samples) * MOST_LOCAL_BOOST
    probabilities, fresh = np.zeros(-(-len(samples) // FRAME), np.float32), np.zeros((1, 1, 128), np.float32)
    for first in range(0, len(probabilities), BLOCK_FRAMES // 2):
        block = samples[first * FRAME : (first + BLOCK_FRAMES) * FRAME]
        block = block * np.float32(min(levelling_gain(block), most_gain))
        frames = sliding_window_view(np.pad(block, (CONTEXT, -len(block) % FRAME)), CONTEXT + FRAME)[::FRAME]
        inputs = {"input": np.ascontiguousarray(frames), "h": fresh, "c": fresh}
        judged = probabilities[first : first + BLOCK_FRAMES]
        np.maximum(judged, _silero().run(["speech_probs"], inputs)[0].ravel(), out=judged)
    return probabilities


@cache
def _silero() -> Any:
    import onnxruntime

    # Importing silero_vad would load torch, and limit it to one thread.
    file = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The network is too small to gain from more.
    return onnxruntime.InferenceSession(str(file), options, providers=["CPUExecutionProvider"])
