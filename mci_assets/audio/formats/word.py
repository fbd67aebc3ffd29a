"""The text of a Word document, as Teams, Otter, Rev and typists save transcripts."""

import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn

from mci_assets.core.errors import Unusable

MOST_UNPACKED_BYTES = 100_000_000
BREAKS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
# Deleted, moved away, struck out, or in a text box.
SHOWN_RUNS = (
    ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent or ancestor::w:rt"
    " or w:rPr/w:strike[not(@w:val='0' or @w:val='false')])]"
)
PLAIN_RUNS = (
    ".//w:r[normalize-space(w:t)][not(w:rPr/*[self::w:b or self::w:i][not(@w:val='0' or @w:val='false')])]"
)
HEADING = "w:pPr/w:pStyle[starts-with(@w:val, 'Heading') or @w:val='Title']"


def word_text(file: Path) -> tuple[str, set[str]]:
    """Give a line for each paragraph or row of a table, with tracked changes accepted.

    Also give the paragraphs that stand out: a typist may mark titles or the examiner by type alone.
    """
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise Unusable("the Word document unpacks to over 100 MB")
        body = docx.Document(str(file)).element.body
    except (zipfile.BadZipFile, zlib.error, OpcError, KeyError, ValueError, SyntaxError) as error:
        raise Unusable(
            "the Word document is damaged, has a password, or is in an older format; save it again as .docx"
        ) from error
    paragraphs = [paragraph for paragraph in body.xpath("./w:p") if _text(paragraph).strip()]
    emphasised = [_text(one).strip() for one in paragraphs if one.xpath(HEADING) or not one.xpath(PLAIN_RUNS)]
    return "\n".join(_lines(body)), set(emphasised if len(emphasised) < len(paragraphs) else ())


def _text(paragraph: Any) -> str:
    """python-docx's own `text` leaves out tracked insertions."""
    parts = (part for run in paragraph.xpath(SHOWN_RUNS) for part in run)
    text = "".join(part.text or "" if part.tag == qn("w:t") else BREAKS.get(part.tag, "") for part in parts)
    return unicodedata.normalize("NFC", text.replace("\u00a0", " "))


def _lines(parent: Any) -> Iterator[str]:
    for child in parent:
        if child.tag == qn("w:p"):
            yield _text(child)
        elif child.tag == qn("w:tr") and len(cells := child.findall(qn("w:tc"))) > 1:
            yield "\t".join(" ".join(" ".join(_lines(cell)).split()) for cell in cells)
        else:
            yield from _lines(child)
