"""results/visits.csv and codebook.csv: the whole study in one table, for a statistician. It holds ids."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from mci_assets.analysis.summary import ThemeSummary
from mci_assets.analysis.visit_table import one_spelling
from mci_assets.core.cells import folded
from mci_assets.core.csv_files import write_csv
from mci_assets.report.visit_totals import visit_total_rows
from mci_assets.study.inputs import PersonVisit
from mci_assets.study.tables.headers import CIRCUMSTANCES
from mci_assets.study.tables.named_columns import numbers_of
from mci_assets.study.tables.participants import DAYS_PER_YEAR
from mci_assets.task.registry import declaration_of

PEOPLE, RECORDINGS, DERIVED = "participants.csv", "recordings.csv", "derived"
OWN = {
    "participant": ("The person's id.", "", PEOPLE),
    "visit": ("The visit's name. A visit with an assessment and no recording may have none.", "", RECORDINGS),
    "visit_number": ("From 1, among the person's visits with a recording.", "", DERIVED),
    "recorded_on": ("The day of the visit's first recording.", "date", RECORDINGS),
    "assessed_on": ("The day of the assessment that gives the diagnosis.", "date", PEOPLE),
    "years_since_first_visit": ("Time since the person's first row.", "years", DERIVED),
    "diagnosis": ("At this visit.", "", PEOPLE),
    "impaired": ("1 for labels.positive, 0 for labels.negative, and else empty.", "", DERIVED),
    "split": ("`test` for the outside test set, and else `train`.", "", PEOPLE),
    "mmse": ("Mini-Mental State Examination.", "points of 30", PEOPLE),
    "moca": ("Montreal Cognitive Assessment.", "points of 30", PEOPLE),
    "age": ("At this visit.", "years", PEOPLE),
    "sex": ("As given, with the usual spellings made `female` and `male`.", "", PEOPLE),
    "education": ("Time in education.", "years", PEOPLE),
    "site": ("Where the person was seen.", "", PEOPLE),
    **{
        name: (f"The visit's {name}, or several parted by `;`.", "", "either table") for name in CIRCUMSTANCES
    },
}
"""Each column's meaning, unit and source."""
UNITS = {
    r"_count(_.+)?": "count",
    r"_(words|faces)_per_(min|s|100_words)": r"\1 per \2",
    r"_per_(min|s|100_words)": r"per \1",
    "_s": "seconds",
    "_hz": "Hz",
    "_db": "dB",
    "_px": "pixels",
    "_(percent|semitones|share|ratio|zipf)": r"\1",
}
"""By the end of a measure's name."""

Key = tuple[str, str | None]


@dataclass(frozen=True)
class Column:
    name: str
    meaning: str
    unit: str
    source: str
    cells: Sequence[object]


def write_visits(
    folder: Path, visits: Mapping[str, Sequence[PersonVisit]], summaries: Sequence[ThemeSummary]
) -> None:
    rows = [(person, visit, of_person[0]) for person, of_person in visits.items() for visit in of_person]
    keys = [(person, visit.name if visit.entries else None) for person, visit, _ in rows]
    columns = [
        *_of_people(rows),
        *(c for s in summaries for c in _of_theme(s, keys)),
        *_totals(summaries, keys),
    ]
    names = list(_plain_names(column.name for column in columns))
    write_csv(folder / "visits.csv", names, zip(*(map(_plain, c.cells) for c in columns), strict=True))
    described = ([name, c.meaning, c.unit, c.source] for name, c in zip(names, columns, strict=True))
    write_csv(folder / "codebook.csv", ["column", "meaning", "unit", "source"], described)


def _of_people(rows: Sequence[tuple[str, PersonVisit, PersonVisit]]) -> Iterator[Column]:
    assessments = [visit.assessment for _, visit, _ in rows]
    own = [_own_cells(*row) for row in rows]
    for cells, diagnosis in zip(own, one_spelling(assessments), strict=True):
        cells["diagnosis"] = diagnosis
    for name, description in OWN.items():
        yield Column(name, *description, [cells[name] for cells in own])
    for name in dict.fromkeys(name for assessment in assessments for name in assessment.further):
        written = [assessment.further.get(name) for assessment in assessments]
        is_code = any(re.match(r"0\d", cell or "") for cell in written)  # A number would lose its zeros.
        numbers = None if is_code else numbers_of(written)
        yield Column(name, f"Your column `{name}`.", "", PEOPLE, numbers or written)


def _own_cells(person: str, visit: PersonVisit, first: PersonVisit) -> dict[str, object]:
    assessments = [entry.assessment for entry in visit.entries] or [visit.assessment]
    return vars(visit.assessment) | {
        "participant": person,
        "visit": visit.name,
        "visit_number": visit.entries[0].visit_number if visit.entries else None,
        "recorded_on": visit.recorded_on,
        "years_since_first_visit": first.day
        and visit.day
        and round((visit.day - first.day).days / DAYS_PER_YEAR, 4),
        "impaired": visit.assessment.label,
        "split": "test" if visit.assessment.held_out else "train",
        **{n: "; ".join(sorted({getattr(a, n) for a in assessments} - {None})) for n in CIRCUMSTANCES},
    }


def _of_theme(summary: ThemeSummary, keys: Sequence[Key]) -> Iterator[Column]:
    """Where a visit has several prompts, as with F, A and S, each gets columns of its own."""
    source, start = f"{summary.task}/{summary.theme}", f"{summary.task}_{summary.theme}"
    by_prompt: dict[str, dict[Key, list[str]]] = defaultdict(lambda: defaultdict(list))
    together: dict[Key, list[str]] = defaultdict(list)
    for row in summary.recordings:
        if (recording := row["recording_id"] or "") in summary.features:
            key = row["participant"] or "", row["visit"]
            by_prompt[folded(row["prompt"] or "")][key].append(recording)
            together[key].append(recording)

    def means(recordings: Mapping[Key, list[str]], values: Mapping[str, float | None]) -> list[float | None]:
        known = ([v for one in recordings.get(key, ()) if (v := values.get(one)) is not None] for key in keys)
        return [fmean(of_visit) if of_visit else None for of_visit in known]

    counts = [len(together.get(key, ())) for key in keys]
    yield Column(
        f"{start}_recordings", "Recordings measured. A measure is their mean.", "count", source, counts
    )
    if summary.scores:
        meaning = (
            "The score of the primary model, fitted without this person. Higher is more like the impaired."
        )
        yield Column(f"{start}_model_score", meaning, "", source, means(together, summary.scores))
    is_apart = sum(map(len, by_prompt.values())) > len(together)
    if len(by_prompt) > 1 and not is_apart:
        prompts = {key: prompt for prompt, recordings in by_prompt.items() for key in recordings}
        yield Column(f"{start}_prompt", "What was asked for.", "", RECORDINGS, [*map(prompts.get, keys)])
    meanings = declaration_of(summary.task).meanings
    for measure in dict.fromkeys(name for features in summary.features.values() for name in features):
        values = {recording: features.get(measure) for recording, features in summary.features.items()}
        meaning = meanings.get(measure, f"The measure `{measure}`.")
        for prompt, recordings in sorted(by_prompt.items()) if is_apart else [("", together)]:
            if set(cells := means(recordings, values)) != {None}:
                unit = _unit(measure) if measure in meanings else ""
                yield Column(
                    f"{start}_{prompt}_{measure}", meaning, unit, f"{source} {prompt}".strip(), cells
                )


def _totals(summaries: Sequence[ThemeSummary], keys: Sequence[Key]) -> Iterator[Column]:
    totals = {(row.pop("participant"), row.pop("visit")): row for row in visit_total_rows(summaries)}
    for name in dict.fromkeys(name for row in totals.values() for name in row):
        cells = [totals.get(key, {}).get(name) for key in keys]
        is_text = any(isinstance(cell, str) for cell in cells)
        meaning = "What the visit's totals are over." if is_text else "A total over the visit's recordings."
        yield Column(name, meaning, _unit(name), "visit_totals.csv", cells)


def _unit(measure: str) -> str:
    found = ((re.search(f"{ending}$", measure), unit) for ending, unit in UNITS.items())
    return next((match.expand(unit).replace("_", " ") for match, unit in found if match), "")


def _plain_names(names: Iterable[str]) -> Iterator[str]:
    """Give names that R keeps as they are, and that differ even where letter case does not count."""
    taken: set[str] = set()
    for name in names:
        kept = "".join(c if unicodedata.category(c).startswith(("L", "M", "Nd")) else " " for c in name)
        plain = "_".join(kept.split())
        unique = plain = plain if plain[:1].isalpha() else f"x{plain}"
        for number in range(2, len(taken) + 3):
            if unique.casefold() not in taken:
                break
            unique = f"{plain}_{number}"
        taken.add(unique.casefold())
        yield unique


def _plain(cell: object) -> object:
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
