"""Dates as people write them. One that could be read two ways is refused."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache

BUDDHIST_ERA_OFFSET = 543
EARLIEST_YEAR = 1950
SPREADSHEET_EPOCH = date(1899, 12, 30)
DAY_AND_MONTH = re.compile(r"(?<![\d:/.\-])(\d\d?)([/.\- ]{1,3})(\d\d?)[/.\- ]{1,3}(\d{4}|\d\d)\b")
THAI_MONTHS = {
    "Jan": ("มกราคม", "ม.ค."),
    "Feb": ("กุมภาพันธ์", "ก.พ."),
    "Mar": ("มีนาคม", "มี.ค."),
    "Apr": ("เมษายน", "เม.ย."),
    "May": ("พฤษภาคม", "พ.ค."),
    "Jun": ("มิถุนายน", "มิ.ย."),
    "Jul": ("กรกฎาคม", "ก.ค."),
    "Aug": ("สิงหาคม", "ส.ค."),
    "Sep": ("กันยายน", "ก.ย."),
    "Oct": ("ตุลาคม", "ต.ค."),
    "Nov": ("พฤศจิกายน", "พ.ย."),
    "Dec": ("ธันวาคม", "ธ.ค."),
}
OTHER_SCRIPTS = {name: month for month, names in THAI_MONTHS.items() for name in names}
OTHER_SCRIPTS |= {"พ.ศ.": "", "年": "-", "月": "-", "日": ""}
NOT_A_DATE = "is not a whole date. Write it as 2024-03-01"


def date_reader(column: Iterable[str], chosen_order: str | None) -> Callable[[str], date]:
    """Make a reader for one column. Its own dates may settle whether the day or the month comes first."""
    order = chosen_order or _order_shown(column)

    @cache
    def read(cell: str) -> date:
        cell = _western(cell)
        if re.fullmatch(r"[2-7]\d{4}([.,]\d+)?", cell):
            day = SPREADSHEET_EPOCH + timedelta(days=int(cell[:5]))
        elif match := _day_and_month(cell):
            day = _numeric_date(match, order)
        else:
            day = _other_date(cell)
        if not EARLIEST_YEAR <= day.year <= date.today().year + 1:
            raise ValueError(f"would be in the year {day.year}. Write it as 2024-03-01")
        return day

    return read


def _western(cell: str) -> str:
    """Put digits, months and the Buddhist era in western form. 29 February 2567 exists only as 2024."""
    if not cell.isascii():
        cell = re.sub(r"\d", lambda digit: str(int(digit[0])), cell)
        for written, western in OTHER_SCRIPTS.items():
            cell = cell.replace(written, western)
    return re.sub(r"\b25\d\d\b", lambda year: str(int(year[0]) - BUDDHIST_ERA_OFFSET), cell)


def _day_and_month(cell: str) -> re.Match[str] | None:
    """Find a date in digits whose year comes last. After a month's name, digits are a day and a year."""
    return (
        None
        if re.search(r"(?i)jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec|^\d{4}", cell)
        else DAY_AND_MONTH.search(cell)
    )


def _order_shown(column: Iterable[str]) -> str | None:
    numeric = [match for cell in set(column) if (match := _day_and_month(_western(cell)))]
    shown = {"day_first" for match in numeric if int(match[1]) > 12}
    shown |= {"month_first" for match in numeric if int(match[3]) > 12}
    shown = shown or {"day_first" for match in numeric if "." in match[2]}
    return shown.pop() if len(shown) == 1 else None


def _numeric_date(match: re.Match[str], order: str | None) -> date:
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    if order is None and first != second:
        raise ValueError(
            "could have the day or the month first. Write it as 2024-03-01, "
            "or set `tables.date_order` in params.yaml"
        )
    month, day = (second, first) if order == "day_first" else (first, second)
    try:
        return date(year + 2000 if year < 100 else year, month, day)
    except ValueError:
        raise ValueError(f"is no date, read {(order or 'day_first').replace('_', ' ')}. Correct it") from None


def _other_date(cell: str) -> date:
    with suppress(ValueError):
        return date.fromisoformat(cell)
    if not re.search(r"(?i)[a-z]{3}|^\d{4}\D|^\d{8}", cell):  # 010203 is three dates.
        raise ValueError(NOT_A_DATE)
    from dateutil import parser

    try:  # Two defaults give two results if the cell leaves a part out.
        (day,) = {
            parser.parse(cell, default=default, ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        }
    except (ValueError, ArithmeticError):
        raise ValueError(NOT_A_DATE) from None
    return day
