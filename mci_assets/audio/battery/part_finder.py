"""When the participant speaks in a part of a battery: wherever they do in the whole, which is heard once."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mci_assets.audio.battery.slices import Slice
from mci_assets.audio.participant_speech import SpeechFinder
from mci_assets.audio.spans import Span
from mci_assets.audio.transcript import Voices
from mci_assets.audio.transcription_steps import Sound
from mci_assets.core.errors import Unusable


@dataclass(frozen=True)
class PartFinder(SpeechFinder):
    """Any row that is not a part is left to `SpeechFinder`."""

    wholes: Mapping[int, tuple[SpeechFinder, int]] = field(default_factory=dict)
    """For each part: the finder of its battery, and the battery's row there."""

    def sound(self, row: int) -> Sound | None:
        return self.slice(row).sound(self._whole_sound(row)) if row in self.wholes else super().sound(row)

    def slice(self, row: int) -> Slice:
        return Slice.of(self.recordings[row], self._whole_sound(row))

    def found_voices(self, row: int) -> dict[str, list[Span]]:
        if row not in self.wholes:
            return super().found_voices(row)
        finder, place = self.wholes[row]
        try:
            return {
                name: self.slice(row).spans(speech) for name, speech in finder.found_voices(place).items()
            }
        except Unusable:
            return {}

    def _unedited_voices(self, row: int) -> Voices | None:
        if row not in self.wholes:
            return super()._unedited_voices(row)
        finder, place = self.wholes[row]
        return (voices := finder.voices(place)) and self.slice(row).voices(voices)

    def _whole_sound(self, row: int) -> Sound:
        finder, place = self.wholes[row]
        sound = finder.sound(place)
        assert sound  # Only a battery with a file is among `wholes`.
        return sound
