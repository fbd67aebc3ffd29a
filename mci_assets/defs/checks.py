"""Asset checks. Dagster shows one result per check, so each covers all themes, whichever ran last."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

import dagster as dg

from mci_assets.defs.graph import STUDY_REPORT, UP_TO_DATE, Check, Node, nodes_of
from mci_assets.defs.inputs import ERRORS, count_faults
from mci_assets.defs.materializer import (
    Materializer,
    asset_key,
    latest_materializations,
    latest_of_partitions,
)
from mci_assets.defs.partitions import FOLDS, THEMES, fold_key, registered_keys
from mci_assets.study.inputs import Theme


def changed_checks(
    materializer: Materializer, also: Collection[dg.AssetCheckKey] = ()
) -> Iterator[dg.AssetCheckEvaluation]:
    """Give the results that Dagster does not show yet, and `also` those that a run has promised."""
    results, instance = {r.asset_check_key: r for r in _results(materializer)}, materializer.instance
    shown = instance.event_log_storage.get_latest_asset_check_execution_by_key(list(results))
    made = latest_materializations(instance, list({key.asset_key.to_user_string() for key in results}))
    for key, result in results.items():
        event, asset = shown[key].event if key in shown else None, made.get(key.asset_key.to_user_string())
        last = event.dagster_event.event_specific_data if event and event.dagster_event else None
        # Dagster hides a result that is older than the asset's last materialization.
        is_recent = event and (not asset or asset.timestamp < event.timestamp)
        is_same = isinstance(last, dg.AssetCheckEvaluation) and last.metadata == result.metadata
        if key in also or not (is_recent and is_same):
            yield result


def _results(materializer: Materializer) -> Iterator[dg.AssetCheckEvaluation]:
    for task in materializer.tasks:
        for name, faults in count_faults(materializer.inputs, task, partial(_measured, materializer)).items():
            yield _result(f"{task}/raw_recordings", name, faults=faults)
    for node in nodes_of(materializer.tasks):
        for check in node.checks:
            yield _result(node.key, check.name, failed_themes=_failed_themes(materializer, node, check))
    opened, themes = materializer.opened, materializer.inputs.themes
    if not materializer.is_readable:
        behind = ["the study's input has a problem"]
    else:
        behind = [theme.full_name for theme in themes if not opened.is_current(theme)]
        behind = behind or ([] if opened.report_is_current() else ["the report"])
    yield _result(STUDY_REPORT, UP_TO_DATE.name, behind=behind)


def _measured(materializer: Materializer, theme: Theme) -> Collection[str]:
    is_current = materializer.is_readable and materializer.opened.is_current(theme, ["evaluation_reports"])
    return summary.features.keys() if is_current and (summary := materializer.opened.summary(theme)) else ()


def _failed_themes(materializer: Materializer, node: Node, check: Check) -> list[str]:
    if check is UP_TO_DATE and materializer.is_readable:
        return [
            t.key for t in materializer.inputs.themes if t.task == node.task and materializer.behind(node, t)
        ]
    themes = registered_keys(materializer.instance, THEMES[node.task])
    if check is UP_TO_DATE:
        return themes
    folds = (
        range(len(registered_keys(materializer.instance, FOLDS[node.task]))) if node.stage == "train" else []
    )
    latest = {
        theme: latest_of_partitions(
            materializer.instance, node.key, [fold_key(f, theme) for f in folds] or [theme]
        )
        for theme in themes
    }
    counts = {theme: event.metadata.get(check.faults) for theme, event in latest.items() if event}
    return [theme for theme, count in counts.items() if count and count.value]


def _result(key: str, name: str, **faults: Any) -> dg.AssetCheckEvaluation:
    severity = dg.AssetCheckSeverity.ERROR if name in ERRORS else dg.AssetCheckSeverity.WARN
    return dg.AssetCheckEvaluation(asset_key(key), name, not any(faults.values()), faults, severity=severity)
