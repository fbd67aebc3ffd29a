"""What the settings name in the tables: confounds, outcomes and the primary theme."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from mci_assets.core import cells
from mci_assets.core.missing_codes import missing_codes
from mci_assets.study.params import Params
from mci_assets.study.tables.headers import CIRCUMSTANCES, heading
from mci_assets.study.tables.participants import DEMOGRAPHICS, SCORES, Assessment
from mci_assets.study.tables.spellings import CATEGORIES

OWN_COLUMNS = (*SCORES, *DEMOGRAPHICS, *CIRCUMSTANCES)
MOST_CATEGORIES = 10
_read_number = cells.number(-1e15, 1e15)


def named_column(assessments: Sequence[Assessment], name: str) -> list[float | str | None]:
    """Give a column as numbers if every filled cell is one, and else as categories, each spelt one way.

    A site or an interviewer is a category even if it is written as a number.
    """
    found = [_cell(assessment, heading(name)) for assessment in assessments]
    numbers = None if heading(name) in ("sex", *CATEGORIES) else numbers_of(found)
    return [*(numbers or (None if cell is None else cells.folded(str(cell)) for cell in found))]


def numbers_of(found: Sequence[float | str | None]) -> list[float | None] | None:
    """Read a column if every filled cell is a number."""
    return None if _not_numbers(found) else [_read_number(c) if isinstance(c, str) else c for c in found]


def naming_problems(
    params: Params, themes: Sequence[str], further: Iterable[str], assessments: Sequence[Assessment]
) -> Iterator[str]:
    """A name that matches nothing would silently leave a confound out."""
    primary = params.evaluation.primary_theme
    if primary and themes and primary.casefold() not in map(str.casefold, themes):
        yield f"params.yaml: evaluation.primary_theme is {primary}, but the themes are: {', '.join(themes)}."
    columns = [*OWN_COLUMNS, *further]
    named = {
        "evaluation.confounds": params.evaluation.confounds,
        "analysis.adjust": params.analysis.adjust,
        "analysis.added_to": params.analysis.added_to,
        "analysis.outcomes": params.analysis.outcomes,
    }
    for setting, name in [(setting, name) for setting, names in named.items() for name in names]:
        start = f"params.yaml: {setting} names `{name}`"
        if heading(name) not in map(heading, columns):
            yield f"{start}, which is no column of participants.csv. Choose from: {', '.join(columns)}."
            continue
        found = [_cell(assessment, heading(name)) for assessment in assessments]
        if not (texts := _not_numbers(found)):
            if heading(name) not in OWN_COLUMNS and (codes := _missing_codes(numbers_of(found) or [])):
                yield (
                    f"{start}, whose {min(codes):g} in participants.csv looks like a code for a missing "
                    f"value. List it under `tables.missing`, or if it is true, write {min(codes) + 0.01:g}."
                )
            continue
        numbers = set(found) - {None, *texts}
        if setting == "analysis.outcomes" or len(numbers) > max(MOST_CATEGORIES, len(texts)):
            yield f"{start}, but participants.csv has '{texts[0]}' there. Write a number, or leave it empty."
        elif len(texts) > max(MOST_CATEGORIES, len(assessments) / 2):
            yield f"{start}, in which nearly everyone differs. Give numbers, or a few categories."


def _missing_codes(values: Sequence[float | None]) -> set[float]:
    """A column of a few values may hold categories, of which 9 or 99 is one more."""
    if len(set(values)) <= MOST_CATEGORIES:
        return set()
    return {code for code in missing_codes(values, set()) if code < 0 or code >= 99}


def _cell(assessment: Assessment, name: str) -> float | str | None:
    if name in OWN_COLUMNS:
        own: float | str | None = getattr(assessment, name)
        return own
    return next((cell for written, cell in assessment.further.items() if heading(written) == name), None)


def _not_numbers(found: Iterable[float | str | None]) -> list[str]:
    def is_number(cell: str) -> bool:
        with suppress(ValueError):
            return _read_number(cell) is not None
        return False

    return [cell for cell in dict.fromkeys(found) if isinstance(cell, str) and not is_number(cell)]
