"""A random forest of scikit-learn's trees, kept as plain arrays.

On a small cohort scikit-learn's own forest takes six times as long.
"""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.tabular import Classifier, TabularLearner

NODES = "forest.safetensors"
LEAF = -1
# The log-odds' tangent at one half. It stays finite when all trees agree, and SHAP values add up on it.
MARGIN_PER_SHARE = 4


@dataclass(frozen=True, kw_only=True)
class EnsembleLearner(TabularLearner):
    trees: int = 100

    def for_search(self) -> "EnsembleLearner":
        """Compare feature counts with a quarter of the trees, since that takes dozens of fits."""
        return replace(self, trees=max(1, self.trees // 4))


@dataclass(frozen=True, kw_only=True)
class ForestLearner(EnsembleLearner):
    id = "ForestLearner"

    def fit_classifier(self, features: Floats, cohort: Cohort, seed: int) -> "Forest":
        """Grow the trees that scikit-learn's forest would from this seed, without its checks on each.

        On labels of 0 and 1, squared error picks the splits that Gini impurity does, and a regression
        tree spends no time on encoding classes.
        """
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor

        values, labels = features.astype(np.float32), cohort.labels.astype(np.float64)
        weights = cohort.balanced_weights().cumsum()
        weights /= weights[-1]
        random = np.random.RandomState(seed)
        grower = DecisionTreeRegressor(max_features="sqrt", random_state=random)
        trees = []
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for tree_seed in random.randint(np.iinfo(np.int32).max, size=self.trees).tolist():
                random.seed(tree_seed)
                drawn = weights.searchsorted(random.random_sample(len(labels)), side="right")
                random.seed(tree_seed)
                trees.append(grower.fit(values[drawn], labels[drawn], check_input=False).tree_)
        return Forest(
            np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
            *(
                np.concatenate([getattr(tree, name) for tree in trees]).ravel()
                for name in (
                    "children_left",
                    "children_right",
                    "feature",
                    "threshold",
                    "value",
                    "n_node_samples",
                )
            ),
        )

    def load_classifier(self, folder: Path) -> "Forest":
        return Forest(**load_file(folder / NODES))


@dataclass(frozen=True, eq=False)
class Forest(Classifier):
    """All trees' nodes, end to end. A child's number counts from its tree's root."""

    roots: Ints
    left: Ints
    right: Ints
    feature: Ints
    threshold: Floats
    mci_share: Floats
    samples: Ints

    def margins(self, features: Floats) -> Floats:
        values = features.astype(np.float32)
        nodes = np.tile(self.roots, (len(values), 1))
        while (inside := self.left[nodes] != LEAF).any():
            tested = np.take_along_axis(values, self.feature[nodes] * inside, axis=1)
            children = np.where(tested <= self.threshold[nodes], self.left[nodes], self.right[nodes])
            nodes = np.where(inside, self.roots + children, nodes)
        margins: Floats = MARGIN_PER_SHARE * (self.mci_share[nodes].mean(axis=1) - 0.5)
        return margins

    def shap_values(self, features: Floats) -> Floats:
        from shap import TreeExplainer

        arrays = {
            "children_left": self.left,
            "children_right": self.right,
            "children_default": self.left,
            "features": self.feature,
            "thresholds": self.threshold,
            "values": MARGIN_PER_SHARE * self.mci_share[:, None] / len(self.roots),
            "node_sample_weight": self.samples.astype(np.float64),
        }
        by_tree = zip(*(np.split(array, self.roots[1:]) for array in arrays.values()), strict=True)
        trees = [dict(zip(arrays, tree, strict=True)) for tree in by_tree]
        explainer = TreeExplainer({"trees": trees, "input_dtype": np.float32})
        return np.asarray(explainer.shap_values(features), np.float64)

    def save(self, folder: Path) -> None:
        save_file(asdict(self), folder / NODES)
