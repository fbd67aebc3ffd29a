"""The versions of the code that a saved model depends on: its measures, and its own way of predicting."""

from collections.abc import Iterable

from mci_assets.core.files import read_json
from mci_assets.evaluation.learner import Learner
from mci_assets.store.fingerprints import fingerprint, name_of
from mci_assets.task.declaration import Declaration

SHARED = "measuring"


def measure_versions(task: Declaration, measures: Iterable[str]) -> dict[str, str]:
    """Version each measure by its own function, and by the code that all of the task's measures share."""
    functions = {name: group.function for group in task.measures for name in group.meanings}
    return {
        name: _joined(_version(task, SHARED), _version(task, functions.get(name) or SHARED))
        for name in measures
    }


def learner_version(task: Declaration, learner: type[Learner]) -> str:
    return _version(task, name_of(learner))


def source_of(task: Declaration, part: str) -> str:
    """Hash the shared measuring code, a measure's function, or what a learner runs to predict."""
    functions = frozenset(group.function for group in task.measures if group.function)
    if part == SHARED:
        roots = [f"{task.implementation}.{method}" for method in ("usable_measures", "encode")]
        return fingerprint(*roots, without=functions).source
    methods = [""] if part in functions else [".load", ".predict"]
    return fingerprint(*(part + method for method in methods)).source


def _version(task: Declaration, part: str) -> str:
    source = source_of(task, part)
    listed = read_json(task.same_output, {}).get(part, {}) if task.same_output else {}
    return str(listed["same_as"]) if listed.get("source") == source else source


def _joined(shared: str, own: str) -> str:
    return shared if shared == own else f"{shared} {own}"
