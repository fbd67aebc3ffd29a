"""The speech paper's table 1, for a study's own data."""

from collections.abc import Mapping

from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.validation import ModelResult
from mci_assets.task.table_cells import Cell, mean_and_sd
from mci_assets.task.tables_and_figures import Table

MODEL_TITLES = {
    "text": "Text",
    "audio": "Audio",
    "similarity": "Similarity",
    "combination": "Combination",
    "combined_similarity": "Combined similarity",
    "multimodal": "Multimodal",
    "linear": "Linear (not in the paper)",
    "families": "Families (not in the paper)",
}
CLASS_METRICS = {
    "uar": "UAR",
    "f1": "F1",
    "specificity": "Specificity",
    "sensitivity": "Sensitivity",
    "precision": "Precision",
}
SCORE_METRICS = {"rmse": "MMSE RMSE", "r2": "MMSE R²"}
HEADINGS = [*(f"{title} (%)" for title in CLASS_METRICS.values()), *SCORE_METRICS.values()]


def compare_models(results: Mapping[str, ModelResult]) -> Table:
    """Give each metric as the paper does: its mean and standard deviation over folds."""
    rows: list[list[Cell]] = []
    for name in (name for name in MODEL_TITLES if name in results):
        both = [results[model] for model in (name, f"{name}_mmse") if model in results]
        means = _metrics([result.fold_mean for result in both])
        sds = _metrics([result.fold_sd for result in both])
        rows.append([MODEL_TITLES[name], *map(_with_sd, means, sds, HEADINGS)])
    caption = (
        "Mean ± standard deviation over folds, after averaging each person's recordings. "
        "Only the primary model was chosen beforehand: the best of the rest will look better than it is."
    )
    return Table(
        "table_1", "Speech models compared (the paper's table 1)", caption, ["Model", *HEADINGS], rows
    )


def compare_by_language(results: Mapping[str, ModelResult], people: Mapping[str, int]) -> Table:
    """Pool the folds, since one fold may hold only one or two speakers of a language."""
    rows: list[list[Cell]] = []
    for language, count in people.items():
        for name in (name for name in MODEL_TITLES if name in results):
            both = [results[m].per_language[language] for m in (name, f"{name}_mmse") if m in results]
            rows.append([language or "unknown", count, MODEL_TITLES[name], both[0]["auc"], *_metrics(both)])
    caption = "The same models and folds, scored on each language's speakers with the folds pooled."
    columns = ["Language", "People", "Model", "AUC", *HEADINGS]
    return Table("table_1_by_language", "Speech models by language", caption, columns, rows)


def _metrics(tables: list[Metrics]) -> list[float | None]:
    found = {name: value for table in tables for name, value in table.items() if value is not None}
    percentages = [100 * found[name] if name in found else None for name in CLASS_METRICS]
    return [*percentages, *(found.get(name) for name in SCORE_METRICS)]


def _with_sd(mean: float | None, sd: float | None, heading: str) -> Cell:
    return mean_and_sd(mean, sd, 2 if heading in SCORE_METRICS.values() else 1)
