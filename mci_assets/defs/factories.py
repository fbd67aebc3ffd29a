"""The two shapes of asset, by theme and by fold and theme, so that each asset only states its own work."""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.defs.partitions import FOLDS_BY_THEME, THEMES, folds_by_theme
from mci_assets.defs.resources import redact_errors
from mci_assets.study.inputs import Theme


@dataclass(frozen=True)
class Finding:
    """What an asset reports of one theme: counts and figures, never an id, a file name or text."""

    metadata: dict[str, Any]
    passed: bool = True


@dataclass(frozen=True)
class Check:
    name: str
    description: str


warnings.filterwarnings("ignore", "Parameter `(backfill_policy|owners)`", dg.BetaWarning)

ThemeWork = Callable[[OpenStudy, Theme], Finding]
FoldWork = Callable[[OpenStudy, Theme, Collection[int]], Finding]
Visits = Callable[[dg.AssetExecutionContext, OpenStudy], list[tuple[Theme, list[str], Finding]]]


def by_theme(task: str, deps: Sequence[str], check: Check) -> Callable[[ThemeWork], dg.AssetsDefinition]:
    """Make an asset of a function that handles one theme. It takes the function's name and docstring."""

    def decorate(work: ThemeWork) -> dg.AssetsDefinition:
        def visit(
            context: dg.AssetExecutionContext, opened: OpenStudy
        ) -> list[tuple[Theme, list[str], Finding]]:
            return [(t, [t.key], work(opened, t)) for t in _themes(opened, task, context.partition_keys)]

        return _asset(task, work, deps, check, THEMES[task], visit)

    return decorate


def by_fold(task: str, deps: Sequence[str], check: Check) -> Callable[[FoldWork], dg.AssetsDefinition]:
    """Make an asset of a function that handles some folds of one theme."""

    def decorate(work: FoldWork) -> dg.AssetsDefinition:
        def visit(
            context: dg.AssetExecutionContext, opened: OpenStudy
        ) -> list[tuple[Theme, list[str], Finding]]:
            keys = folds_by_theme(context)
            return [
                (t, list(keys[t.key].values()), work(opened, t, keys[t.key]))
                for t in _themes(opened, task, keys)
            ]

        return _asset(task, work, deps, check, FOLDS_BY_THEME[task], visit)

    return decorate


def _themes(opened: OpenStudy, task: str, keys: Collection[str]) -> list[Theme]:
    return [theme for theme in opened.inputs.themes if theme.task == task and theme.key in keys]


def _asset(
    task: str,
    work: ThemeWork | FoldWork,
    deps: Sequence[str],
    check: Check,
    partitions: dg.PartitionsDefinition[Any],
    visit: Visits,
) -> dg.AssetsDefinition:
    key = dg.AssetKey([task, work.__name__])

    @dg.asset(
        key=key,
        description=" ".join((work.__doc__ or "").split()),
        group_name=task,
        deps=[dg.AssetKey([task, name]) for name in deps],
        partitions_def=partitions,
        backfill_policy=dg.BackfillPolicy.single_run(),
        check_specs=[dg.AssetCheckSpec(check.name, asset=key, description=check.description)],
    )
    def materialize(
        context: dg.AssetExecutionContext, study: dg.ResourceParam[OpenStudy]
    ) -> dg.MaterializeResult:  # type: ignore[type-arg]  # Dagster refuses a subscript.
        with redact_errors(study):
            visited = visit(context, study)
        for theme, partition_keys, finding in visited:
            count = study.run(theme).runner.counts().get(key.to_user_string())
            for partition_key in partition_keys:
                context.add_asset_metadata(
                    finding.metadata | (count._asdict() if count else {}), partition_key=partition_key
                )
        failed = [theme.name for theme, _, finding in visited if not finding.passed]
        result = dg.AssetCheckResult(
            passed=not failed, severity=dg.AssetCheckSeverity.WARN, metadata={"failed_themes": failed}
        )
        return dg.MaterializeResult(check_results=[result])

    return materialize
