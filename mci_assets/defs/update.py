"""Bringing a study up to date. Dagster is imported only if something is stale."""

from collections.abc import Callable
from dataclasses import dataclass

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.analysis.summary import ThemeSummary
from mci_assets.core.files import remove
from mci_assets.defs.assistance import assistant_for
from mci_assets.store.locking import exclusive
from mci_assets.store.runner import Count
from mci_assets.store.versioning import dvc_data_version, record_data_version
from mci_assets.study.folder import Study
from mci_assets.study.removals import KnownFiles
from mci_assets.study.setup.scaffold import prepare_study


@dataclass(frozen=True)
class Update:
    counts: dict[str, Count]
    """By asset key."""
    summaries: list[ThemeSummary]


def update_study(
    study: Study,
    task: str | None = None,
    theme: str | None = None,
    accept_removed: bool = False,
    announce: Callable[[str], None] = lambda _: None,
) -> Update:
    """Materialize what is stale among the chosen themes, and the report."""
    with exclusive(study.private):
        prepare_study(study)
        if accept_removed:
            KnownFiles(study).accept_removals()
        opened = OpenStudy(study)
        chosen = opened.themes(task, theme)
        is_current = all(map(opened.is_current, chosen))
        if is_current and opened.inputs.params.automation.version_data and not dvc_data_version(study.root):
            record_data_version(study.root)
        if not (is_current and opened.report_is_current()):
            with assistant_for(opened, chosen):
                from mci_assets.defs.runs import update_here

                update_here(opened, task, theme, announce)
            chosen = opened.themes(task, theme)  # Cutting a battery renews them.
        remove(study.last_failure)
        opened.digests.save()
        return Update(
            opened.counts(chosen), [summary for theme in chosen if (summary := opened.summary(theme))]
        )
