"""participants.csv: who took part, and how each was assessed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

from mci_assets.core import cells
from mci_assets.study.dates import date_reader
from mci_assets.study.findings import Findings
from mci_assets.study.labels import Group, classify, read_diagnosis
from mci_assets.study.settings import LabelSettings
from mci_assets.study.sheets import Sheet, read_cells

SCORES = ("mmse", "moca")
DEMOGRAPHICS = ("age", "sex", "education", "site")
COLUMNS = ("participant", "diagnosis", *SCORES, *DEMOGRAPHICS, "assessed_on", "split")
YEARS = "y|yrs?|years?|ปี|岁|年"
DAYS_PER_MONTH = 365.25 / 12

Values = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """What is known of a person at one time."""

    group: Group | None = None
    diagnosis: str | None = None
    assessed_on: date | None = None
    mmse: float | None = None
    moca: float | None = None
    age: float | None = None
    sex: str | None = None
    education: float | None = None
    site: str | None = None
    held_out: bool = False

    @property
    def label(self) -> int | None:
        return {"positive": 1, "negative": 0}.get(self.group or "")


def read_participants(
    sheet: Sheet, labels: LabelSettings, date_order: str | None, findings: Findings
) -> dict[str, list[Assessment]]:
    """Give each person's assessments by date, or one without a group for someone never diagnosed."""
    source = labels.from_score or "diagnosis"
    if source not in sheet.columns:
        findings.tables.append(
            f"{sheet.name}, row {sheet.grid.header_number}: no column is called `{source}`. Add it, name "
            "yours in `tables.columns`, or take labels from a score with `labels.from_score` in params.yaml."
        )
    readers: cells.Readers = {
        "diagnosis": cache(lambda cell: read_diagnosis(cell, labels)),
        "mmse": cells.number(0, 30, "/ ?30"),
        "moca": cells.number(0, 30, "/ ?30"),
        "age": cells.number(0, 120, YEARS),
        "education": cells.number(0, 40, YEARS),
        "sex": cells.sex,
        "assessed_on": date_reader((row.cells.get("assessed_on", "") for row in sheet.rows), date_order),
        "split": cells.one_of(["train", "test"]),
    }
    rows_of: dict[str, dict[str, Values]] = defaultdict(dict)
    for row in sheet.rows:
        if "participant" not in row.cells:
            findings.tables.append(f"{row.place}: the participant is empty. Fill it in, or remove the row.")
            continue
        values = read_cells(row, readers, findings.tables)
        person = values.pop("participant", "")
        rows_of[person][row.place] = values | classify(values, labels)
    return {person: _assessments(_visits(person, rows, findings), labels) for person, rows in rows_of.items()}


def assessment_for(
    assessments: Sequence[Assessment], recorded_on: date | None, labels: LabelSettings
) -> tuple[Assessment, str | None]:
    """Pick the assessment nearest to a recording, and say why if it gives no label."""
    dated = [(a.assessed_on, a) for a in assessments if a.assessed_on]
    if recorded_on is None or not dated:
        if len({assessment.group for assessment in assessments}) > 1:
            raise ValueError("the diagnosis changed between assessments. Fill in `recorded_on`")
        return assessments[0], None if assessments[0].group else "no diagnosis"
    day, nearest = min(dated, key=lambda pair: abs(pair[0] - recorded_on))
    if not _are_near(day, recorded_on, labels):
        person = {name: getattr(nearest, name) for name in (*DEMOGRAPHICS, "held_out")}
        return Assessment(**person), f"no assessment within {labels.max_gap_months:g} months"
    return nearest, None


def _are_near(one: date, other: date, labels: LabelSettings) -> bool:
    return abs(one - other).days <= labels.max_gap_months * DAYS_PER_MONTH + 1


def _visits(person: str, rows: Mapping[str, Values], findings: Findings) -> dict[date | None, Values]:
    """Merge a person's rows by date. Exports put demographics and diagnoses on different rows."""
    visits: dict[date | None, Values] = {}
    for place, values in rows.items():
        visit = visits.setdefault(values.get("assessed_on"), {})
        differing = [name for name, value in values.items() if visit.setdefault(name, value) != value]
        if "group" in differing:
            findings.tables.append(
                f"{place}: {person} already has the diagnosis {visit['diagnosis']}. "
                "Give each row its own `assessed_on`, or remove one."
            )
        elif doubtful := [name for name in differing if name in (*SCORES, *DEMOGRAPHICS)]:
            findings.notes.append(
                f"{place}: {person} has another {doubtful[0]} in an earlier row, which is the one used. "
                "Give each row its own `assessed_on`, or correct the id."
            )
    last_place = list(rows)[-1]
    if len({values["split"] for values in rows.values() if "split" in values}) > 1:
        findings.tables.append(f"{last_place}: {person} is marked both train and test. Keep one.")
    if "group" in visits.get(None, {}) and len({v["group"] for v in visits.values() if "group" in v}) > 1:
        findings.tables.append(
            f"{last_place}: {person} has different diagnoses, one of them undated. Add its `assessed_on`."
        )
    return visits


def _assessments(visits: Mapping[date | None, Values], labels: LabelSettings) -> list[Assessment]:
    """Complete each diagnosis with the earliest demographics, and with scores from a visit near it."""
    days = sorted(visits, key=lambda day: day or date.min)
    lasting = {
        name: visits[d][name] for d in days[::-1] for name in (*DEMOGRAPHICS, "split") if name in visits[d]
    }
    held_out = lasting.pop("split", None) == "test"
    diagnosed: list[date | None] = [day for day in days if day and "group" in visits[day]]
    scored = [day for day in days if visits[day].keys() & SCORES and not (day and "group" in visits[day])]
    assessments = []
    for day in diagnosed or [None]:
        values = {name: value for name, value in visits.get(day, {}).items() if name != "split"}
        for other in sorted(scored, key=lambda other: abs(day - other).days if day and other else 0):
            if _are_near(day, other, labels) if day and other else len(diagnosed) <= 1:
                values = {name: visits[other][name] for name in SCORES if name in visits[other]} | values
        assessments.append(Assessment(held_out=held_out, **lasting | values))
    return assessments
