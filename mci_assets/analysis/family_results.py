"""How well each family of measures does alone, in any theme that has a model of families."""

from statistics import fmean

from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.evaluation.families import FamilyLearner, weight_name
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.validation import summarise


def family_metrics(run: ThemeRun) -> dict[str, Metrics]:
    """Give each family's own AUC on the model's folds, and its mean share of the model's weight."""
    for model, learner in run.model_set.models.items():
        if isinstance(learner, FamilyLearner) and learner.target == "diagnosis":
            alone, splits = dict[str, Learner](learner.each_alone()), run.splits_of(learner)
            plan = [(name, alone[name], run.training.inputs, split) for name in alone for split in splits]
            metrics: dict[str, Metrics] = {}
            for name, fits in run.fit_plan("evaluation_reports", plan).items():
                own = summarise(fits, run.training.cohort, learner.target).metrics
                weight = fmean(fit.history.choices[weight_name(name)] for fit in run.results[model].fits)
                metrics[name] = {key: own[key] for key in ("auc", "auc_low", "auc_high")} | {"weight": weight}
            return metrics
    return {}
