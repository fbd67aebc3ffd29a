"""A support vector machine with a Gaussian kernel, whose gamma is 1 / the number of features."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.spatial.distance import cdist

from mci_assets.core.arrays import Floats
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.svm_search import margins_by_feature_count
from mci_assets.evaluation.tabular import Classifier, InnerFold, TabularLearner

WEIGHTS = "svm.safetensors"
# Solving side by side holds every kernel matrix at once. Past this, libsvm's cost per call no longer matters.
MOST_ROWS_SIDE_BY_SIDE = 400
MOST_ROWS_TO_REPEAT = 1000


@dataclass(frozen=True, kw_only=True)
class SvmLearner(TabularLearner):
    id = "SvmLearner"

    c: float = 1.0
    repeated: bool = True
    """False for a theme so large that a fit takes seconds, since it grows with the square of the rows."""

    @property
    def cheap(self) -> bool:
        return self.repeated

    def fit_classifier(self, features: Floats, cohort: Cohort, seed: int) -> "Svm":
        from sklearn import config_context
        from sklearn.svm import SVC

        weights = cohort.balanced_weights()
        with config_context(assume_finite=True, skip_parameter_validation=True):
            fitted = SVC(C=self.c, gamma="auto").fit(features, cohort.labels, weights)
        svm = Svm(fitted.support_vectors_, fitted.dual_coef_[0], fitted.intercept_)
        if not np.isclose(np.abs(svm.coefficients).sum(), self.c * weights.sum(), rtol=1e-9):
            return svm
        # With every row inside the margin, a wide range of intercepts is optimal. Rounding can leave libsvm
        # at one end of it, which shifts a whole fold's scores by up to 1. Take the middle.
        margins, is_mci = svm.margins(features), cohort.labels == 1
        return replace(svm, intercept=svm.intercept - (margins[is_mci].max() + margins[~is_mci].min()) / 2)

    def load_classifier(self, folder: Path) -> "Svm":
        return Svm(**load_file(folder / WEIGHTS))

    def search(self, folds: Sequence[InnerFold], cohort: Cohort, seed: int) -> Floats:
        if len(cohort) > MOST_ROWS_SIDE_BY_SIDE:
            return super().search(folds, cohort, seed)
        penalties = np.zeros((len(folds), len(cohort)))
        for penalty, (split, _) in zip(penalties, folds, strict=True):
            penalty[split.train] = self.c * cohort[split.train].balanced_weights()
        margins = margins_by_feature_count(
            np.stack([ranked for _, ranked in folds]), cohort.labels, penalties
        )
        held_out: Floats = np.einsum("fkr,fr->kr", margins, penalties == 0)
        return held_out


@dataclass(frozen=True, eq=False)
class Svm(Classifier):
    support_vectors: Floats
    coefficients: Floats
    intercept: Floats

    def margins(self, features: Floats) -> Floats:
        kernel = np.exp(cdist(features, self.support_vectors, "sqeuclidean") / -features.shape[1])
        # A matrix product's rounding would depend on the other rows.
        margins: Floats = (kernel * self.coefficients).sum(axis=1) + self.intercept
        return margins

    def shap_values(self, features: Floats) -> Floats:
        """Give exact Shapley values against the average training recording, which scaling put at zero.

        The kernel is a product over features, so a feature's value is an integral of a polynomial
        (Owen's multilinear extension). Gauss-Legendre gives that exactly, with no sampling of coalitions.
        """
        width = features.shape[1]
        nodes, weights = np.polynomial.legendre.leggauss(width // 2 + 1)
        absent = np.exp(self._exponents(np.zeros(width)))
        values = np.empty(features.shape)
        for value, row in zip(values, features, strict=True):
            change = np.exp(self._exponents(row)) - absent
            factors = absent + (nodes[:, None, None] + 1) / 2 * change
            others = factors.prod(axis=2, keepdims=True) / factors
            value[:] = np.einsum("n,s,sf,nsf->f", weights / 2, self.coefficients, change, others)
        return values

    def save(self, folder: Path) -> None:
        save_file(
            {name: np.ascontiguousarray(array) for name, array in asdict(self).items()}, folder / WEIGHTS
        )

    def _exponents(self, row: Floats) -> Floats:
        return -((self.support_vectors - row) ** 2) / len(row)
