"""Each nested fluency model on cohorts with no signal: `python -m benchmarks.fluency_nulls [MODEL...]`."""

import sys

import numpy as np

from benchmarks.timing import print_table
from mci_assets.evaluation.validation import cross_validate
from mci_assets.tasks.fluency.models import nested_learners
from mci_assets.tasks.fluency.settings import ModelSettings
from samples.simulations import FEATURES, null_cohort

COHORTS = 40
FOLDS = 5


def main(*names: str) -> None:
    learners = nested_learners(FEATURES, ModelSettings())
    rows = []
    for name in names or learners:
        found = [cross_validate(learners[name], *null_cohort(seed), FOLDS).metrics for seed in range(COHORTS)]
        covering = np.mean([metrics["auc_low"] <= 0.5 <= metrics["auc_high"] for metrics in found])
        rows.append([name, np.mean([metrics["auc"] for metrics in found]), covering])
    print_table(["Model", "Mean AUC", "Share of intervals that cover 0.5"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
