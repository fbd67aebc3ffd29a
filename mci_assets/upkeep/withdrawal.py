"""Erasing a participant who withdrew consent."""

from dataclasses import dataclass, replace
from pathlib import Path

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.errors import InputError
from mci_assets.core.files import remove
from mci_assets.store.dvc_cache import DvcCache
from mci_assets.store.entries import all_entries, store_in
from mci_assets.store.versioning import record_data_version
from mci_assets.study.findings import Findings
from mci_assets.study.folder import Study
from mci_assets.study.inputs import Theme, examine
from mci_assets.study.params_file import read_params
from mci_assets.study.removals import KnownFiles
from mci_assets.study.withdrawal import remove_rows
from mci_assets.upkeep.garbage_collection import entries_in_use
from mci_assets.upkeep.participant_files import find_traces, themes_in_results

ALWAYS_OUT_OF_REACH = (
    "backups, other clones, folders that you imported from, and models or results copied elsewhere"
)


@dataclass(frozen=True)
class Listing:
    """What will be erased, and what cannot be."""

    rows: list[str]
    files: list[str]
    themes: list[str]
    """Their results and models go, until the next run makes them without this person."""
    store_entries: int
    dvc_objects: int
    dvc_versions: int
    out_of_reach: list[str]


class Erasure:
    """Make it and carry it out under the study's lock. It does not need the study to be free of problems."""

    def __init__(self, study: Study, person: str) -> None:
        self._study, self._person = study, person
        self._params = read_params(study.params_file)
        self._cache = DvcCache.of(study.root)
        self._traces = find_traces(study, self._params, person, self._cache)
        self._opened = OpenStudy(study)
        self._opened.inputs = examine(study, self._opened.digests, Findings())
        remaining = [self._without_person(theme) for theme in self._opened.inputs.themes]
        self._themes = (
            themes_in_results(study.results / "recordings.csv", person) | self._evaluated_with_person()
        )
        if not (self._traces.rows or self._traces.files or self._traces.versions or self._themes):
            raise InputError(
                f"This study holds nothing of a participant '{person}'. Check the id's spelling."
            )
        # Old entries do not say whose they are, so only those known to be someone else's may stay.
        self._entries = set(all_entries(store_in(study.private))) - entries_in_use(self._opened, remaining)
        present = [study.data / name for name in sorted(self._traces.files) if (study.data / name).exists()]
        self._files = [file for file in present if file.parent.resolve().is_relative_to(study.data.resolve())]
        self._elsewhere = [
            f.resolve() for f in present if not f.resolve().is_relative_to(study.data.resolve())
        ]

    def listing(self) -> Listing:
        in_cache = self._cache.objects.resolve() if self._cache else self._study.root
        return Listing(
            rows=self._traces.rows,
            files=[f"data/{self._study.name_of(file)}" for file in self._files],
            themes=sorted(self._themes),
            store_entries=len(self._entries),
            dvc_objects=len(self._traces.cached),
            dvc_versions=len(self._traces.versions),
            out_of_reach=[
                *(
                    f"data/{name}, which is someone else's recording too"
                    for name in sorted(self._traces.shared_files)
                ),
                *(
                    f"{file}, which lies outside the study"
                    for file in self._elsewhere
                    if not file.is_relative_to(in_cache)
                ),
                *(f"{file}, which no table lists but whose name holds the id" for file in self._namesakes()),
                *(f"the DVC remote '{name}'" for name in (self._cache.remotes if self._cache else ())),
                ALWAYS_OUT_OF_REACH,
            ],
        )

    def carry_out(self) -> None:
        """Rows go last but for the records of names, so an interrupted erasure can be run again."""
        study = self._study
        derived = [
            parent / theme
            for theme in self._themes
            for parent in (study.results, study.review, study.theme_records)
        ]
        derived += [study.results / "plots"] if self._themes else []
        derived += [file for file in study.results.glob("*") if file.is_file() and self._themes]
        for path in [*self._entries, *derived, *self._files, study.last_failure]:
            remove(path)
        for path in [
            *sorted(self._traces.cached, key=lambda file: file.suffix),
            *(self._cache.scratch if self._cache else ()),
        ]:
            remove(path)
        remove_rows(study, self._params, self._person)
        KnownFiles(study).drop(self._traces.files)
        self._opened.digests.drop(study.data / name for name in self._traces.files)
        if self._params.automation.version_data:
            record_data_version(study.root)

    def _without_person(self, theme: Theme) -> Theme:
        return replace(theme, entries=[e for e in theme.entries if e.recording.participant != self._person])

    def _evaluated_with_person(self) -> set[str]:
        """A run that stopped before its report has left results that recordings.csv does not list."""
        listed = (
            t for t in self._opened.inputs.themes if len(self._without_person(t).entries) < len(t.entries)
        )
        return {f"{theme.task}/{theme.key}" for theme in listed}

    def _namesakes(self) -> list[Path]:
        inputs = self._opened.inputs
        listed = {*inputs.listed_files, *inputs.matched_files, *self._files}
        files = (file for file in self._study.data.rglob("*") if file.is_file() and file not in listed)
        return [f.relative_to(self._study.root) for f in files if self._person in str(self._study.name_of(f))]
