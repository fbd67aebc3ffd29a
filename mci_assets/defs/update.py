"""Bringing a study up to date. Dagster is imported only if something is stale."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.analysis.summary import ThemeSummary
from mci_assets.core.files import remove
from mci_assets.store.assistant import assisting, hand_over
from mci_assets.store.locking import exclusive
from mci_assets.store.runner import Count
from mci_assets.store.versioning import dvc_data_version, record_data_version
from mci_assets.store.workers import worker_count
from mci_assets.study.folder import Study
from mci_assets.study.inputs import Theme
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
            with _assistant_for(opened, chosen):
                from mci_assets.defs.runs import update_here

                update_here(opened, task, theme, announce)
            chosen = opened.themes(task, theme)  # Cutting a battery renews them.
        remove(study.last_failure)
        opened.digests.save()
        return Update(
            opened.counts(chosen), [summary for theme in chosen if (summary := opened.summary(theme))]
        )


@contextmanager
def _assistant_for(opened: OpenStudy, themes: Sequence[Theme]) -> Iterator[None]:
    """If models will be fitted, have another core open MLflow and the libraries while this one measures."""
    will_fit = any(min(theme.class_sizes) > 1 and not opened.is_current(theme) for theme in themes)
    if not will_fit or worker_count(opened.inputs.params.compute.workers) == 1:
        yield
        return
    with assisting():
        opened.track(lambda _: None)  # If it fails, so does the first job that is waited for.
        hand_over(_import_for_fitting)
        yield


def _import_for_fitting() -> None:
    for module in ("mci_assets.evaluation.validation", "sklearn.tree", "matplotlib.figure"):
        import_module(module)
