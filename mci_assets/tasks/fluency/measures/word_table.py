"""A word list saved from a spreadsheet, with other columns beside the words."""

import csv
import re
from collections.abc import Sequence

from mci_assets.core.errors import Unusable

WORD_HEADING = re.compile("words?|responses?|answers?|คำ|คำตอบ")
OTHER_HEADING = re.compile(
    r"(?:participant|subject|id|group|task|letter|position|order|number|no|time|start|end|notes?|ลำดับ|เวลา)"
    "(?:[ _.(].*)?"
)
DELIMITERS = ",;\t"
MOST_TITLE_LINES = 10
LONGEST_ROW = 10_000


def word_column(lines: Sequence[str]) -> list[str] | None:
    """Give the cells under a heading such as `word`, or None if the lines are no table.

    Otherwise the headings `position` and `participant` would be scored as words in P.
    """
    for place, line in enumerate(lines[:MOST_TITLE_LINES]):
        for delimiter in DELIMITERS:
            header = [cell.strip(' "').lower() for cell in _cells(line, delimiter)]
            columns = [column for column, cell in enumerate(header) if WORD_HEADING.fullmatch(cell)]
            headings = len(columns) + sum(bool(OTHER_HEADING.fullmatch(cell)) for cell in header)
            if headings < 2 or 2 * headings <= sum(map(bool, header)):
                continue
            if not columns:
                raise Unusable("the word list is a table with no column headed `word`")
            rows = (_cells(row, delimiter) for row in lines[place + 1 :])
            return [row[columns[0]] for row in rows if len(row) > columns[0]]
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([" ".join(line[:LONGEST_ROW].splitlines())], delimiter=delimiter), [])
