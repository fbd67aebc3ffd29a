"""Dagster's web interface behind the token, which `dagster dev` cannot ask for. `mci ui` runs it."""

import os
import sys
import time
from typing import Any

import dagster as dg
from dagster._core.execution.asset_backfill import AssetBackfillData
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster_graphql.implementation.execution import backfill
from dagster_webserver.app import create_app_from_workspace_process_context

from mci_assets.core.token_guard import TOKEN_VARIABLE, listen, serve

POLL_EVERY_MS = 2000


def _plan_preview(graph: Any, assets: Any, partitions: list[str], instance: Any) -> AssetBackfillData:
    """Materialize all names no partitions. Dagster launches that as all of them, but fails to preview it."""
    return AssetBackfillData.from_asset_partitions(
        graph, partitions or None, assets, instance, time.time(), all_partitions=not partitions
    )


def serve_dagster(workspace_file: str, port: int) -> None:
    vars(backfill)["create_asset_backfill_data_from_asset_partitions"] = _plan_preview
    token = os.environ.pop(TOKEN_VARIABLE)
    with (
        dg.DagsterInstance.get() as instance,
        WorkspaceProcessContext(instance, WorkspaceFileTarget([workspace_file]), dg.__version__) as workspace,
    ):
        app = create_app_from_workspace_process_context(workspace, live_data_poll_rate=POLL_EVERY_MS)
        serve(app, listen(port), token)


if __name__ == "__main__":
    serve_dagster(sys.argv[1], int(sys.argv[2]))
