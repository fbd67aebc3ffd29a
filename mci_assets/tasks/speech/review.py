"""What `mci review` shows of a description, beside its sound and words."""

from collections.abc import Iterator

from mci_assets.core.review_view import Listing
from mci_assets.tasks.speech.features import SpeechFeatures

HEADLINE = {"word_count": "Words", "content_unit_count": "Content units", "talk_time_s": "Seconds of talk"}


def listings(features: SpeechFeatures, offset_s: float) -> Iterator[Listing]:
    if units := features.earned_units:
        rows = [(unit, words or "not mentioned") for unit, words in units.items()]
        yield Listing("Content units", ["Unit", "Earned by"], rows)
    if pauses := features.timing.pauses:
        rows = [(f"{pause.start_s + offset_s:.1f}", f"{pause.length_s:.2f}") for pause in pauses]
        yield Listing("Pauses that were counted", ["From (s)", "Length (s)"], rows)
