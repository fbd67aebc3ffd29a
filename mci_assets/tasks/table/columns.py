"""Telling a measure from a column that would hand a model the answer: an id, a date or the diagnosis."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

from mci_assets.study.tables import participants
from mci_assets.study.tables.headers import USUAL_NAMES, heading

AN_ID = "an id"
A_DATE = "a date"
OF_THE_PERSON = "describes the person"
OF_THE_STUDY = "describes the follow-up or an earlier analysis"
COPIES_DIAGNOSIS = "all but copies the diagnosis"

PERSON = "participant|subject|subj|patient|person|speaker|pt"
# Whole names mostly, since `age_of_acquisition`, `brunet_index` and `open_class_ratio` are measures.
BY_NAME = {
    AN_ID: rf"(.+_)?(id|uid|uuid|guid|mrn)|id_.+|p?t?id|rid|index|unnamed_\d+|x|no|nr|fold|path|transcript"
    r"|((first|last|full|given|family)_?|sur)?name|initials|e_?mail|(tele)?phone(_number)?|address"
    r"|tel|mobile|(post|postal|zip)_?code|zip|(nhs|hospital)_?(no|number)|ssn"
    rf"|({PERSON}|record|recording|case|row|sample|serial|file|video|study)_?(id|no|nr|num|number|code|name)?",
    A_DATE: r"(.+_)?(date|dob|yob|birth|born|timestamp|datetime)(_.+)?"
    r"|(exam|birth|visit|test)date|year|month|day|d_?o_?[bv]|birth(day|year)",
    OF_THE_PERSON: r"(.+_)?(mmse|moca|cdr|cdrsb|adas|updrs|apoe"
    r"|diagnosis|diagnosed|dx|sex|gender|education)\d*(_.+)?"
    r"|(baseline_|bl_)?age(_at_.+|_bl|_baseline|_yrs?|_group)?|edu|school_years"
    r"|(is_|has_)?(mci|impaired|dementia|control)|label|class|group|status|target|outcome|y"
    r"|race|ethnicity|cohort|centre|center|clinic|protocol|batch|arm",
    # Who came back, and for how long, goes with the diagnosis. A model's score was fitted on the diagnoses.
    OF_THE_STUDY: r"(visit|wave|session)_?(no|nr|num|number|count)|(n|num|number_of)_visits"
    r"|(years|months|days|time)_(since|from|to)_(first_visit|baseline|bl|enrol+ment|onset|conversion|event)"
    r"|(years|months|days)_bl|follow_?up(_years|_months|_days|_time)?|converted|converter"
    r"|.+_model_score|.+_.+_recordings",
}
OURS = {
    *participants.COLUMNS,
    *("file", "transcript", "recording_id", "recorded_on", "prompt", "start_s", "end_s", "language"),
    *(name for usual in USUAL_NAMES.values() for name in usual),
}
FEWEST_FOR_A_PATTERN = 12
MOST_CODES = 6
ERRORS_LEFT = 0.1
SPREADSHEET_DAYS = range(36_526, 51_136)
"""The years 2000 to 2039, as a spreadsheet's dates show once they have lost their format."""


def words_of(name: str) -> str:
    """Spell `PatientID` as `patient_id`."""
    return heading(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-zA-Z])", "_", name))


def role_by_name(name: str) -> str | None:
    """Say why a column of this name is no measure."""
    spellings = {heading(name), words_of(name)}
    for role, pattern in BY_NAME.items():
        if any(re.fullmatch(pattern, spelling) for spelling in spellings):
            return role
    return OF_THE_PERSON if spellings & OURS else None


def role_by_values(values: Sequence[float | None], people: Sequence[str]) -> str | None:
    """Know a row's number, a person's number, or a date written as 20240301 or 45352."""
    known = [value for value in values if value is not None]
    if len(known) < FEWEST_FOR_A_PATTERN or not all(value.is_integer() for value in known):
        return None
    if all(re.fullmatch(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d", f"{value:.0f}") for value in known):
        return A_DATE
    if all(int(value) in SPREADSHEET_DAYS for value in known):
        return A_DATE
    distinct = list(dict.fromkeys(known))
    per_person = len(distinct) == len(set(people)) == len(set(zip(people, values, strict=True)))
    if len(distinct) < FEWEST_FOR_A_PATTERN or not (per_person or len(distinct) == len(values)):
        return None
    # People are often numbered group by group, so a number alone can tell the diagnosis.
    is_counted = max(known) - min(known) < 1.2 * len(distinct) or all(a < b for a, b in pairwise(distinct))
    is_long = min(known) >= 1e5 and len({len(f"{value:.0f}") for value in known}) == 1
    repeats_with_person = per_person and len(values) - len(distinct) >= FEWEST_FOR_A_PATTERN
    return AN_ID if is_counted or is_long or repeats_with_person else None


def copies_diagnosis(values: Sequence[float | None], diagnoses: Sequence[Hashable]) -> bool:
    """Know a recoded diagnosis, and a column that only one group has, such as years since onset."""
    if len(values) < FEWEST_FOR_A_PATTERN:
        return False
    codings: list[Sequence[Hashable]] = [[value is None for value in values], [not value for value in values]]
    codings += [values] if len(set(values)) <= min(MOST_CODES, len(values) / 4) else []
    return any(_tells(coding, diagnoses) or _tells(diagnoses, coding) for coding in codings)


def _tells(given: Sequence[Hashable], guessed: Sequence[Hashable]) -> bool:
    """Say whether one all but ends the errors in guessing the other (Goodman and Kruskal's lambda)."""
    groups: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    for known, unknown in zip(given, guessed, strict=True):
        groups[known][unknown] += 1
    blind = len(guessed) - max(Counter(guessed).values())
    left = sum(counts.total() - max(counts.values()) for counts in groups.values())
    return blind > 1 and left <= ERRORS_LEFT * blind
