"""The assets that every task has."""

from collections.abc import Collection, Sequence

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.pages import data_uri
from mci_assets.defs.factories import Check, Finding, by_fold, by_theme
from mci_assets.defs.inputs import input_asset
from mci_assets.store.steps import Exclusion
from mci_assets.study.inputs import Theme
from mci_assets.task.declaration import Asset, Declaration
from mci_assets.task.tables_and_figures import Figure

NONE_EXCLUDED = Check(
    "none_excluded", "Every recording could be used. `mci status` lists those that could not."
)
PEOPLE_APART = Check("people_kept_apart", "No participant is on both sides of a split.")
HAS_SIGNAL = Check("signal", "The primary model beats chance, and no confound explains it.")
MODEL_LOADS = Check("model_loads", "There is a model, and its folder loads on its own.")


def exclusions(results: Sequence[object]) -> Finding:
    excluded = sum(isinstance(result, Exclusion) for result in results)
    return Finding({"recordings": len(results), "excluded": excluded}, passed=not excluded)


def people_apart(opened: OpenStudy, theme: Theme, **metadata: int) -> Finding:
    run = opened.run(theme)
    people = run.training.cohort.people
    shared = sum(len(set(people[split.train]) & set(people[split.test])) for split in run.splits)
    return Finding(
        {"folds": len(run.splits), "participants": len(set(people)), **metadata}, passed=not shared
    )


def task_assets(task: Declaration) -> list[dg.AssetsDefinition]:
    """Lead a task's own assets into its table of measures, and that into the models."""
    measuring = [asset for asset in task.assets if not asset.per_fold]
    fitting = [asset for asset in task.assets if asset.per_fold]

    @by_theme(task.name, _last(measuring) or ["raw_recordings"], NONE_EXCLUDED)
    def features(opened: OpenStudy, theme: Theme) -> Finding:
        """The table of measures, with a row per recording."""
        return exclusions(opened.run(theme).task_measures)

    own = [_own_asset(task.name, asset) for asset in task.assets]
    return [input_asset(task.name), *own, features, *model_assets(task.name, _last(fitting) or ["features"])]


def _last(assets: Sequence[Asset]) -> list[str]:
    return [asset.name for asset in assets if not any(asset.name in other.after for other in assets)]


def _own_asset(task: str, asset: Asset) -> dg.AssetsDefinition:
    def measure(opened: OpenStudy, theme: Theme) -> Finding:
        return exclusions(getattr(opened.run(theme).task, asset.name)())

    def fit(opened: OpenStudy, theme: Theme, folds: Collection[int]) -> Finding:
        run = opened.run(theme)
        getattr(run.task, asset.name)(run.training.inputs, [s.train for s in run.folds_among(folds)])
        return people_apart(opened, theme)

    for work in (measure, fit):
        work.__name__, work.__doc__ = asset.name, asset.description
    if asset.per_fold:
        return by_fold(task, asset.after or ["features"], PEOPLE_APART)(fit)
    return by_theme(task, asset.after or ["raw_recordings"], NONE_EXCLUDED)(measure)


def model_assets(task: str, inputs: Sequence[str]) -> list[dg.AssetsDefinition]:
    @by_fold(task, inputs, PEOPLE_APART)
    def trained_models(opened: OpenStudy, theme: Theme, folds: Collection[int]) -> Finding:
        """Every model, fitted without a fold's participants and applied to them, in each repeat."""
        return people_apart(opened, theme, models=len(opened.run(theme).fit(folds)))

    @by_theme(task, ["trained_models"], HAS_SIGNAL)
    def evaluation_reports(opened: OpenStudy, theme: Theme) -> Finding:
        """Figures by participant, baselines, the verdict and the paper's tables, in results/ and MLflow."""
        from mci_assets.report.theme_outputs import publish_evaluation

        summary = publish_evaluation(opened, theme)
        metrics = summary.metrics
        metadata = {
            "finding": summary.sentence,
            "verdict": metrics["verdict"],
            "participants": metrics["participants"],
        }
        if summary.mlflow_url:
            plot = next(e for items in summary.sections.values() for e in items if isinstance(e, Figure))
            metadata |= metrics["models"][metrics["primary"]]
            metadata["mlflow"] = dg.MetadataValue.url(summary.mlflow_url)
            metadata["plot"] = dg.MetadataValue.md(f"![{plot.title}]({data_uri(plot.svg)})")
        return Finding(metadata, passed=metrics["verdict"] == "signal")

    @by_theme(task, ["trained_models"], MODEL_LOADS)
    def final_model(opened: OpenStudy, theme: Theme) -> Finding:
        """The primary model, refitted on everyone, as a portable folder for `mci predict`."""
        from mci_assets.analysis.saved_model import SavedModel
        from mci_assets.report.theme_outputs import publish_model

        folder = publish_model(opened, theme)
        if folder is None:
            return Finding({"verdict": "too_few"}, passed=False)
        card = SavedModel(folder).card
        return Finding(
            {"path": dg.MetadataValue.path(folder), "verdict": card.verdict, "people": len(card.people)}
        )

    return [trained_models, evaluation_reports, final_model]
