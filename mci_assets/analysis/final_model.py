"""Refitting a theme's primary model on everyone, into a folder that stands on its own."""

import shutil
import statistics
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from mci_assets.analysis.code_versions import learner_version, measure_versions
from mci_assets.analysis.model_card import CARD, ModelCard, SavedLearner, salted
from mci_assets.analysis.saved_norms import write_norms
from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.core.cells import folded
from mci_assets.core.files import write_text
from mci_assets.core.hardware import Hardware
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting, History, Learner
from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.outcomes import outcome_statistics
from mci_assets.evaluation.risk import fit_risk_scales
from mci_assets.evaluation.statistics.norms import fit_norms
from mci_assets.evaluation.training_range import fit_spreads
from mci_assets.evaluation.validation import ModelResult, fit_on, pool, recording_scores
from mci_assets.store.code_version import code_version
from mci_assets.store.steps import OUTPUT, Step
from mci_assets.task.base import ENCODER_FOLDER, PROMPTS_FOLDER

WEIGHTS = "weights"
LARGEST_COPIED_BYTES = 200_000_000


def fit_everyone(
    learner: Learner,
    inputs: pd.DataFrame,
    cohort: Cohort,
    seed: int,
    epochs: int | None,
    hardware: Hardware,
    folder: Path,
) -> History:
    model = fit_on(learner, inputs, cohort, np.arange(len(cohort)), Fitting(seed, epochs, folder, hardware))
    (folder / WEIGHTS).mkdir(exist_ok=True)
    model.save(folder / WEIGHTS)
    return model.history


FIT_EVERYONE = Step(
    "final_fit", fit_everyone, trains=True, model_bytes=lambda learner, **_: learner.model_bytes
)


def write_model(run: ThemeRun, folder: Path) -> None:
    """Write the primary classifier, and its MMSE twin where there is one."""
    primary = run.model_set.primary
    learners = {
        name: run.model_set.models[name]
        for name in (primary, f"{primary}_mmse")
        if name in run.model_set.models
    }
    inputs, cohort, seed, hardware = run.final_inputs, run.training.cohort, run.params.seed, run.task.hardware
    calls = (
        FIT_EVERYONE(
            learner, inputs, cohort, seed, _median_epochs(run.results[name]), hardware, folder=OUTPUT
        )
        for name, learner in learners.items()
    )
    fitted = run.runner.require(run.task.asset("final_model"), calls)
    for learner, stored in zip(learners.values(), fitted, strict=True):
        shutil.copytree(stored.folder / WEIGHTS, folder / learner.target)
    (folder / ENCODER_FOLDER).mkdir()
    run.task.export_encoder(run.training.inputs, folder / ENCODER_FOLDER)
    if not any((folder / ENCODER_FOLDER).iterdir()):
        (folder / ENCODER_FOLDER).rmdir()
    write_norms(fit_norms(run.visits), folder)
    card = _card(run, learners, _portable_settings(run, folder))
    _copy_prompt_tables(run.task.prompts, card.prompts, folder / PROMPTS_FOLDER)
    write_text(folder / CARD, card.model_dump_json(indent=1) + "\n")


def _copy_prompt_tables(source: Path | None, prompts: list[str], folder: Path) -> None:
    """New recordings must be measured by the same schemes and lists as the training ones."""
    starts = tuple(f"{folded(prompt)}." for prompt in prompts)
    for file in source.glob("*") if source else []:
        if folded(file.name).startswith(starts) and folded(file.suffix) == ".csv":
            folder.mkdir(exist_ok=True)
            shutil.copyfile(file, folder / file.name)


def _portable_settings(run: ThemeRun, folder: Path) -> dict[str, Any]:
    """Give the task's settings, with the small files that they name copied into the model's folder."""

    def portable(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {inner: portable(inner, each) for inner, each in value.items()}
        if isinstance(value, Path) and (value / CARD).is_file():
            return None  # What is taken from another model is in this one's folder already.
        if isinstance(value, Path) and value.is_file() and value.stat().st_size <= LARGEST_COPIED_BYTES:
            return Path(shutil.copyfile(value, folder / (name + value.suffix))).name
        return str(value) if isinstance(value, Path) else value

    sections = set(run.params.for_task(run.theme.task))
    if any(entry.recording.whole for entry in run.training.entries):
        sections.add("battery")
    settings = run.params.model_dump(include=sections)
    return {name: portable(name, value) for name, value in settings.items()}


def _median_epochs(result: ModelResult) -> int | None:
    epochs = [fit.history.epochs for fit in result.fits if fit.history.epochs]
    return round(statistics.median(epochs)) if epochs else None


def _card(run: ThemeRun, learners: dict[str, Learner], settings: dict[str, Any]) -> ModelCard:
    sample, result = run.training, run.primary_result
    cohort = sample.cohort
    # To a model fitted on everyone, the outer folds are its inner ones.
    scales = fit_risk_scales(cohort, pool(result.fits)[0])
    measures = sample.inputs.select_dtypes("number")
    files = {file for entry in sample.entries if (file := entry.recording.file or entry.recording.transcript)}
    return ModelCard(
        task=run.theme.task,
        theme=run.theme.name,
        class_names=run.class_names,
        languages=sorted(set(cohort.languages.tolist()) - {""}),
        prompts=_prompts(run),
        verdict=run.judgement.verdict,
        cross_validated={"participants": len(cohort.first_rows), **result.metrics},
        cross_validated_mmse=_mmse_metrics(run),
        calibration=scales[-1].calibration,
        risk_scales=scales,
        spreads=fit_spreads(measures, cohort),
        learners={learner.target: _saved(run, name, learner) for name, learner in learners.items()},
        settings=settings,
        measures=measure_versions(run.declaration, measures.columns),
        pretrained=dict(sorted(run.runner.revisions.items())),
        code_version=code_version(),
        data_version=run.data_version,
        people=sorted(salted(person, run.data_version) for person in sample.participants),
        files=sorted(salted(run.runner.digests.of_file(file), run.data_version) for file in files),
    )


def _prompts(run: ThemeRun) -> list[str]:
    """Give each prompt in one of the study's own spellings, which its files in data/prompts bear."""
    rows = zip(run.training.entries, run.training.measures, strict=True)
    written = sorted({entry.recording.prompt or measures.prompt or "" for entry, measures in rows} - {""})
    return sorted({run.declaration.prompt_key(prompt): prompt for prompt in reversed(written)}.values())


def _mmse_metrics(run: ThemeRun) -> Metrics:
    if not (result := run.results.get(f"{run.model_set.primary}_mmse")):
        return {}
    return result.metrics | outcome_statistics(
        run.training.cohort, recording_scores(result.fits), run.confounds
    )


def _saved(run: ThemeRun, name: str, learner: Learner) -> SavedLearner:
    fields = TypeAdapter(type(learner)).dump_python(learner, mode="json")
    version = learner_version(run.declaration, type(learner))
    return SavedLearner(name=name, kind=learner.id, version=version, fields=fields)
