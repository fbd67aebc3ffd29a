"""The `compute` section of params.yaml. Nothing in it makes a result stale."""

from typing import Any

from pydantic import Field

from mci_assets.core.hardware import Device
from mci_assets.core.settings import Settings

SLURM_LOGS = "slurm-logs"


class ComputeSettings(Settings):
    workers: int | None = Field(None, ge=1)
    """Worker processes, or Slurm jobs. By default one per core, as far as the models fit in memory."""
    device: Device = "auto"
    """Where networks run. `auto` takes a GPU if there is one: `cuda` is NVIDIA's, and `mps` a Mac's."""
    cluster: str | None = None
    """Work on Dask: a scheduler's address such as `tcp://127.0.0.1:8786`, or `slurm`."""
    slurm: dict[str, Any] = Field(default_factory=dict)
    """Arguments of dask-jobqueue's SLURMCluster, such as `{queue: short, walltime: "02:00:00"}`."""
