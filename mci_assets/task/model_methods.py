"""The methods text's sentences on the learners that any task may use."""

from collections.abc import Iterator

from mci_assets.core.text import listed
from mci_assets.evaluation.families import INNER_FOLDS, FamilyLearner
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.linear import LinearLearner


def shared_model_methods(name: str, learner: Learner) -> Iterator[str]:
    if learner.target != "diagnosis":
        return
    if isinstance(learner, FamilyLearner):
        families = listed([family.name.replace("_", " ") for family in learner.families])
        yield (
            f"The {name} model fitted a ridge regression to each family of measures ({families}), and "
            f"weighted them by non-negative least squares on scores from up to {INNER_FOLDS} inner folds."
        )
        if any(family.signs.any() for family in learner.families):
            yield "Coefficients were held to their sign where a measure's direction was known beforehand."
    elif isinstance(learner, LinearLearner):
        yield (
            f"The {name} model was a logistic regression on {len(learner.columns)} standardised measures, "
            f"with balanced class weights and a ridge penalty of {learner.penalty:g}. "
            "A missing value took the training median."
        )
