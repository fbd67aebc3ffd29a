"""What Praat finds in a recording. Loading a stored result needs no Praat."""

from dataclasses import dataclass

from mci_assets.audio.spans import Span


@dataclass(frozen=True)
class Acoustics:
    voiced: list[Span]
    """Where the vocal folds vibrate. Silence, noise and hum have none, and all their measures undefined."""
    measures: dict[str, float | None]
