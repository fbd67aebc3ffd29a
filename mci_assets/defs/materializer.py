"""Keeps Dagster's records true to the study: it observes the inputs, and materializes what is behind them.

The events are written here and not by Dagster, which would give all partitions of a run one data version,
and would need a run for each kind of partition. Use a materializer only under the study's lock.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, cast

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy, Output
from mci_assets.core.errors import InputError
from mci_assets.defs.graph import STUDY_INPUTS, STUDY_REPORT, CodeVersions, Node, nodes_of
from mci_assets.defs.inputs import version_of
from mci_assets.defs.partitions import fold_key, register_partitions, registered_tasks
from mci_assets.store.tracking import theme_of
from mci_assets.store.versioning import record_data_version
from mci_assets.study.inputs import Theme
from mci_assets.study.reading import read_usable_inputs

Events = Iterator[dg.AssetMaterialization]

DATA_VERSION = "dagster/data_version"
UNREADABLE = "unreadable"

asset_key = dg.AssetKey.from_user_string


class Materializer:
    """Does each asset's work and yields its event. Store each event first: the next may point at it."""

    def __init__(
        self,
        instance: dg.DagsterInstance,
        opened: OpenStudy,
        announce: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.instance, self.opened, self._announce = instance, opened, announce
        try:
            self.inputs = opened.inputs
        except InputError:
            self.inputs = read_usable_inputs(opened.study, opened.digests)
        self.is_readable = not self.inputs.findings.problems
        if self.is_readable:
            register_partitions(instance, self.inputs)
        self.tasks = registered_tasks(instance)
        self._code = CodeVersions(opened.study)
        self._versions: dict[tuple[Node, Theme], str] = {}
        self._recorded: dict[str, dict[str, str]] = {}
        self._begun: set[str] = set()

    def observe(self, again: bool = False) -> Events:
        """Record each input that has changed."""
        last = latest_materializations(self.instance, [STUDY_INPUTS]).get(STUDY_INPUTS)
        before = (last.event_log_entry.tags or {}).get(DATA_VERSION) if last else None
        if again or before != self._study_version:
            counts = {"themes": len(self.inputs.themes), "problems": len(self.inputs.findings.problems)}
            yield self._event(STUDY_INPUTS, None, counts, self._study_version, {})
        for theme in self.inputs.themes if self.is_readable else []:
            for node in nodes_of([theme.task], "read"):
                # After a repair, this also clears a materialization that failed.
                yield from self.materialize(node, theme, again=before == UNREADABLE)

    def behind(self, node: Node, theme: Theme, folds: Collection[int] | None = None) -> dict[int, str]:
        """Give the partitions, by fold, that are missing or were made from other inputs or code."""
        partitions = self._partitions(node, theme, folds)
        if node.stage == "evaluate" and not self.opened.is_current(theme, [cast("Output", node.name)]):
            return partitions
        recorded, version = self._recorded_of(node.key), self._version(node, theme)
        return {fold: key for fold, key in partitions.items() if recorded.get(key) != version}

    def materialize(
        self, node: Node, theme: Theme, folds: Collection[int] | None = None, again: bool = False
    ) -> Events:
        """Materialize what is behind of an asset and of all before it. `again` repeats the asset itself."""
        for parent in node.parents:
            yield from self.materialize(parent, theme, folds)
        wanted = self._partitions(node, theme, folds) if again else self.behind(node, theme, folds)
        if not wanted:
            return
        if node.stage != "read" and self._begins(line := f"{theme.task}: {node.stage} {theme.key}"):
            self._announce(line)
        if node.stage == "evaluate":
            self.version_data()
        found = node.work(self.opened, theme, wanted)
        tags = self._pointers({parent.key: self._version(parent, theme) for parent in node.parents})
        count = None if node.stage == "read" else self.opened.run(theme).runner.counts().get(node.key)
        counts = count._asdict() if count else {}
        tags["dagster/code_version"] = self._code.of(node)
        if node.stage == "train":  # The runner counts the folds together.
            found = {
                fold: found[fold] | {f"theme_{name}": n for name, n in counts.items()} for fold in wanted
            }
        for fold, partition in wanted.items():
            metadata = found[fold] if node.stage == "train" else found | counts
            yield self._event(node.key, partition, metadata, self._version(node, theme), tags)

    def write_report(self) -> Events:
        from mci_assets.report.study_outputs import publish_report

        kept = {self.opened.records_of(theme) for theme in self.inputs.themes}
        if set(self.opened.study.theme_records.glob("*/*")) - kept:  # A theme has left the study.
            names = {(theme.task, theme.name.casefold()) for theme in self.inputs.themes}
            self.opened.track(lambda t: t.retire(lambda run: theme_of(run) not in names)).result()
        publish_report(self.opened)
        outputs = nodes_of(self.tasks, "evaluate")
        versions = {node.key: version_of(*sorted(self._recorded_of(node.key).values())) for node in outputs}
        # While any theme waits, the report shows results of earlier inputs.
        is_whole = all(map(self.opened.is_current, self.inputs.themes))
        tags = self._pointers(versions | {STUDY_INPUTS: self._study_version if is_whole else "earlier"})
        tags["dagster/code_version"] = self._code.of_report(self.tasks)
        report = self.opened.study.report
        metadata = {"report": dg.MetadataValue.path(report), "themes": len(self.inputs.themes)}
        yield self._event(STUDY_REPORT, None, metadata, self.opened.digests.of(report), tags)

    def version_data(self) -> None:
        """Results name the DVC version of their data, so record it before the first is written."""
        if self.inputs.params.automation.version_data and self._begins("dvc add"):
            record_data_version(self.opened.study.root)

    def _begins(self, what: str) -> bool:
        is_new = what not in self._begun
        self._begun.add(what)
        return is_new

    @cached_property
    def _study_version(self) -> str:
        if not self.is_readable:
            return UNREADABLE
        themes = self.inputs.themes
        return version_of(*(self._version(node, t) for t in themes for node in nodes_of([t.task], "read")))

    def _version(self, node: Node, theme: Theme) -> str:
        """An input's version is the hash of its content, and any other's that of its code and parents."""
        if (node, theme) not in self._versions:
            self._versions[node, theme] = (
                self.opened.digests.of(node.content(self.opened, theme))
                if node.content
                else version_of(self._code.of(node), *(self._version(p, theme) for p in node.parents))
            )
        return self._versions[node, theme]

    def _partitions(self, node: Node, theme: Theme, folds: Collection[int] | None) -> dict[int, str]:
        if node.stage != "train":
            return {0: theme.key}
        every = range(self.inputs.params.folds(theme.task))
        return {fold: fold_key(fold, theme.key) for fold in every if folds is None or fold in folds}

    def _recorded_of(self, key: str) -> dict[str, str]:
        if key not in self._recorded:
            tags = self.instance.event_log_storage.get_latest_tags_by_partition(
                asset_key(key), dg.DagsterEventType.ASSET_MATERIALIZATION, [DATA_VERSION]
            )
            self._recorded[key] = {partition: tags[partition][DATA_VERSION] for partition in tags}
        return self._recorded[key]

    def _pointers(self, versions: Mapping[str, str]) -> dict[str, str]:
        """Say what an asset was made from. It is stale once a parent differs from what it was then."""
        latest = latest_materializations(self.instance, list(versions))
        tags: dict[str, str] = {}
        for key, version in versions.items():
            tags[f"dagster/input_data_version/{key}"] = version
            tags[f"dagster/input_event_pointer/{key}"] = str(latest[key].storage_id if key in latest else 1)
        return tags

    def _event(
        self, key: str, partition: str | None, metadata: dict[str, Any], version: str, tags: dict[str, str]
    ) -> dg.AssetMaterialization:
        if partition:
            self._recorded_of(key)[partition] = version
        tags = tags | {DATA_VERSION: version, "dagster/data_version_is_user_provided": "true"}
        return dg.AssetMaterialization(asset_key(key), metadata=metadata, partition=partition, tags=tags)


def latest_materializations(
    instance: dg.DagsterInstance, keys: Sequence[str]
) -> dict[str, dg.EventLogRecord]:
    entries = (record.asset_entry for record in instance.get_asset_records(list(map(asset_key, keys))))
    return {e.asset_key.to_user_string(): last for e in entries if (last := e.last_materialization_record)}


def latest_of_partitions(
    instance: dg.DagsterInstance, key: str, partitions: Sequence[str]
) -> dg.AssetMaterialization | None:
    chosen = dg.AssetRecordsFilter(asset_key(key), asset_partitions=partitions)
    return next((r.asset_materialization for r in instance.fetch_materializations(chosen, 1).records), None)
