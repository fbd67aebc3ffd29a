"""A theme's methods text, from the record of what was done to each recording and of what was fitted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.analysis.theme_statistics import Statistics
from mci_assets.core.cells import LANGUAGE_NAMES
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.report.evaluation_methods import evaluation_methods
from mci_assets.report.statistics_wording import statistics_methods
from mci_assets.task.base import Measures


def methods_text(
    run: ThemeRun, metrics: Mapping[str, Any], statistics: Statistics, other_settings: int
) -> str:
    """Give a paragraph each on the measures, the models, their evaluation and the statistics."""
    results = run.theme_results
    paragraphs = [
        merged(list(_of_each_recording(run))) or ["No recording could be measured."],
        run.task.model_methods(results) if results else [],
        [evaluation_methods(run, metrics), *([_other_settings(other_settings)] if results else [])],
        statistics_methods(statistics, run.visits),
    ]
    return "\n".join(filter(None, map(" ".join, paragraphs)))


def merged(of_recordings: Sequence[Iterable[str]]) -> list[str]:
    """Give each sentence once, with the number of recordings if it does not hold for all."""
    order: list[str] = []
    counts: Counter[str] = Counter()
    for sentences in of_recordings:
        own, place = list(dict.fromkeys(sentences)), 0
        for sentence in own:
            if sentence not in counts:
                order.insert(place, sentence)
            place = order.index(sentence) + 1
        counts.update(own)
    return [_counted(sentence, counts[sentence], len(of_recordings)) for sentence in order]


def _counted(sentence: str, count: int, total: int) -> str:
    if count == total:
        return sentence
    share = f"{count} of {total} recordings"
    if min(count, total - count) < FEWEST_SHOWN:  # The report is shared.
        share = "most recordings" if 2 * count > total else "some recordings"
    return f"{sentence.removesuffix('.')} ({share})."


def _of_each_recording(run: ThemeRun) -> Iterator[list[str]]:
    for row, (recording, measures) in enumerate(zip(run.task.recordings, run.task_measures, strict=True)):
        if not isinstance(measures, Measures):
            continue
        sentences = []
        if code := measures.language:
            name = LANGUAGE_NAMES[code][0].title() if code in LANGUAGE_NAMES else f"that of the code {code}"
            sentences.append(f"The language was {name}.")
        if recording.whole:
            sentences.append(
                "The test was cut from a recording of the whole visit: by the examiner's instruction and the "
                "participant's answers, unless a person set its edges."
            )
        sentences += run.task.recording_methods(row, measures)
        text, edits = recording.transcript, recording.edits
        if edits.words or (text and text.is_relative_to(run.study.corrections)):
            sentences.append("A person corrected the words.")
        if edits.turns:
            sentences.append("A person corrected who spoke when.")
        yield sentences


def _other_settings(count: int) -> str:
    tried = "no other set of settings" if not count else f"{count} other set{'s' * (count > 1)} of settings"
    return f"The study's MLflow record shows {tried} tried on this theme, on these or earlier data." + (
        " No test allows for that." if count else ""
    )
