"""The study as the review page reads it."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.errors import InputError
from mci_assets.core.review_view import Settled
from mci_assets.store.digests import Digests
from mci_assets.study.battery.parts import battery_records
from mci_assets.study.corrections.from_review import NAME, Correction, correction_file, read_correction
from mci_assets.study.folder import Study
from mci_assets.study.inputs import Entry, Inputs
from mci_assets.study.reading import read_usable_inputs

Stamp = tuple[int, int, int] | None


class NotListed(LookupError):
    """No recording has this id, or no longer."""


@dataclass(frozen=True)
class LastRun:
    """What the last run found in one recording."""

    at: float
    warnings: list[str]
    settled: Settled


@dataclass(frozen=True)
class Contents:
    inputs: Inputs
    last_runs: Mapping[str, LastRun]


class CachedStudy:
    """A study's inputs, last run and corrections, each read again only when its files change."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._lock = threading.Lock()
        self._contents: tuple[object, Contents] | None = None
        self._corrections: dict[str, tuple[Stamp, Correction]] = {}

    def contents(self) -> Contents:
        with self._lock:
            marks = {file: _stamp(file) for file in self._watched()}
            if self._contents is None or self._contents[0] != marks:
                self._contents = marks, self._read()
            return self._contents[1]

    def entry(self, recording_id: str) -> Entry:
        """Give a recording as it is listed, without what was saved for it."""
        if (entry := self.contents().inputs.uncorrected.get(recording_id)) is None:
            raise NotListed
        return entry

    def correction(self, recording_id: str) -> Correction | None:
        file = correction_file(self.study, recording_id)
        if (stamp := _stamp(file)) is None:
            return None
        if (known := self._corrections.get(recording_id)) is None or known[0] != stamp:
            known = self._corrections[recording_id] = stamp, read_correction(file)
        return known[1]

    def _read(self) -> Contents:
        opened = OpenStudy(self.study)
        # These hashes are never saved: a withdrawal may be erasing the names beside them.
        inputs = read_usable_inputs(self.study, Digests(self.study.private))
        if inputs.findings.settings and not inputs.themes:
            raise InputError(*inputs.findings.settings)
        last_runs: dict[str, LastRun] = {}
        for theme in inputs.themes:
            if (stamp := _stamp(opened.summary_file(theme))) and (summary := opened.summary(theme)):
                at = stamp[0] / 1e9
                last_runs |= {key: LastRun(at, own, summary.settled) for key, own in summary.warnings.items()}
        return Contents(inputs, last_runs)

    def _watched(self) -> Iterable[Path]:
        study = self.study
        yield study.params_file
        yield from (path for path in study.data.glob("*") if path != study.corrections)
        yield from (path for path in study.corrections.rglob("[!.]*") if not NAME.fullmatch(path.name))
        yield from study.theme_records.glob("*/*/summary.json")
        yield from battery_records(study).glob("*")


def _stamp(file: Path) -> Stamp:
    try:
        about = file.stat()
    except OSError:
        return None
    return about.st_mtime_ns, about.st_size, about.st_ino
