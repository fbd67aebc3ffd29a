"""MLflow's web interface behind the token, which `mlflow server` cannot ask for. `mci ui` runs it."""

import os
import sys
from pathlib import Path

from mlflow.server.constants import ARTIFACT_ROOT_ENV_VAR, BACKEND_STORE_URI_ENV_VAR

from mci_assets.core.token_guard import TOKEN_VARIABLE, listen, serve
from mci_assets.store.tracking import tracking_uri


def serve_mlflow(folder: Path, port: int) -> None:
    os.environ[BACKEND_STORE_URI_ENV_VAR] = tracking_uri(folder)
    os.environ[ARTIFACT_ROOT_ENV_VAR] = str(folder / "mlflow-artifacts")
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    from mlflow.server.fastapi_app import app  # It is built from the environment as it is imported.

    serve(app, listen(port), os.environ.pop(TOKEN_VARIABLE))


if __name__ == "__main__":
    serve_mlflow(Path(sys.argv[1]), int(sys.argv[2]))
