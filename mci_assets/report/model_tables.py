"""Tables of how models did. Each is None where there is nothing to show."""

from collections.abc import Mapping, Sequence

from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.subgroups import FEWEST_PER_CLASS
from mci_assets.evaluation.validation import ModelResult
from mci_assets.report.wording import BASELINE_TITLES, model_title, with_interval
from mci_assets.task.tables_and_figures import Table

AUC = "AUC (95% interval)"
METRIC_TITLES = {
    "uar": "Balanced accuracy (UAR)",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "accuracy": "Accuracy",
    "f1": "F1",
    "macro_f1": "Macro F1",
}
MAIN_METRICS = ("uar", "sensitivity", "specificity")


def classifiers(models: Mapping[str, Metrics], primary: str, class_names: tuple[str, str]) -> Table | None:
    ordered = sorted((name for name in models if "auc" in models[name]), key=lambda name: name != primary)
    return _table(
        "models",
        "Each model, on people it had not seen",
        f"{class_names[1]} is the positive class. Quote the primary model: the best of several always looks "
        "better than it is.",
        {model_title(name) + " (primary)" * (name == primary): models[name] for name in ordered},
        metrics=list(METRIC_TITLES),
    )


def mmse_models(models: Mapping[str, Metrics]) -> Table | None:
    rows: list[list[str | float | None]] = [
        [model_title(name.removesuffix("_mmse")), metrics["rmse"], metrics["rmse_of_mean"], metrics["r2"]]
        for name, metrics in models.items()
        if "rmse" in metrics
    ]
    caption = "Typical error in MMSE points. A model is useful only if it errs less than guessing the mean."
    columns = ["", "RMSE", "RMSE of guessing the mean", "R²"]
    return Table("mmse_models", "Predicting the MMSE", caption, columns, rows) if rows else None


def test_set(metrics: Metrics | None) -> Table | None:
    return _table(
        "test_set",
        "The outside test set",
        "The final model, scored once on people marked `test`, who had no part in any fitting.",
        {"Final model": metrics} if metrics else {},
        counts={"participants": "People"},
        metrics=[*METRIC_TITLES, *(["rmse", "r2"] if metrics and "rmse" in metrics else [])],
    )


def baselines(results: Mapping[str, Metrics]) -> Table:
    absent = [title.lower() for name, title in BASELINE_TITLES.items() if name not in results]
    return Table(
        "baselines",
        "Against simpler explanations",
        "Baselines see nothing of what was said or shown, only how much. "
        "Demographics are age, sex, education and language; "
        "recording conditions are noise, level, bandwidth, brightness and site. "
        "In small or closely matched groups a baseline can fall well below 0.5, which means only chance."
        + (f" There was nothing to test for: {', '.join(absent)}." if absent else ""),
        ["", AUC, METRIC_TITLES["uar"], "Primary model's gain in AUC (95% interval)"],
        [
            [title, with_interval(results[name]), results[name]["uar"], with_interval(results[name], "gain")]
            for name, title in BASELINE_TITLES.items()
            if name in results
        ],
    )


def subgroups(results: Mapping[str, Metrics], class_names: tuple[str, str]) -> Table | None:
    return _table(
        "subgroups",
        "Subgroups",
        f"The primary model, where a subgroup has at least {FEWEST_PER_CLASS} people of each diagnosis.",
        results,
        counts={"impaired": class_names[1], "normal": class_names[0]},
    )


def other_views(results: Mapping[str, ModelResult]) -> Table:
    def spread(result: ModelResult, metric: str) -> str:
        return f"{result.fold_mean[metric]:.2f} ± {result.fold_sd[metric]:.2f}"

    return Table(
        "folds_and_recordings",
        "By recording and by fold",
        "For comparison with papers that report these. The spread between folds is not an interval.",
        [
            "",
            "AUC by recording",
            "UAR by recording",
            "AUC over folds, mean ± SD",
            "UAR over folds, mean ± SD",
        ],
        [
            [
                model_title(name),
                r.per_recording["auc"],
                r.per_recording["uar"],
                spread(r, "auc"),
                spread(r, "uar"),
            ]
            for name, r in results.items()
            if "auc" in r.metrics
        ],
    )


def fusion(results: Mapping[str, Metrics]) -> Table | None:
    return _table(
        "fusion",
        "Themes together",
        "Each person's mean score over the themes they attended. It inherits any confound of those themes.",
        results,
        counts={"participants": "People"},
    )


def _table(
    name: str,
    title: str,
    caption: str,
    results: Mapping[str, Metrics],
    counts: Mapping[str, str] | None = None,
    metrics: Sequence[str] = MAIN_METRICS,
) -> Table | None:
    counts = counts or {}
    columns = ["", *counts.values(), AUC, *(METRIC_TITLES.get(metric, metric.upper()) for metric in metrics)]
    rows: list[list[str | float | None]] = [
        [label, *map(found.get, counts), with_interval(found), *map(found.get, metrics)]
        for label, found in results.items()
    ]
    return Table(name, title, caption, columns, rows) if rows else None
