"""The asset at the end of the graph."""

from typing import Any

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.defs.resources import redact_errors
from mci_assets.task.registry import declarations


@dg.asset(
    group_name="study",
    deps=[
        dg.AssetKey([task, name]) for task in declarations() for name in ("evaluation_reports", "final_model")
    ],
    check_specs=[
        dg.AssetCheckSpec("up_to_date", asset="study_report", description="No theme is stale or missing.")
    ],
)
def study_report(study: dg.ResourceParam[OpenStudy]) -> dg.MaterializeResult:  # type: ignore[type-arg]  # Dagster refuses a subscript.
    """report.html, metrics.json and recordings.csv, over all themes."""
    from mci_assets.report.study_outputs import publish_report

    with redact_errors(study):
        behind = [f"{theme.task}/{theme.name}" for theme in publish_report(study)]
    check = dg.AssetCheckResult(
        passed=not behind, severity=dg.AssetCheckSeverity.WARN, metadata={"behind": behind}
    )
    metadata: dict[str, Any] = {
        "report": dg.MetadataValue.path(study.study.report),
        "themes": len(study.themes()),
    }
    return dg.MaterializeResult(metadata=metadata, check_results=[check])
