"""When a run takes an assistant process. It does not import Dagster, so that both can start at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.store.assistant import assisting, hand_over, is_assisted
from mci_assets.store.workers import worker_count
from mci_assets.study.inputs import Theme


@contextmanager
def assistant_for(opened: OpenStudy, themes: Sequence[Theme]) -> Iterator[None]:
    """If models will be fitted, have another core open MLflow and the libraries while this one measures."""
    will_fit = any(min(theme.class_sizes) > 1 and not opened.is_current(theme) for theme in themes)
    if is_assisted() or not will_fit or worker_count(opened.inputs.params.compute.workers) == 1:
        yield
        return
    with assisting():
        opened.track(lambda _: None)  # If it fails, so does the first job that is waited for.
        hand_over(_import_for_fitting)
        yield


def _import_for_fitting() -> None:
    for module in ("mci_assets.evaluation.validation", "sklearn.tree", "matplotlib.figure"):
        import_module(module)
