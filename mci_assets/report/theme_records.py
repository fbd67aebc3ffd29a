"""A theme's metrics, as metrics.json and MLflow hold them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from mci_assets.analysis.theme_evaluation import Evaluation
from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.analysis.theme_statistics import Statistics
from mci_assets.evaluation.validation import ModelResult
from mci_assets.store.code_version import code_version
from mci_assets.store.tracking import Record, Tracker
from mci_assets.store.versioning import dvc_data_version
from mci_assets.study.params_file import all_settings

DECIMALS = 4


def theme_metrics(
    run: ThemeRun, evaluation: Evaluation | None, test: dict[str, Any], statistics: Statistics
) -> dict[str, Any]:
    normal, impaired = run.training.cohort.class_sizes.tolist()
    metrics: dict[str, Any] = {
        "participants": normal + impaired,
        "impaired": impaired,
        "normal": normal,
        "recordings": len(run.training.entries),
        "folds": len(run.splits),
    }
    if evaluation is None:
        return metrics | {
            "primary": None,
            "verdict": "too_few",
            "models": {},
            "baselines": {},
            **statistics.record,
        }
    primary, outcomes = run.model_set.primary, evaluation.outcomes
    models = {name: run.results[name].metrics for name in run.model_set.models} | outcomes.models
    models[primary] = models[primary] | run.judgement.adjustment.metrics
    metrics |= {
        "repeats": len(run.primary_scores),
        "primary": primary,
        **run.judgement.record,
        "shuffles": run.judgement.shuffles,
        "outcomes": outcomes.outcome_of,
        "models": models,
        "families": evaluation.families,
        "baselines": evaluation.baselines | outcomes.baselines,
        **statistics.record,
    }
    return _rounded(metrics | ({"test": test} if test else {}))


def theme_settings(run: ThemeRun) -> dict[str, Any]:
    sections = {*run.params.for_task(run.theme.task), "labels"}
    return {name: value for name, value, _ in all_settings(run.params) if name.split(".")[0] in sections}


def mlflow_job(run: ThemeRun, metrics: Mapping[str, Any], model: Path) -> Callable[[Tracker], str]:
    """Give the job that logs each model once per data and settings, and links to the primary one."""
    settings = theme_settings(run)
    tags = {
        "task": run.theme.task,
        "theme": run.theme.name,
        "data_version": run.data_version,
        "dvc_data_version": dvc_data_version(run.study.root) or "none",
        "code_version": code_version(),
    }
    of_primary = {"permutation_p": metrics["permutation_p"]}
    of_primary |= {f"baseline_{name}_auc": found.get("auc") for name, found in metrics["baselines"].items()}
    of_primary |= {name: metrics[name] for name in ("adjusted_p", "themes_tested")}
    tested = metrics.get("test", {})
    of_primary |= {f"test_{name}": value for name, value in tested.items() if isinstance(value, int | float)}
    keys, records = {}, {}
    for name, of_model in metrics["models"].items():
        is_primary = name == run.model_set.primary
        record = Record(
            name=f"{run.theme.task}/{run.theme.name}/{name}",
            metrics=of_model | {"participants": metrics["participants"]} | (of_primary if is_primary else {}),
            params=settings | {"model": name},
            tags=tags
            | {"model": name, "primary": str(is_primary).lower()}
            | ({"verdict": metrics["verdict"]} if is_primary else {}),
            children=_fold_records(run.results[name]) if name in run.results else [],
        )
        keys[name] = run.runner.digests.of([record.name, settings, run.data_version, record.metrics])
        records[keys[name]] = record
    primary = keys[run.model_set.primary]
    return lambda tracker: tracker.log_current(records, primary, model.as_posix())


def _fold_records(result: ModelResult) -> list[Record]:
    first_repeat = [fit for fit in result.fits if fit.repeat == 0]
    return [
        Record(
            f"fold {fit.fold + 1}",
            {**metrics, **fit.history.choices},
            {"fold": fit.fold + 1},
            curves=fit.history.curves,
        )
        for fit, metrics in zip(first_repeat, result.per_fold, strict=True)
    ]


def _rounded(metrics: dict[str, Any]) -> dict[str, Any]:
    """Digits beyond these differ between machines, and would clutter `dvc metrics diff`."""

    def rounded(name: str, value: Any) -> Any:
        if isinstance(value, float):  # No p is 0.
            return float(f"{value:.3g}") if name in ("p", "adjusted_p") else round(value, DECIMALS)
        return _rounded(value) if isinstance(value, dict) else value

    return {name: rounded(name, value) for name, value in metrics.items()}
