"""Rows of a table of people that would add somebody who does not exist."""

import re

from mci_assets.core.errors import InputError
from mci_assets.study.importers.source import Request
from mci_assets.study.tables.sheets import Row, Sheet

_SUMMARY = re.compile(
    r"(?:grand |sub)?totals?|sum|mean|average|median|std\.? ?dev|standard deviation|count|minimum|maximum"
    r"|n ?= ?\d+|[总總合][计計]|平均值?|รวม|(?:ค่า)?เฉลี่ย",
    re.IGNORECASE,
)
LONGEST_ID = 3
"""In words."""


def is_footer(row: Row) -> bool:
    """Know a row of totals, or a note or ruled line that stands alone in the column of ids."""
    person = row.cells.get("participant", "")
    is_note = len(person.split()) > LONGEST_ID or bool(re.match(r"\* |Note:|\W+$", person))
    is_alone = sum(bool(cell.strip()) for cell in row.raw) == 1
    return bool(_SUMMARY.fullmatch(re.sub(r" ?(?:\(.*\)|:)$", "", person))) or (is_note and is_alone)


def refuse_lost_zeros(sheet: Sheet, request: Request) -> None:
    """A spreadsheet turns 007 into 7, who would then be counted twice and missed by a withdrawal."""
    written = {row.cells.get("participant", "") for row in sheet.rows}
    absent = {person.lstrip("0"): person for person in request.people if person not in written}
    for person in sorted(written):
        if person.isdigit() and person not in request.people and (ours := absent.get(person.lstrip("0"))):
            raise InputError(
                f"{sheet.name} has the id {person}, and participants.csv has {ours}. "
                "Write the ids as the study does, or give the new person a row in participants.csv first."
            )
