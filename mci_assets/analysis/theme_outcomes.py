"""Predicting the numbers that `analysis.outcomes` names, each beside its mean and beside demographics."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.evaluation.baselines import ConstantLearner, covariates
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.confounds import Confounds
from mci_assets.evaluation.families import FamilyLearner
from mci_assets.evaluation.folds import fewest_trained
from mci_assets.evaluation.learner import OUTCOME, Learner
from mci_assets.evaluation.linear import LinearLearner
from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.outcomes import FEWEST_TO_FIT, outcome_statistics
from mci_assets.evaluation.tabular import TabularLearner
from mci_assets.evaluation.validation import ModelResult, pool, recording_scores, summarise
from mci_assets.study.tables.headers import heading
from mci_assets.study.tables.named_columns import named_column


@dataclass(frozen=True)
class Outcomes:
    models: dict[str, Metrics] = field(default_factory=dict)
    """Each is named `<classifier>_<outcome>`."""
    baselines: dict[str, Metrics] = field(default_factory=dict)
    outcome_of: dict[str, str] = field(default_factory=dict)
    unfitted: list[str] = field(default_factory=list)
    """Outcomes that some people have, but too few."""


def predict_outcomes(run: ThemeRun) -> Outcomes:
    found, assessments = Outcomes(), [entry.assessment for entry in run.training.entries]
    of_task = [name for name, learner in run.model_set.models.items() if learner.target == OUTCOME]
    for outcome in dict.fromkeys(
        [*map(heading, run.params.analysis.outcomes), *(["mmse"] if of_task else [])]
    ):
        cohort = replace(
            run.training.cohort, outcome=np.array(named_column(assessments, outcome), dtype=float)
        )
        known = ~np.isnan(cohort.outcome)
        if fewest_trained(cohort, run.repeated_splits, known) < FEWEST_TO_FIT:
            found.unfitted.extend([outcome] if known.any() else [])
            continue
        results = {name: run.results[name] for name in of_task if outcome == "mmse"}
        if (name := f"{run.model_set.primary}_{outcome}") not in results:
            results[name] = _cross_validate(run, cohort, *_twin(run, cohort))
        _record(found, run, cohort, outcome, results)
    return found


def _twin(run: ThemeRun, cohort: Cohort) -> tuple[Learner, pd.DataFrame | None]:
    """Give the model of a number that is nearest to the primary model, with its inputs if those differ."""
    primary = run.primary
    if twin := run.task.model_set(run.training.inputs, cohort).models.get(f"{run.model_set.primary}_mmse"):
        return twin, None
    if isinstance(primary, FamilyLearner):
        return replace(primary, target=OUTCOME), None
    if isinstance(primary, LinearLearner | TabularLearner):
        return LinearLearner(columns=primary.columns, penalty=len(primary.columns), target=OUTCOME), None
    scores = pd.DataFrame({"score": pool(run.primary_result.fits)[0]})
    return LinearLearner(columns=("score",), target=OUTCOME), scores


def _cross_validate(
    run: ThemeRun, cohort: Cohort, learner: Learner, inputs: pd.DataFrame | None
) -> ModelResult:
    splits = run.splits_of(run.primary)
    tables = run.fitted_inputs(splits) if inputs is None else [inputs] * len(splits)
    plan = [("", learner, table, split) for table, split in zip(tables, splits, strict=True)]
    return summarise(run.fit_plan(plan, cohort)[""], cohort, OUTCOME)


def _record(
    found: Outcomes, run: ThemeRun, cohort: Cohort, outcome: str, results: dict[str, ModelResult]
) -> None:
    traits = covariates(run.training.traits.drop(columns=["site", outcome], errors="ignore"))
    baselines = {"mean": _cross_validate(run, cohort, ConstantLearner(target=OUTCOME), traits[[]]).metrics}
    if len(traits.columns):
        learner = LinearLearner(columns=tuple(traits.columns), target=OUTCOME)
        baselines["demographics"] = _cross_validate(run, cohort, learner, traits).metrics
    found.baselines.update({f"{name}_{outcome}": metrics for name, metrics in baselines.items()})
    baseline_errors = {f"rmse_of_{name}": metrics["rmse"] for name, metrics in baselines.items()}
    confounds = Confounds(run.confounds.stated.drop(columns=outcome, errors="ignore"), run.confounds.measured)
    for name, result in results.items():
        statistics = outcome_statistics(cohort, recording_scores(result.fits), confounds)
        found.models[name] = result.metrics | statistics | baseline_errors
        found.outcome_of[name] = outcome
