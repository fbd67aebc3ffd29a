"""Which sound is meant: a file, a part of it, a track and a channel."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mci_assets.core.recording import Recording

Channel = Literal["left", "right", "difference"]
"""`difference` mixes the two after turning the right one over, for channels that are out of phase."""

CHANNELS: dict[str, Channel] = {"left": "left", "right": "right"}


@dataclass(frozen=True)
class Clip:
    """Every time found in a clip counts from its `start_s`. Without a channel, all are mixed."""

    file: Path
    start_s: float | None = None
    end_s: float | None = None
    channel: Channel | None = None
    track: int | None = None
    """The sound track, from 1. Without one, the first is decoded."""

    @classmethod
    def of(cls, recording: Recording) -> "Clip | None":
        if not recording.file:
            return None
        channel = CHANNELS.get((recording.speaker or "").lower())
        return cls(recording.file, recording.start_s, recording.end_s, channel, recording.track)
