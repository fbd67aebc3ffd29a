"""Tables of how models did. Each is None where there is nothing to show."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.subgroups import FEWEST_IN_SUBGROUP
from mci_assets.evaluation.validation import ModelResult
from mci_assets.report.wording import (
    BASELINE_TITLES,
    VERDICT_TITLES,
    confound_names,
    model_title,
    outcome_title,
    with_interval,
)
from mci_assets.task.table_cells import Cell, Numbers, mean_and_sd, p_value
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
        "better than it is. Its adjusted AUC is that among people who are alike in the known confounds.",
        {model_title(name) + " (primary)" * (name == primary): models[name] for name in ordered},
        metrics=list(METRIC_TITLES),
    )


def families(results: Mapping[str, Metrics]) -> Table | None:
    rows = [
        [name.replace("_", " ").capitalize(), with_interval(metrics), metrics["weight"]]
        for name, metrics in results.items()
    ]
    caption = (
        "Each family of measures in a model of its own, on people it had not seen, and its share of the "
        "weight when all are combined. These figures are not adjusted for confounds, and the best of "
        "several looks better than it is."
    )
    columns = ["Family", "AUC alone (95% interval)", "Share of the weight"]
    return Table("families", "Which kind of measure tells", caption, columns, rows) if rows else None


def outcome_models(models: Mapping[str, Metrics], outcome_of: Mapping[str, str]) -> Table | None:
    rows = [
        [
            model_title(name.removesuffix(f"_{outcome}")),
            outcome_title(outcome),
            *map(models[name].get, ("rmse", "rmse_of_mean", "rmse_of_demographics")),
            with_interval(models[name], "r2"),
            *(p_value(models[name].get(key)) for key in ("p", "adjusted_p")),
        ]
        for name, outcome in outcome_of.items()
    ]
    caption = (
        "RMSE is the typical error, in the outcome's own units. A model is useful only if it errs less than "
        "guessing the mean and less than demographics. p tests that its predictions rise with the truth, "
        "and adjusted p that they do among people who are alike in the known confounds."
    )
    columns = ["Model", "Outcome", "RMSE", "RMSE of guessing the mean", "RMSE of demographics"]
    columns += ["R² (95% interval)", "p", "Adjusted p"]
    return Table("mmse_models", "Predicting test scores", caption, columns, rows) if rows else None


def test_set(metrics: Mapping[str, Any] | None) -> Table | None:
    return _table(
        "test_set",
        "The outside test set",
        "The final model, scored once on people marked as test, who had no part in any fitting.",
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
        "recording conditions are what can be measured of the room, microphone or camera, and the site. "
        "In small or closely matched groups a baseline can fall well below 0.5, which means only chance, "
        "so no gain is claimed over it."
        + (f" There was nothing to test for: {', '.join(absent)}." if absent else ""),
        ["Baseline", AUC, METRIC_TITLES["uar"], "Primary model's gain in AUC (95% interval)"],
        [_baseline_row(title, results[name]) for name, title in BASELINE_TITLES.items() if name in results],
    )


def _baseline_row(title: str, found: Metrics) -> list[Cell]:
    area = found["auc"] if found["auc_low"] == found["auc_high"] else with_interval(found)
    gain = Numbers("none claimed") if (found["auc"] or 0.0) < 0.5 else with_interval(found, "gain")
    return [title, area, found["uar"], gain]


def subgroups(results: Mapping[str, Metrics], class_names: tuple[str, str]) -> Table | None:
    return _table(
        "subgroups",
        "Subgroups",
        f"The primary model, where a subgroup has at least {FEWEST_IN_SUBGROUP} people of each diagnosis.",
        results,
        counts={"impaired": class_names[1], "normal": class_names[0]},
        of="Subgroup",
    )


def other_views(results: Mapping[str, ModelResult]) -> Table:
    rows = [
        [
            model_title(name),
            *(result.per_recording[metric] for metric in ("auc", "uar")),
            *(mean_and_sd(result.fold_mean[metric], result.fold_sd[metric]) for metric in ("auc", "uar")),
        ]
        for name, result in results.items()
        if "auc" in result.metrics
    ]

    caption = "For comparison with papers that report these. The spread between folds is not an interval."
    columns = ["Model", "AUC by recording", "UAR by recording"]
    columns += ["AUC over folds, mean ± SD", "UAR over folds, mean ± SD"]
    return Table("folds_and_recordings", "By recording and by fold", caption, columns, rows)


def themes(results: Mapping[str, Mapping[str, Any]]) -> Table | None:
    """`results` has each theme's part of metrics.json, by its title."""
    return _table(
        "themes",
        "All themes",
        "Each theme's primary model, on people it had not seen.",
        {title: {**found["models"].get(found["primary"], {}), **found} for title, found in results.items()},
        counts={"participants": "People"},
        of="Theme",
    )


def fusion(results: Mapping[str, Mapping[str, Any]]) -> Table | None:
    return _table(
        "fusion",
        "Themes together",
        "Each person's mean score over the themes they attended. It is checked against confounds as a theme "
        "is. Against chance it is tested by a bound on its AUC, allowing for the number of themes. That is "
        "stricter than shuffling the labels, so a single theme may show a signal with the same AUC.",
        results,
        counts={"participants": "People"},
        of="Themes",
    )


def _table(
    name: str,
    title: str,
    caption: str,
    results: Mapping[str, Mapping[str, Any]],
    counts: Mapping[str, str] | None = None,
    metrics: Sequence[str] = MAIN_METRICS,
    of: str = "Model",
) -> Table | None:
    counts, titles = counts or {}, METRIC_TITLES | {"rmse": "RMSE", "r2": "R²"}
    columns = [of, *counts.values(), AUC, *(titles[metric] for metric in metrics)]
    rows: list[list[Cell]] = [
        [label, *map(found.get, counts), with_interval(found), *map(found.get, metrics)]
        for label, found in results.items()
    ]
    for heading, key, cell in (
        ("Adjusted AUC (95% interval)", "adjusted_auc", partial(with_interval, name="adjusted_auc")),
        ("Verdict", "verdict", _verdict),
    ):
        if any(key in found for found in results.values()):
            columns.append(heading)
            for row, found in zip(rows, results.values(), strict=True):
                row.append(cell(found) if key in found else None)
    return Table(name, title, caption, columns, rows) if rows else None


def _verdict(found: Mapping[str, Any]) -> str:
    return ": ".join(
        filter(None, [VERDICT_TITLES[found["verdict"]], confound_names(found.get("at_fault", ()))])
    )
