"""The graph as Dagster's definitions: what Materialize and `dagster asset materialize` run."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.defs.graph import STUDY_INPUTS, STUDY_REPORT, UP_TO_DATE, CodeVersions, Node, Stage, nodes_of
from mci_assets.defs.inputs import ERRORS, WARNINGS
from mci_assets.defs.materializer import Events, Materializer, asset_key
from mci_assets.defs.partitions import FOLDS_BY_THEME, THEMES
from mci_assets.defs.resources import served_study
from mci_assets.defs.runs import run_events, update_everything

warnings.filterwarnings("ignore", "Parameter `backfill_policy`", dg.BetaWarning)

# A Dagster run holds one kind of partition, so a task has three steps.
STEPS: dict[str, tuple[Stage, ...]] = {
    "measure": ("read", "measure"),
    "train": ("train",),
    "evaluate": ("evaluate",),
}
Work = Callable[[Materializer, dg.AssetExecutionContext], Events]


def study_assets(tasks: Sequence[str]) -> list[dg.AssetsDefinition]:
    code = CodeVersions(served_study())
    whole = dg.AssetSpec(
        STUDY_INPUTS,
        description="All of the study's tables, files and settings, hashed together.",
        group_name="study",
        skippable=True,
    )
    report = dg.AssetSpec(
        STUDY_REPORT,
        description="report.html, metrics.json and recordings.csv. It brings every theme up to date first.",
        deps=[STUDY_INPUTS, *(asset_key(node.key) for node in nodes_of(tasks, "evaluate"))],
        group_name="study",
        code_version=code.of_report(tasks),
        skippable=True,
    )
    is_current = dg.AssetCheckSpec(UP_TO_DATE.name, asset=STUDY_REPORT, description=UP_TO_DATE.description)
    return [
        _step(STUDY_INPUTS, [whole], [], lambda materializer, _: materializer.observe(again=True)),
        *(
            _task_step(f"{task}_{step}", nodes_of([task], *STEPS[step]), code)
            for task in tasks
            for step in STEPS
        ),
        _step(
            STUDY_REPORT,
            [report],
            [is_current],
            lambda materializer, _: update_everything(materializer),
            tasks,
        ),
    ]


def _task_step(name: str, nodes: Sequence[Node], code: CodeVersions) -> dg.AssetsDefinition:
    def work(materializer: Materializer, context: dg.AssetExecutionContext) -> Events:
        folds: dict[str, list[int]] = {}
        for key in context.partition_keys:
            fold, _, theme_key = key.rpartition("|")
            folds.setdefault(theme_key, []).extend([int(fold) - 1] if fold else [])
        selected = [node for node in nodes if asset_key(node.key) in context.selected_asset_keys]
        for theme, node in product(materializer.inputs.themes, selected):
            if theme.task == node.task and theme.key in folds:
                yield from materializer.materialize(node, theme, folds[theme.key] or None, again=True)

    specs, checks = [], list[dg.AssetCheckSpec]()
    for node in nodes:
        key, described = asset_key(node.key), {check.name: check.description for check in node.checks}
        if node.name == "raw_recordings":
            described = {
                name: f"{text} `mci check` gives the details." for name, text in (ERRORS | WARNINGS).items()
            }
        checks += [dg.AssetCheckSpec(name, asset=key, description=text) for name, text in described.items()]
        specs.append(
            dg.AssetSpec(
                key,
                description=node.description,
                deps=[asset_key(parent.key) for parent in node.parents],
                group_name=node.task,
                code_version=code.of(node),
                partitions_def=FOLDS_BY_THEME[node.task] if node.stage == "train" else THEMES[node.task],
                skippable=True,
            )
        )
    return _step(name, specs, checks, work, [nodes[0].task])


def _step(
    name: str,
    specs: Sequence[dg.AssetSpec],
    checks: Sequence[dg.AssetCheckSpec],
    work: Work,
    tasks: Sequence[str] = (),
) -> dg.AssetsDefinition:
    """The assets are skippable because the materializer reports them, in place of an output."""

    @dg.multi_asset(
        name=name,
        specs=specs,
        check_specs=checks,
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def step(context: dg.AssetExecutionContext, study: dg.ResourceParam[OpenStudy]) -> Iterator[Any]:
        yield from run_events(
            context.op_execution_context,
            study,
            lambda materializer: work(materializer, context) if context.selected_asset_keys else iter(()),
            measured=lambda: [t for t in study.themes() if t.task in tasks and context.selected_asset_keys],
        )

    return step
