"""Whether to believe a score: against chance first, then against what else could explain it."""

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd
from scipy.special import ndtri

from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.adjustment import Adjustment, adjust
from mci_assets.evaluation.chance import SIGNIFICANCE
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.confounds import Confounds
from mci_assets.evaluation.metrics import CROSS_VALIDATION_WIDENING, Z_95, mean_auc_interval

Verdict = Literal["too_few", "no_signal", "cannot_tell", "confounded", "signal"]

ADJUSTED_SIGNIFICANCE = 0.025
"""Half of the 5% that is meant, since a regression takes cross-validated scores for independent ones."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    themes: int = 1
    """The number of themes that share the 5% chance of a false verdict."""
    permutation_p: float | None = None
    adjustment: Adjustment = field(default_factory=Adjustment)
    shuffles: int = 0
    """The number of shuffles behind `permutation_p`."""

    @property
    def record(self) -> dict[str, Any]:
        """Its part of metrics.json."""
        found = self.adjustment
        return {
            "verdict": self.verdict,
            "themes_tested": self.themes,
            "permutation_p": self.permutation_p,
            **found.metrics,
            "adjusted_p": found.p,
            "partial_correlation": found.partial_correlation,
            "adjusted_participants": found.people,
            "look_alikes": found.look_alikes,
            "adjusted_for": found.checked,
            "unchecked": found.unchecked,
            "confounds": found.differing,
            "at_fault": found.suspects if self.verdict in ("cannot_tell", "confounded") else [],
            "obstacle": found.obstacle,
        }


def judge(
    cohort: Cohort,
    scores: Floats,
    confounds: Confounds,
    *,
    permutation_p: float | None = None,
    themes: int = 1,
    cross_validated: bool = True,
    measures: pd.DataFrame | None = None,
) -> Judgement:
    """Scores have a row per repeat and a column per person. Without a p, a bound on the AUC decides."""
    if cohort.has_too_few:
        return Judgement("too_few", themes)
    found = adjust(cohort, scores, confounds, cross_validated=cross_validated, measures=measures)
    level, labels = SIGNIFICANCE / themes, cohort.person_labels
    if permutation_p is None:
        beats_chance = _lower_bound(labels, scores, level, cross_validated) > 0.5
    else:
        beats_chance = permutation_p <= level + 1e-12
    verdict: Verdict = "signal"
    if not beats_chance:
        verdict = "no_signal"
    elif found.obstacle in ("age_unknown", "fixes_label"):
        verdict = "cannot_tell"
    elif found.obstacle or found.p is None or found.p > ADJUSTED_SIGNIFICANCE / themes:
        verdict = "confounded"
    return Judgement(verdict, themes, permutation_p, found)


def _lower_bound(labels: Ints, scores: Floats, level: float, cross_validated: bool) -> float:
    """Give the one-sided bound of the AUC. The two-sided interval would halve a network's power."""
    widening = -ndtri(level) / Z_95 * (CROSS_VALIDATION_WIDENING if cross_validated else 1)
    return mean_auc_interval(labels, scores, widening, cross_validated)[0]
