"""Which fits take less time than starting a worker does."""

from collections.abc import Sequence

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.tabular import TabularLearner

MOST_RECORDINGS = 200


def fit_is_brief(learner: Learner, cohort: Cohort, **_: object) -> bool:
    return len(cohort) <= MOST_RECORDINGS and (learner.cheap or isinstance(learner, TabularLearner))


def fits_are_brief(fits: Sequence[tuple[Learner, object, object]], cohort: Cohort, **_: object) -> bool:
    return all(fit_is_brief(learner, cohort) for learner, _, _ in fits)
