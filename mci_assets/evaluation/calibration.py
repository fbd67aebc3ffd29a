"""Turning scores into probabilities. No reported metric depends on this."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import Split
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.linear import logistic_regression
from mci_assets.evaluation.validation import cross_validate, person_scores

INNER_FOLDS = 5


@dataclass(frozen=True)
class Calibration:
    """Platt scaling of a person's score, for a cohort in which `prevalence` have MCI."""

    slope: float
    intercept: float
    prevalence: float

    @classmethod
    def fit(cls, labels: Ints, scores: Floats, weights: Floats | None = None) -> "Calibration":
        """Fit on out-of-fold scores. A falling slope is noise, and gives everyone the prevalence."""
        weights = np.ones(len(labels)) if weights is None else weights
        positives, negatives = float(weights @ labels), float(weights @ (1 - labels))
        prevalence, spread = positives / (positives + negatives), float(scores.std())
        if spread > 0:
            # Platt's softened targets keep a perfectly separated cohort from giving certainty.
            targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))
            slope, intercept = logistic_regression(scores[:, None] / spread, targets, weights, 0)
            if slope.item() > 0:
                return cls(slope.item() / spread, intercept.item(), prevalence)
        return cls(0.0, float(logit(prevalence)), prevalence)

    def probability(self, scores: Floats, prevalence: float | None = None) -> Floats:
        """Give the probability of MCI in the training cohort, or among people of another prevalence."""
        shift = 0 if prevalence is None else logit(prevalence) - logit(self.prevalence)
        probabilities: Floats = expit(self.slope * scores + self.intercept + shift)
        return probabilities


def calibrate_fold(
    learner: Learner, inputs: pd.DataFrame, cohort: Cohort, split: Split, out_of_fold: Floats, seed: int
) -> Calibration:
    """Calibrate on a split's training people: by inner folds, or for a costly model by the other folds."""
    training = cohort[split.train]
    if learner.cheap and training.class_sizes.min() > INNER_FOLDS:
        inner = cross_validate(learner, inputs.take(split.train), training, INNER_FOLDS, seed=seed)
        scores = person_scores(inner.fits, training)[0]
    else:
        scores = training.mean_per_person(out_of_fold[split.train])
    return Calibration.fit(training.person_labels, scores)


def predictive_values(sensitivity: float, specificity: float, prevalence: float) -> dict[str, float | None]:
    """Give the chance that a positive, and a negative, result is right."""
    true_mci, true_nc = sensitivity * prevalence, specificity * (1 - prevalence)
    called_mci = true_mci + (1 - prevalence - true_nc)
    return {
        "positive_predictive_value": true_mci / called_mci if called_mci > 1e-12 else None,
        "negative_predictive_value": true_nc / (1 - called_mci) if called_mci < 1 - 1e-12 else None,
    }
