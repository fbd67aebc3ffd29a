"""What workspace.yaml loads."""

import os
from contextlib import suppress

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.errors import InputError
from mci_assets.defs.automation import automation_definitions
from mci_assets.defs.graph import graph_definitions
from mci_assets.defs.partitions import register_partitions
from mci_assets.defs.resources import served_study
from mci_assets.study.folder import Study
from mci_assets.study.params_file import read_params
from mci_assets.study.settings import AutomationSettings


def _load() -> dg.Definitions:
    automation = AutomationSettings()
    with suppress(InputError):  # The graph still loads, and a run reports the problem.
        study = Study.at(served_study().root)
        automation = read_params(study.params_file).automation
        if "DAGSTER_HOME" in os.environ:
            # The keys must exist before the UI lists them, or `--partition` is checked.
            register_partitions(dg.DagsterInstance.get(), OpenStudy(study).inputs)
    return dg.Definitions.merge(graph_definitions(), automation_definitions(automation))


defs = _load()
