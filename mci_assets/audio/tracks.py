"""Looking at a file's sound tracks and channels before anything is mixed."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mci_assets.audio.activity import frame_rms, silero_voice
from mci_assets.audio.clip import Channel, Clip
from mci_assets.audio.decode import RATE, Samples, decode
from mci_assets.audio.settings import ActivitySettings
from mci_assets.core.errors import Unusable
from mci_assets.core.media import open_media

# Tracks whose loudness rises and falls together hold the same sound.
SAME_TRACK_CORRELATION = 0.95
# Correlations between the channels: one sound on both, one of two microphones miswired, nothing in common.
SAME, OPPOSED, UNRELATED = 0.9, -0.2, 0.2
SEARCHED_FOR_DELAY_S = 60


def resolve(clip: Clip, settings: ActivitySettings) -> Clip:
    """Fill in the track and the channel where the table leaves them open, and the choice matters."""
    with open_media(clip.file) as media:
        streams = enumerate(media.streams.audio, 1)
        channels = {track: s.codec_context.channels for track, s in streams if s.codec_context is not None}
    if clip.track is None and channels:
        clip = replace(clip, track=_track_with_speech(clip.file, list(channels), settings))
    if clip.channel is None and channels.get(clip.track or 1) == 2:
        clip = replace(clip, channel=_sound_channel(clip, settings))
    return clip


def _track_with_speech(file: Path, tracks: list[int], settings: ActivitySettings) -> int:
    """Judge by the whole file: in one part of it, the examiner's track may be the only one with speech."""
    if len(tracks) == 1:
        return tracks[0]
    loudness = {}
    for track in tracks:
        samples = decode(resolve(Clip(file, track=track), settings))
        if silero_voice(samples, settings):
            loudness[track] = frame_rms(samples)
    first, *others = loudness or tracks[:1]
    for track in others:
        shared = min(len(loudness[first]), len(loudness[track]))
        one, other = (loudness[t][:shared] - loudness[t][:shared].mean() for t in (first, track))
        if _correlation(one, other) < SAME_TRACK_CORRELATION:
            raise Unusable(
                f"the file has different speech on its sound tracks {' and '.join(map(str, loudness))}; "
                "put the number of the participant's in `track`"
            )
    return first


def _sound_channel(clip: Clip, settings: ActivitySettings) -> Channel | None:
    """Mixing would cancel a copy that is out of phase, colour one that lags, and add a dead channel's hum."""
    sides: tuple[Channel, Channel] = ("left", "right")
    left, right = (samples - samples.mean() for samples in (decode(replace(clip, channel=s)) for s in sides))
    correlation = _correlation(left, right)
    if correlation < SAME < abs(_correlation(left, np.roll(right, _lead(left, right)))):
        return "left" if left @ left >= right @ right else "right"
    if correlation < OPPOSED:
        return "difference"
    if correlation > UNRELATED:
        return None
    live = [
        side for side, samples in zip(sides, (left, right), strict=True) if silero_voice(samples, settings)
    ]
    return live[0] if len(live) == 1 else None


def _lead(left: Samples, right: Samples) -> int:
    """Give the number of samples by which the right channel is ahead."""
    length = min(len(left), SEARCHED_FOR_DELAY_S * RATE)
    one, other = (np.fft.rfft(samples[:length], 2 * length) for samples in (left, right))
    lead = int(np.abs(np.fft.irfft(one * other.conj())).argmax())
    return lead if lead < length else lead - 2 * length


def _correlation(first: Samples, second: Samples) -> float:
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-20))
