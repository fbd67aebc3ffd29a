"""What workspace.yaml loads: the assets of the tasks that the study has, its job and its automation."""

import os
from contextlib import suppress

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.errors import InputError
from mci_assets.defs.assets import study_assets
from mci_assets.defs.automation import automation_definitions
from mci_assets.defs.observing import observing_sensor
from mci_assets.defs.partitions import register_partitions, registered_tasks
from mci_assets.defs.resources import served_study, study_resource
from mci_assets.study.folder import Study
from mci_assets.study.params_file import read_params
from mci_assets.study.settings import AutomationSettings
from mci_assets.task.registry import declarations


def load_definitions() -> dg.Definitions:
    automation, tasks = AutomationSettings(), list(declarations())
    instance = dg.DagsterInstance.get() if "DAGSTER_HOME" in os.environ else None
    with suppress(InputError):  # The graph still loads, and the checks report the problem.
        study = Study.at(served_study().root)
        automation = read_params(study.params_file).automation
        inputs = OpenStudy(study).inputs
        tasks = [task for task in tasks if any(theme.task == task for theme in inputs.themes)] or tasks
        if instance:  # The keys must exist before the UI lists them, or `--partition` is checked.
            register_partitions(instance, inputs)
    tasks = registered_tasks(instance) if instance else tasks
    graph = dg.Definitions(
        assets=study_assets(tasks),
        sensors=[observing_sensor(tasks)],
        resources={"study": study_resource},
        executor=dg.in_process_executor,
    )
    return dg.Definitions.merge(graph, automation_definitions(automation))


defs = load_definitions()
