"""Numbers as spreadsheets and statistics programs write them."""

import math
import re
from collections.abc import Callable, Iterable

from mci_assets.core.cells import UNKNOWN

UNDEFINED = UNKNOWN | {"", "inf", "-inf", "#div/0!", "#value!", "#num!", "#null!", "--undefined--"}
NUMBER = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?")
EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def is_undefined(cell: str) -> bool:
    return cell.casefold() in UNDEFINED


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(_bare(cell)))


def is_quantity(cell: str) -> bool:
    """A column of `0.42 s` is meant as numbers, and must not pass for text."""
    return is_number(re.sub(r"(?i)\s*(m?s|sec|min|k?hz|db|[cm]m|px|words|wpm)$", "", cell))


def number_reader(cells: Iterable[str]) -> Callable[[str], float | None]:
    """Make a reader for one table, whose own numbers show whether its decimal mark is a comma."""
    telling = [n for n in map(_bare, cells) if NUMBER.fullmatch(n) and not EITHER_WAY.fullmatch(n)]
    last_marks = [(n, max(".,", key=n.rfind)) for n in telling]
    shown = {mark for n, mark in last_marks if n.count(mark) == 1}
    decimal, thousands = (",", ".") if shown == {","} else (".", ",")
    grouped = re.compile(rf"[+-]?[1-9]\d{{0,2}}([{thousands}]\d{{3}})+([{decimal}]\d*)?")

    def read(cell: str) -> float | None:
        if is_undefined(cell):
            return None
        digits = _bare(cell)
        if len(shown) != 1 and "," in digits and EITHER_WAY.fullmatch(digits):
            raise ValueError("could have a decimal comma or a thousands separator. Write it without either")
        digits = digits.replace(thousands, "") if grouped.fullmatch(digits) else digits
        if not NUMBER.fullmatch(digits) or len(re.findall("[.,]", digits)) > 1:
            raise ValueError("is not a number. Write one, or leave the cell empty")
        value = float(digits.replace(",", "."))
        return value if math.isfinite(value) else None

    return read


def _bare(cell: str) -> str:
    """Drop a percent sign, and spaces between thousands."""
    return re.sub(r"\s*%$|(?<=\d)[\s'](?=\d{3}\b)", "", cell.lower().replace("\u2212", "-"))
