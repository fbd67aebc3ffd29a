"""Synthetic inputs, small studies and reference scores that the tests and the benchmarks share."""

import os
from pathlib import Path

import mci_assets  # noqa: F401  Switches telemetry off before a peer is imported.

DATA = Path(os.environ.get("MCI_TEST_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()
