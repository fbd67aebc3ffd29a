"""Files that were there and are not. A disk may only be unmounted, so a person must accept their loss."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from mci_assets.core.files import read_json, write_json
from mci_assets.study.folder import Study

REMEDY = "Bring it back, or go on without it by `mci run --accept-removed`."


class KnownFiles:
    """What earlier runs used, by path within data/."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._file = study.private / "files.json"
        self._known: dict[str, list[str]] = read_json(
            self._file, {"listed": [], "matched": [], "accepted": []}
        )
        self._listed, self._accepted = set(self._known["listed"]), set(self._known["accepted"])

    def was_listed(self, file: Path) -> bool:
        return self._study.name_of(file) in self._listed

    def is_accepted(self, file: Path) -> bool:
        return self._study.name_of(file) in self._accepted

    def vanished_matches(self) -> list[str]:
        return self._absent(self._known["matched"])

    def accept_removals(self) -> None:
        accepted = self._absent(self._listed | self._accepted)
        matched = sorted(set(self._known["matched"]) - set(self.vanished_matches()))
        self._write(self._known | {"matched": matched, "accepted": accepted})

    def drop(self, names: Collection[str]) -> None:
        self._write({kind: [n for n in known if n not in names] for kind, known in self._known.items()})

    def remember(self, listed: Iterable[Path], matched: Iterable[Path]) -> None:
        self._write(
            {
                "listed": sorted(set(map(self._study.name_of, listed))),
                "matched": sorted(set(map(self._study.name_of, matched))),
                "accepted": self._absent(self._accepted),
            }
        )

    def _write(self, known: dict[str, list[str]]) -> None:
        if known != self._known:
            write_json(self._file, known)

    def _absent(self, names: Iterable[str]) -> list[str]:
        return sorted(name for name in names if not os.access(f"{self._study.data}/{name}", os.F_OK))
