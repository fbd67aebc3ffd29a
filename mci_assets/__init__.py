"""Study mild cognitive impairment in recorded interviews. For research, not diagnosis."""

import os
import time
from importlib import import_module
from typing import TYPE_CHECKING, Any

from mci_assets.core.errors import InputError
from mci_assets.version import __version__

if TYPE_CHECKING:
    from mci_assets.api import (
        analyse_table,
        cross_validate,
        extract_features,
        load_model,
        run_study,
        score_words,
        transcribe,
    )

__all__ = [
    "InputError",
    "__version__",
    "analyse_table",
    "cross_validate",
    "extract_features",
    "load_model",
    "run_study",
    "score_words",
    "transcribe",
]

IMPORTED_AT_NS = time.time_ns()

# These libraries report home by default, some at import, so this precedes every one of them.
os.environ.update(
    DAGSTER_DISABLE_TELEMETRY="1",
    DISABLE_SAFETENSORS_CONVERSION="1",
    DVC_NO_ANALYTICS="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    MLFLOW_DISABLE_TELEMETRY="true",
    MLFLOW_MODEL_CATALOG_URI="",
    ORT_DISABLE_TELEMETRY="1",
    PYTHAINLP_OFFLINE="1",
)
# What a Mac's GPU cannot do then runs on its processor. Torch reads this at import.
os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
# On Windows, torch and CTranslate2 each bring Intel's OpenMP, and the second to start ends the process.
# scikit-learn sets this too, but a worker may not have imported it.
if os.name == "nt":
    os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "True")
# Otherwise Whisper asks the system afresh for its memory in every layer, which can take half its time.
os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", "512")


def __getattr__(name: str) -> Any:
    """Import the interface on first use, so that every command and worker starts without it."""
    if name not in __all__:
        raise AttributeError(f"mci_assets has no attribute '{name}'")
    return getattr(import_module("mci_assets.api"), name)
