"""What is kept of an evaluated theme, from which the study's report is put together."""

from typing import Any

from pydantic import BaseModel

from mci_assets.task.tables_and_figures import Figure, Table


class ThemeSummary(BaseModel):
    task: str
    theme: str
    data_version: str
    metrics: dict[str, Any]
    """The theme's part of metrics.json."""
    sentence: str
    cautions: list[str]
    sections: dict[str, list[Table | Figure]]
    methods: str
    dictionary: dict[str, str]
    recordings: list[dict[str, str | None]]
    """Its rows of results/recordings.csv. These and `centred_scores` hold ids, and stay out of the report."""
    features: dict[str, dict[str, float | None]] = {}
    """By `recording_id`."""
    scores: dict[str, float] = {}
    """By `recording_id`: the primary model's out-of-fold score, as a mean over the repeats."""
    warnings: dict[str, list[str]] = {}
    """By `recording_id`, for each recording that was measured. With `settled`, it serves `mci review`."""
    settled: dict[str, int | str] = {}
    centred_scores: dict[str, tuple[int, float]]
    confounds: dict[str, list[tuple[dict[str, str | float], dict[str, str | float]]]] = {}
    """By id, what is stated and what is measured of each recording of the first visit. For fusion."""
    roc: list[tuple[float, float]]
    mlflow_url: str | None = None
