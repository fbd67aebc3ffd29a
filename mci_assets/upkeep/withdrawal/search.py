"""Searching a whole study for an id, whatever the plan believed."""

import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from mci_assets.core.files import is_readable
from mci_assets.store.git_history import GitHistory
from mci_assets.store.linked_folders import MIRROR, files_under
from mci_assets.study.folder import Study
from mci_assets.study.params import Params
from mci_assets.upkeep.withdrawal.history import History
from mci_assets.upkeep.withdrawal.id_tables import SHORTEST_UNMISTAKABLE_ID
from mci_assets.upkeep.withdrawal.owners import IdTables, Owners

MOST_BYTES = 300_000_000
HEAD_BYTES = 4096
# Databases, PDFs, older Office files and SPSS's. Media and weights would match any short id by chance.
DOCUMENTS = (b"SQLite format 3", b"%PDF", b"\xd0\xcf\x11\xe0", b"$FL")
MARKUP = re.compile(r"<[^<>]*>")


class Search:
    """Finds an id in names and text. A short number may be a score, so it counts only as a row's id."""

    def __init__(self, study: Study, person: str, owners: Owners, params: Params, tables: IdTables) -> None:
        self._study, self._person, self._owners = study, person, owners
        self._params, self._tables = params, tables
        self._is_long = len(person) >= SHORTEST_UNMISTAKABLE_ID
        self._reads_text = self._is_long or (len(person) > 1 and not person.isdigit())
        self._id = re.compile(rf"(?<![A-Za-z0-9])(?<!\d\.){re.escape(person)}(?![A-Za-z0-9])")
        self._longer_ids = [other for other in owners.people - {person} if self._id.search(other)]

    def names_them(self, text: str) -> bool:
        if self._person not in text:
            return False
        for other in self._longer_ids:
            text = text.replace(other, " ")
        return bool(self._id.search(text))

    def in_files(self) -> Iterator[str]:
        """Search all but git's and DVC's own stores."""
        study = self._study
        for file in self._files():
            name = file.relative_to(study.root).as_posix()
            inner = name.removeprefix("data/")
            is_numbered = file.is_relative_to(study.private) or file.is_relative_to(study.review)
            if not os.access(file, os.R_OK) and file.exists():
                yield f"{name}, which may not be read and so was not searched"
            elif not (is_numbered and self._person.isdigit()) and self._in_name(inner):
                yield f"{name}, whose name holds the id"
            elif (where := self._in_content(inner, file, self._params)) is not None:
                yield f"{name}, which holds the id{where}"

    def in_versions(self, history: History) -> Iterator[str]:
        found: dict[tuple[str, str], bool] = {}
        for version in history.versions:
            folder = "results" if version.is_of_results else "data"
            for name, file in history.files(version.listing).items():
                if (key := (f"{folder}/{name}", file.name)) not in found:
                    is_named = folder == "data" and not version.owners.of(name) and self._in_name(name)
                    inner = name if folder == "data" else key[0]
                    found[key] = is_named or self._in_content(inner, file, version.params) is not None
        for name in sorted({name for (name, _), holds_id in found.items() if holds_id}):
            yield f"a version of {name} in DVC's cache"

    def in_git(self, git: GitHistory) -> Iterator[str]:
        if not self._reads_text:
            return
        named = {n for n, content in git.files() if self.names_them(f"{n}\n{_text_of(content)}")}
        yield from (f"{name} in git's history" for name in sorted(named))
        if any(self.names_them(_text_of(text)) for text in git.other_texts):
            yield "a commit's message or a staged file in git"

    def _files(self) -> Iterable[Path]:
        study = self._study
        skipped = {study.root / ".git", study.root / ".dvc" / "cache", study.root / MIRROR}
        files = {file for top in (study.data, study.results) for file, _ in files_under(top)}
        for folder, folders, names in os.walk(study.root):
            folders[:] = [name for name in folders if Path(folder, name) not in skipped]
            files |= {Path(folder, name) for name in names} if names or folders else {Path(folder)}
            files |= {Path(folder, name) for name in folders if not os.access(Path(folder, name), os.R_OK)}
        return sorted(files)

    def _in_name(self, name: str) -> bool:
        return not self._owners.of(name) - {self._person} and self.names_them(name)

    def _in_content(self, name: str, file: Path, params: Params) -> str | None:
        """Give None for a file without the id. Otherwise name its row, if it has one."""
        if not is_readable(file) or file.stat().st_size > MOST_BYTES:
            return None
        table = self._tables.read(name, file, params)
        for row in table.rows if table else []:
            if row.participant == self._person:
                return f" in row {row.number}" + (f" of the sheet '{row.sheet}'" if row.sheet else "")
        return "" if self._reads_text and any(map(self.names_them, self._texts(name, file))) else None

    def _texts(self, name: str, file: Path) -> Iterator[str]:
        with file.open("rb") as content:
            head = content.read(HEAD_BYTES)
        if head.startswith(b"PK\x03\x04"):
            with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(file) as archive:
                yield "\n".join(archive.namelist())
                small = (member for member in archive.infolist() if member.file_size <= MOST_BYTES)
                yield from (self._shown(m.filename, _text_of(archive.read(m))) for m in small)
        elif head.startswith(DOCUMENTS):
            if self._is_long:
                yield file.read_bytes().replace(b"\0", b"").decode(errors="replace")
        elif _text_of(head):
            yield self._shown(name, _text_of(file.read_bytes()))

    def _shown(self, name: str, text: str) -> str:
        """Within tags, P17 is a cell's address or part of a picture."""
        has_tags = name.endswith((".xml", ".html", ".svg"))
        return MARKUP.sub(" ", text) if has_tags and self._person in text else text


def _text_of(content: bytes) -> str:
    """Give nothing for what is not text."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16", errors="replace")
    return "" if b"\0" in content[:HEAD_BYTES] else content.decode(errors="replace")
