"""The graph of assets, made from the tasks' declarations.

Dagster calls an asset stale only when a direct parent has changed. So each asset names the inputs that it
rests on, beside the asset before it.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal, NamedTuple

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.defs import inputs, work
from mci_assets.store.code_version import remembered_fingerprint
from mci_assets.store.fingerprints import fingerprint
from mci_assets.study.folder import Study
from mci_assets.study.inputs import Theme
from mci_assets.task.declaration import Asset
from mci_assets.task.registry import declaration_of

Stage = Literal["read", "measure", "train", "evaluate"]
WRITERS = "mci_assets.report.theme_outputs"


class Check(NamedTuple):
    name: str
    description: str
    faults: str = ""
    """The count in a theme's metadata that must be 0."""


UP_TO_DATE = Check("up_to_date", "No theme is out of date or missing. `mci status` says why one is.")
NONE_EXCLUDED = Check(
    "none_excluded", "Every recording could be used. `mci status` lists the rest.", "excluded"
)
PEOPLE_APART = Check("people_kept_apart", "No participant is on both sides of a split.", "on_both_sides")


@dataclass(frozen=True, eq=False)
class Node:
    """An asset, with a partition per theme, or in the stage `train` per fold and theme."""

    key: str
    description: str
    stage: Stage
    work: Callable[[OpenStudy, Theme, Collection[int]], Any]
    """Gives the theme's metadata, or in the stage `train` each fold's."""
    parents: Sequence["Node"] = ()
    code: Sequence[str] = ()
    checks: Sequence[Check] = ()
    content: Callable[[OpenStudy, Theme], object] | None = None
    """What an input's data version is the hash of."""

    @property
    def task(self) -> str:
        return self.key.partition("/")[0]

    @property
    def name(self) -> str:
        return self.key.partition("/")[2]


STUDY_INPUTS, STUDY_REPORT = "study_inputs", "study_report"
REPORT_CODE = ["mci_assets.report.study_outputs:publish_report"]


@cache
def task_nodes(task: str) -> list[Node]:
    """Give a task's assets, each after its parents."""
    declared, nodes = declaration_of(task), dict[str, Node]()

    def add(name: str, description: str, stage: Stage, after: Sequence[str], does: Any, *code: str) -> None:
        rests_on = (
            ("raw_recordings", "measure_settings") if stage == "measure" else ("labels", "model_settings")
        )
        checks = {"measure": [NONE_EXCLUDED], "train": [PEOPLE_APART]}.get(stage, [])
        parents = [nodes[parent] for parent in (*after, *rests_on)]
        nodes[name] = Node(f"{task}/{name}", description, stage, does, parents, code, [UP_TO_DATE, *checks])

    def add_own(assets: Sequence[Asset], stage: Stage, first: Sequence[str], does: Any) -> Sequence[str]:
        for asset in assets:
            method = f"{declared.implementation}.{asset.name}"
            add(asset.name, asset.description, stage, asset.after or first, partial(does, asset.name), method)
        return [a.name for a in assets if not any(a.name in other.after for other in assets)] or first

    for name, (description, content, describe) in inputs.INPUTS.items():
        nodes[name] = Node(f"{task}/{name}", description, "read", describe, content=content)
    measured = add_own([a for a in declared.assets if not a.per_fold], "measure", [], work.measure)
    add(
        "features",
        "The table of measures, with a row per recording.",
        "measure",
        measured,
        work.features,
        f"{declared.implementation}.usable_measures",
    )
    fitted = add_own([a for a in declared.assets if a.per_fold], "train", ["features"], work.fit)
    add(
        "trained_models",
        "Every model, fitted without a fold's participants and applied to them, in each repeat.",
        "train",
        fitted,
        work.train,
        declared.implementation,
        "mci_assets.analysis.theme_run:ThemeRun.fit",
    )
    for name, description, does, writer in (
        ("evaluation_reports", "The verdict, tables and figures.", work.evaluate, "publish_evaluation"),
        ("final_model", "The primary model, refitted on everyone.", work.final_model, "publish_model"),
    ):
        add(
            name,
            description,
            "evaluate",
            ["trained_models"],
            does,
            declared.implementation,
            f"{WRITERS}:{writer}",
        )
    return list(nodes.values())


def nodes_of(tasks: Sequence[str], *stages: Stage) -> list[Node]:
    return [node for task in tasks for node in task_nodes(task) if not stages or node.stage in stages]


class CodeVersions:
    """The hash of the code behind each asset and all before it. A study remembers them between runs."""

    def __init__(self, study: Study) -> None:
        self._study, self._known = study, dict[str, str]()

    def of(self, node: Node) -> str:
        return self._version(node.key, node.code, node.parents)

    def of_report(self, tasks: Sequence[str]) -> str:
        return self._version(STUDY_REPORT, REPORT_CODE, nodes_of(tasks, "evaluate"))

    def _version(self, key: str, code: Sequence[str], parents: Sequence[Node]) -> str:
        if key not in self._known:
            if code and self._study.params_file.exists():
                own = remembered_fingerprint(self._study.private / f"code/assets/{key}.json", code)
            else:
                own = fingerprint(*code).with_libraries
            self._known[key] = inputs.version_of(own, *map(self.of, parents))
        return self._known[key]
