"""From a new person's score to a probability, a class, and how often that class is right."""

from dataclasses import dataclass

import numpy as np

from mci_assets.core.arrays import Bools, Floats
from mci_assets.evaluation.calibration import Calibration, predictive_values
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.metrics import Z_95, Metrics, wilson_interval

MOST_RECORDINGS = 10
RATES = ("sensitivity", "specificity", "positive_predictive_value", "negative_predictive_value")
ENDS = ("", "_low", "_high")


@dataclass(frozen=True)
class RiskScale:
    """For the mean score of one number of recordings."""

    calibration: Calibration
    normal: list[float]
    impaired: list[float]
    """Each group's out-of-fold scores, sorted and rounded."""

    def is_called_mci(self, scores: Floats, prevalence: float | None = None) -> Bools:
        """The class is the likelier one, so it moves with the prevalence as the probability does."""
        return self.calibration.probability(scores, prevalence) > 0.5

    def accuracy(self, prevalence: float) -> Metrics:
        """Give that rule's rates with 95% intervals. A predictive value's spans the ends of the two rates."""
        if not (self.normal and self.impaired):
            return {name + end: None for name in RATES for end in ENDS}
        found = self.is_called_mci(np.array(self.impaired), prevalence)
        cleared = ~self.is_called_mci(np.array(self.normal), prevalence)
        rates: Metrics = {}
        for end, sensitivity, specificity in zip(ENDS, _share(found), _share(cleared), strict=True):
            values = (
                sensitivity,
                specificity,
                *predictive_values(sensitivity, specificity, prevalence).values(),
            )
            rates |= {name + end: value for name, value in zip(RATES, values, strict=True)}
        return {name + end: rates[name + end] for name in RATES for end in ENDS}


def fit_risk_scales(cohort: Cohort, scores: Floats) -> list[RiskScale]:
    """Calibrate the mean of one recording, of two, and so on, since a mean of fewer is noisier.

    `scores` are out of fold, one per recording. Someone with fewer recordings takes part with all of theirs.
    """
    first, labels = cohort.at_first_visit, cohort.person_labels
    people = [scores[first & (cohort.person_of_row == person)] for person in range(len(labels))]
    counts = np.array([len(own) for own in people])
    scales = []
    for size in range(1, min(counts.max(), MOST_RECORDINGS) + 1):
        # Each of a person's recordings opens one run of `size`, so that no prompt is favoured.
        means = [
            np.array([np.roll(own, -start)[:size].mean() for start in range(len(own))]) for own in people
        ]
        calibration = Calibration.fit(labels.repeat(counts), np.concatenate(means), 1 / counts.repeat(counts))
        one_each = np.array([own[person % len(own)] for person, own in enumerate(means)]).round(3)
        scales.append(RiskScale(calibration, *(sorted(one_each[labels == c].tolist()) for c in (0, 1))))
    return scales


def _share(right: Bools) -> tuple[float, float, float]:
    share = float(right.mean())
    low, high = wilson_interval(share, len(right), Z_95)
    return share, max(low, 0), min(high, 1)
