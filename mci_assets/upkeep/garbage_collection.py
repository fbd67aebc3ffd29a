"""Freeing the store of what the study no longer uses."""

from collections.abc import Iterable
from pathlib import Path

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.files import remove
from mci_assets.store.entries import all_entries, store_in
from mci_assets.store.locking import exclusive
from mci_assets.store.runner import IdleRunner
from mci_assets.study.folder import Study
from mci_assets.study.inputs import Theme


def collect_garbage(study: Study) -> tuple[int, int]:
    """Remove unused entries, and give their number and bytes."""
    with exclusive(study.private):
        opened = OpenStudy(study)
        used = entries_in_use(opened, opened.inputs.themes)
        unused = set(all_entries(store_in(study.private))) - used
        if stale := [theme for theme in opened.inputs.themes if not opened.is_current(theme)]:
            # An interrupted run may have left hours of fitting, which the next one will pick up.
            finished = min(opened.finished_at(theme) for theme in stale)
            unused = {entry for entry in unused if entry.stat().st_mtime <= finished}
        size = sum(file.stat().st_size for entry in unused for file in entry.rglob("*"))
        for entry in unused:
            remove(entry)
        return len(unused), size


def entries_in_use(opened: OpenStudy, themes: Iterable[Theme]) -> set[Path]:
    """List all that a current theme used, and the measures of any other theme's recordings."""
    runner = IdleRunner(opened.study.private, digests=opened.digests)
    names: set[str] = set()
    for theme in themes:
        if opened.is_current(theme):
            names |= opened.stamped_entries(theme)
        else:
            recordings = [entry.recording for entry in theme.entries]
            opened.inputs.params.task(theme.task, recordings, runner, opened.study.prompts).measure()
    return {runner.store / name for name in names | set(runner.entries())}
