"""The graph, declared once, and a job for each stage of it."""

from typing import Literal

import dagster as dg

from mci_assets.defs.partitions import FOLDS_BY_THEME
from mci_assets.defs.report import study_report
from mci_assets.defs.resources import study_resource
from mci_assets.defs.shared import task_assets
from mci_assets.task.registry import declarations

Stage = Literal["measure", "train", "evaluate"]
STAGES: tuple[Stage, ...] = ("measure", "train", "evaluate")
REPORT_JOB = "write_report"

ASSETS = {name: task_assets(task) for name, task in declarations().items()}


def job_name(task: str, stage: Stage) -> str:
    return f"{task}_{stage}"


def graph_definitions() -> dg.Definitions:
    """A Dagster job holds one kind of partition, so each task has three."""
    jobs = [
        dg.define_asset_job(
            job_name(task, stage), [asset for asset in assets if _stage(task, asset) == stage]
        )
        for task, assets in ASSETS.items()
        for stage in STAGES
    ]
    return dg.Definitions(
        assets=[*(asset for assets in ASSETS.values() for asset in assets), study_report],
        jobs=[*jobs, dg.define_asset_job(REPORT_JOB, [study_report])],
        resources={"study": study_resource},
        executor=dg.in_process_executor,
    )


def _stage(task: str, asset: dg.AssetsDefinition) -> Stage:
    if asset.partitions_def is FOLDS_BY_THEME[task]:
        return "train"
    return "evaluate" if dg.AssetKey([task, "trained_models"]) in asset.dependency_keys else "measure"
