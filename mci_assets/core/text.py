"""Text files, as people save them."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from mci_assets.core.errors import Unusable

CODE_PAGES = {"th": "cp874", "zh": "gb18030"}
WESTERN_CODE_PAGE = "cp1252"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def first_few(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def inert(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell


def code_page_of(language: str | None) -> str:
    """Name the encoding in which Windows saves this language."""
    return CODE_PAGES.get(language or "", WESTERN_CODE_PAGE)


def read_text(file: Path, code_page: str = WESTERN_CODE_PAGE) -> str:
    """Decode UTF-8, UTF-16 or one code page. Open-ended detection reads Thai as Cyrillic."""
    return str(_reading(file, code_page))


def encoding_of(file: Path, code_page: str = WESTERN_CODE_PAGE) -> str:
    """Name the encoding that writes a file's text back as it was."""
    reading = _reading(file, code_page)
    return "utf_8_sig" if reading.bom and reading.encoding == "utf_8" else reading.encoding


def _reading(file: Path, code_page: str) -> CharsetMatch:
    """Take Unicode if it is valid: the library's own ranking can put mojibake above it."""
    content = file.read_bytes()
    readings = [
        reading
        for encodings in (["utf_8", "utf_16"], [code_page])
        if (reading := from_bytes(content, cp_isolation=encodings, threshold=math.inf).best()) is not None
    ]
    if not readings:
        raise Unusable(f"the text is not UTF-8, UTF-16 or {code_page}; save it as UTF-8")
    # A word in a code page, such as 图片 or หญิง, can be valid UTF-8 for a few letters that nobody meant.
    foreign = "".join(set(re.findall(r"[A-Za-z]?[^\0-\x7f]+[A-Za-z]?", str(readings[0]))))
    by_accident = code_page in CODE_PAGES.values() and re.fullmatch("[\u0100-\u07ff]{1,3}", foreign)
    return readings[-1 if by_accident and not readings[0].bom else 0]
