"""Deciding which files are one person's alone, in data/ today and in its versions."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from pathlib import Path

from mci_assets.core.files import content_hash, is_readable
from mci_assets.store.dvc_cache import is_cached, object_name
from mci_assets.store.linked_folders import MIRROR, files_under
from mci_assets.study.folder import Study
from mci_assets.study.tables.recordings import within
from mci_assets.upkeep.withdrawal.history import Version
from mci_assets.upkeep.withdrawal.owners import Owners, is_the_study_s, key_of


class TheirFiles:
    """The files that are one person's alone, and those that may be and so stay.

    Today's tables overrule older ones about the same content, since ids get corrected. A name alone proves
    nothing: it may since have been given to someone else's recording.
    """

    def __init__(
        self,
        study: Study,
        person: str,
        today: Owners,
        versions: Sequence[Version],
        earlier: Owners,
        hashes: Set[str],
        chosen: Set[str],
        mixed: Set[str],
    ) -> None:
        """`hashes` are of what runs measured as theirs, `chosen` the files that the user has named, and
        `mixed` the tables that hold other people's rows too.
        """
        self._study, self._person, self._today, self._earlier = study, person, today, earlier
        self._hashes, self._chosen, self._mixed = hashes, chosen, mixed
        self._recorded: dict[tuple[str, str], set[str]] = defaultdict(set)
        for version in versions:
            for name, content in version.listing.items():
                self._recorded[key_of(name), content] |= version.owners.of(name)
        self._contents = {content for (_, content), people in self._recorded.items() if people == {person}}
        self._contents -= {content for (_, content), people in self._recorded.items() if people - {person}}
        self._live: dict[str, str | None] = {}
        self.erased: list[Path] = []
        self.unlisted: list[Path] = []
        """Those of them that only earlier records show to be theirs."""
        self.left: list[str] = []
        corrections = (study.name_of(file) for file in study.corrections.rglob("*") if file.is_file())
        named = {*today.files, *earlier.files, *map(key_of, corrections)}
        self.names = {n for n in named if person in today.of(n) | earlier.of(n)} | chosen
        """Every path within data/ that was ever theirs."""
        self.own = {name for name in sorted(self.names) if self._decide(name)}
        """Those of them that are nobody else's today."""
        outside = {cell for o in (today, earlier) for cell, people in o.outside.items() if person in people}
        self.left += [f"{cell}, which a row names outside data/" for cell in sorted(outside)]

    def in_version(self, name: str, content: str) -> bool:
        name, alone = key_of(name), {self._person}
        if is_the_study_s(self._study, name) or name in self._mixed:
            return False
        recorded, today = self._recorded.get((name, content), set()), self._today.of(name)
        if name in self._chosen:
            return not recorded - alone
        if today and self._person in today | recorded and today != recorded:
            if (live := self._live_content(name)) == content:
                return today == alone and name in self.own
            if live is None and today - alone:  # Out of reach, so it may be the very same.
                return False
        if people := recorded or today | self._earlier.of(name):
            return people == alone
        # Under a name that no table ever gave, as before it was renamed.
        return content in self._contents and not os.path.lexists(self._study.data / name)

    def other_ids(self) -> set[str]:
        """Name the ids under which older tables list what is now known to be this person's."""
        theirs = (
            people for (name, content), people in self._recorded.items() if self.in_version(name, content)
        )
        return set().union(*theirs) - {self._person, ""}

    def copies(self) -> Iterator[str]:
        """Find files in data/ that no table lists, and that are byte for byte one of theirs."""
        sizes = {file.stat().st_size for file in self.erased if file.is_file()} - {0}
        contents = {content_hash(file) for file in self.erased if file.is_file()}
        for file, _ in files_under(self._study.data):
            name = self._study.name_of(file)
            is_unlisted = not self._today.of(name) and file not in self.erased and os.access(file, os.R_OK)
            if is_unlisted and file.stat().st_size in sizes and content_hash(file) in contents:
                yield f"data/{name}, which is a copy of one of their files"

    def _decide(self, name: str) -> bool:
        """Note what becomes of a file, and say whether its name is theirs alone."""
        file, shown = within(self._study.data)(name), f"data/{name}"
        place = Path(os.path.realpath(file))
        if is_the_study_s(self._study, name) or name in self._mixed:
            return False
        if self._today.of(name) - {self._person} or place in self._others_places:
            self.left.append(f"{shown}, which is listed for someone else too")
            return False
        if os.path.isdir(file):  # noqa: PTH112  Path.is_dir raises on an overlong name.
            self.left.append(f"{shown}, which a row names but which is a folder")
            return False
        is_sure = name in self._chosen or self._person in self._today.of(name)
        if os.path.isfile(file) and not (is_sure or self._is_as_recorded(name, file)):  # noqa: PTH113
            self.left.append(f"{shown}, which was once listed as theirs but may be another file now")
            return False
        erasable = list(self._erasable(name, file, place))
        self.erased += erasable
        self.unlisted += [] if is_sure else erasable
        return True

    def _erasable(self, name: str, file: Path, place: Path) -> Iterator[Path]:
        data = self._study.data.resolve()
        if os.path.lexists(mirrored := self._study.root / MIRROR / name) and not mirrored.is_dir():
            yield mirrored
        in_study = Path(os.path.realpath(file.parent)).is_relative_to(data)
        if file.is_symlink() or not in_study:
            if place.is_relative_to(data):
                inner = place.relative_to(data).as_posix()
                yield from [place] if place.is_file() and not is_the_study_s(self._study, inner) else []
            elif name not in self._chosen and not is_cached(place):
                reach = "outside the study" if place.exists() else "on a disk that is not there now"
                self.left.append(f"data/{name}, which is {place}, {reach}")
        if os.path.lexists(file) and (in_study or name in self._chosen):
            yield file

    def _is_as_recorded(self, name: str, file: Path) -> bool:
        recorded = self._recorded.get((name, self._live_content(name) or ""), set())
        was_shared = self._earlier.of(name) - {self._person}
        return recorded == {self._person} or (not was_shared and content_hash(file) in self._hashes)

    def _live_content(self, name: str) -> str | None:
        if name not in self._live:
            file = within(self._study.data)(name)
            self._live[name] = object_name(file) if is_readable(file) else None
        return self._live[name]

    @cached_property
    def _others_places(self) -> set[Path]:
        """Where other people's rows lead in the end. Equal files that DVC links to are not one file."""
        names = (name for name, people in self._today.files.items() if people - {self._person})
        places = (Path(os.path.realpath(within(self._study.data)(name))) for name in names)
        return {place for place in places if not is_cached(place)}
