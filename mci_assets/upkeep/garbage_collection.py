"""Freeing the store of what the study no longer uses."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.errors import InputError
from mci_assets.core.files import remove
from mci_assets.core.recording import Recording
from mci_assets.store.entries import all_entries, store_in
from mci_assets.store.locking import exclusive_of_review
from mci_assets.store.runner import IdleRunner, NoResult
from mci_assets.study.folder import Study
from mci_assets.study.store_use import StoreUse
from mci_assets.task.registry import declaration_of


def collect_garbage(study: Study) -> tuple[int, int]:
    """Remove unused entries, and give their number and bytes."""
    with exclusive_of_review(study.private):
        opened = OpenStudy(study)
        themes = opened.inputs.themes
        stale = [theme for theme in themes if not opened.is_current(theme)]
        # A theme may be stale for a slight reason. Only its next run shows which networks it still needs.
        used = {entry for theme in themes for entry in opened.stamped_entries(theme)}
        for theme in stale:
            used |= entries_of(opened, theme.task, [entry.recording for entry in theme.entries])
        used |= entries_of_batteries(opened, opened.inputs.batteries.recordings)
        unused = entries_except(study, used)
        if stale:
            # An interrupted run may have left hours of fitting, which the next one will pick up.
            finished = min(opened.finished_at(theme) for theme in stale)
            unused = [entry for entry in unused if entry.stat().st_mtime <= finished]
        size = sum(file.stat().st_size for entry in unused for file in (entry, *entry.rglob("*")))
        for entry in unused:
            remove(entry)
        left = {_name(study, entry) for entry in all_entries(store_in(study.private))}
        for record in StoreUse.all_in(study):
            record.keep_only(left)
        return len(unused), size


def entries_except(study: Study, kept: Collection[str]) -> list[Path]:
    """List the store, but for these entries and the unfinished work on them."""
    return [entry for entry in all_entries(store_in(study.private)) if _name(study, entry) not in kept]


def entries_of(opened: OpenStudy, task_name: str, recordings: Sequence[Recording]) -> set[str]:
    """Name the entries that come from these recordings without any fitting. Nothing is computed."""
    runner = IdleRunner(opened.study.private, digests=opened.digests)
    task = opened.inputs.params.task(task_name, recordings, runner, opened.study.prompts)
    assets = [getattr(task, asset.name) for asset in declaration_of(task_name).assets if not asset.per_fold]
    for part in (*assets, task.measure):
        with suppress(NoResult, InputError):  # What cannot be asked for has left nothing in the store.
            part()
    return set(runner.entries())


def entries_of_batteries(opened: OpenStudy, battery_ids: Collection[str]) -> set[str]:
    """Name the entries behind the cutting of these batteries, which no theme lists. Nothing is computed."""
    runner = IdleRunner(opened.study.private, digests=opened.digests)
    if battery_ids:
        from mci_assets.study.battery.cutting import cut_batteries

        with suppress(InputError):
            cut_batteries(opened.inputs.batteries, battery_ids, runner)
    return set(runner.entries())


def _name(study: Study, entry: Path) -> str:
    return entry.with_suffix("").relative_to(store_in(study.private)).as_posix()
