"""Emptying rows of an xlsx workbook, in its own XML.

No row moves, so formulas, links, merged cells and charts stay right. openpyxl would drop the values that
formulas last gave, which are all that we read.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping, Set
from pathlib import Path
from typing import Any
from xml.dom.minidom import Document, Element, parseString

BOOK = "xl/workbook.xml"
CONTENT_TYPES = "[Content_Types].xml"


class _Package:
    """A workbook's parts. minidom keeps the namespace prefixes, which Excel relies on."""

    def __init__(self, file: Path) -> None:
        with zipfile.ZipFile(file) as archive:
            self.parts = {name: archive.read(name) for name in archive.namelist()}
        self._opened: dict[str, Document] = {}

    def find(self, part: str, tag: str) -> list[Element]:
        if part not in self.parts:
            return []
        if part not in self._opened:
            self._opened[part] = parseString(self.parts[part])
        return _below(self._opened[part], tag)

    def links(self, part: str, kind: str) -> Iterator[tuple[Element, str]]:
        """Give each relationship of one kind, with the part that it leads to."""
        folder, name = posixpath.split(part)
        for link in self.find(f"{folder}/_rels/{name}.rels", "Relationship"):
            if link.getAttribute("Type").endswith(f"/{kind}"):
                target = posixpath.normpath(posixpath.join(folder, link.getAttribute("Target")))
                yield link, target.removeprefix("/")

    def content(self) -> bytes:
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name, part in self.parts.items():
                written = self._opened[name].toxml("UTF-8", True) if name in self._opened else part
                archive.writestr(zipfile.ZipInfo(name), written, zipfile.ZIP_DEFLATED)
        return content.getvalue()


def workbook_without(file: Path, rows: Mapping[str, Set[int]]) -> bytes | None:
    """Empty these rows of each named sheet. Give None if the archive is not xlsx."""
    book = _Package(file)
    if BOOK not in book.parts:
        return None
    sheets = {link.getAttribute("Id"): part for link, part in book.links(BOOK, "worksheet")}
    for sheet in book.find(BOOK, "sheet"):
        if numbers := rows.get(sheet.getAttribute("name")):
            _empty_cells(book, sheets[_link_id(sheet)], numbers)
            _remove_links_and_notes(book, sheets[_link_id(sheet)], numbers)
    _empty_unused_strings(book, list(sheets.values()))
    # Excel rebuilds its order of calculation, but calls a workbook damaged if that names an empty cell.
    for link, chain in list(book.links(BOOK, "calcChain")):
        _remove(
            link, *(o for o in book.find(CONTENT_TYPES, "Override") if chain in o.getAttribute("PartName"))
        )
        book.parts.pop(chain, None)
    return book.content()


def _empty_cells(book: _Package, sheet: str, numbers: Set[int]) -> None:
    merged = [cells.getAttribute("ref") for cells in book.find(sheet, "mergeCell")]
    holds_for_others = {span.partition(":")[0] for span in merged if not _rows_in(span) <= numbers}
    number = 0
    for row in book.find(sheet, "row"):
        number = int(row.getAttribute("r") or number + 1)
        for cell in _below(row, "c") if number in numbers else []:
            if cell.getAttribute("r") not in holds_for_others:
                # A formula that was filled down is stored only in its first cell.
                own = (f for f in _below(cell, "f") if not _rows_in(f.getAttribute("ref")) - numbers)
                _remove(*own, *_below(cell, "v"), *_below(cell, "is"))
                if cell.hasAttribute("t"):
                    cell.removeAttribute("t")


def _remove_links_and_notes(book: _Package, sheet: str, numbers: Set[int]) -> None:
    def theirs(part: str, tag: str) -> list[Element]:
        return [found for found in book.find(part, tag) if _rows_in(found.getAttribute("ref")) <= numbers]

    _remove(*theirs(sheet, "hyperlink"))
    used = set(map(_link_id, book.find(sheet, "hyperlink")))
    _remove(*(link for link, _ in book.links(sheet, "hyperlink") if link.getAttribute("Id") not in used))
    _remove(*(group for group in book.find(sheet, "hyperlinks") if not used))
    for kind, note, text in (("comments", "comment", "text"), ("threadedComment", "threadedComment", "text")):
        for _, part in book.links(sheet, kind):
            _remove(
                *(
                    child
                    for found in theirs(part, note)
                    for t in _below(found, text)
                    for child in t.childNodes
                )
            )


def _empty_unused_strings(book: _Package, sheets: list[str]) -> None:
    """Text lies in one list for the whole workbook, where it would outlive its cell."""
    cells = (cell for sheet in sheets for cell in book.find(sheet, "c") if cell.getAttribute("t") == "s")
    used = {int(text.toxml()) for cell in cells for value in _below(cell, "v") for text in value.childNodes}
    for _, part in book.links(BOOK, "sharedStrings"):
        for index, string in enumerate(book.find(part, "si")):
            if index not in used:
                _remove(*(child for text in _below(string, "t") for child in text.childNodes))


def _below(node: Document | Element, tag: str) -> list[Element]:
    return list(node.getElementsByTagNameNS("*", tag))


def _link_id(element: Element) -> str:
    return next((value for name, value in element.attributes.items() if name.endswith(":id")), "")


def _rows_in(cells: str) -> set[int]:
    ends = list(map(int, re.findall(r"\d+", cells)))
    return set(range(min(ends), max(ends) + 1)) if ends else set()


def _remove(*nodes: Any) -> None:
    for node in nodes:
        node.parentNode.removeChild(node)
