"""Ridge regression in closed form, for all of a fit's inner folds at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.scaling import LARGEST_Z_SCORE

FEWEST_PEOPLE_FOR_A_MEAN = 3
NO_ROWS: Ints = np.empty(0, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class GroupScaler:
    """Takes each column against the mean of the row's group, in standard deviations. A gap becomes 0."""

    means: Floats
    """A row for each group, and a last one for everyone. NaN where too few people have the column."""
    inverse_sd: Floats

    @classmethod
    def fit(cls, values: Floats, members: Floats, weights: Floats, people: Floats) -> "GroupScaler":
        """`members` marks each group's rows, then all rows. `people` is each row's share of its person."""
        known = (~np.isnan(values)).astype(np.float64)
        # Measured from its lowest value, a constant column is exactly 0.
        lowest = np.fmin.reduce(values, axis=0)
        above = values - lowest
        np.fmax(above, 0, out=above)
        enough = (members * people) @ known > FEWEST_PEOPLE_FOR_A_MEAN - 1e-6
        totals = np.where(enough, (members * weights) @ known, np.nan)
        means = (members * weights) @ above / totals
        means = np.where(enough, means, means[-1])
        squares = np.nan_to_num(means)[members.argmax(axis=0)]
        squares -= above  # In place, since an embedding of thousands of people takes tens of megabytes.
        squares *= known
        squares *= squares
        sd = np.sqrt(weights @ squares / totals[-1])
        varies = sd > 1e-9 * above.max(axis=0)
        return cls(means + lowest, np.divide(1, sd, out=np.zeros(len(sd)), where=varies))

    def __call__(self, values: Floats, members: Floats) -> Floats:
        scaled: Floats = values - self.means[members.argmax(axis=0)]
        scaled *= self.inverse_sd
        scaled[np.isnan(scaled)] = 0
        return scaled.clip(-LARGEST_Z_SCORE, LARGEST_Z_SCORE, out=scaled)


def ridge_without(
    left_out: Sequence[Ints], design: Floats, targets: Floats, weights: Floats, penalty: float, signs: Floats
) -> Floats:
    """Give a row of coefficients for each set of rows left out. The sets share no row. There is no intercept.

    A coefficient whose sign is 1 is at least 0, and one whose sign is -1 at most 0.
    """
    root = np.sqrt(weights)
    design, targets = design * root[:, None], targets * root
    rows, columns = design.shape
    if columns > rows and not signs.any():
        kernel, duals = design @ design.T + penalty * np.eye(rows), np.zeros((len(left_out), rows))
        for dual, out in zip(duals, left_out, strict=True):
            kept = np.delete(np.arange(rows), out)
            dual[kept] = np.linalg.solve(kernel[kept][:, kept], targets[kept])
        return duals @ design
    rest = np.delete(np.arange(rows), np.concatenate(left_out))
    parts = [(x.T @ x, y @ x) for x, y in ((design[some], targets[some]) for some in (*left_out, rest))]
    gram, moments = sum((xx for xx, _ in parts), penalty * np.eye(columns)), sum(yx for _, yx in parts)
    return np.array([solve_with_signs(gram - xx, moments - yx, signs) for xx, yx in parts[:-1]])


def solve_with_signs(gram: Floats, moments: Floats, signs: Floats) -> Floats:
    """Solve the normal equations of least squares, with each coefficient held to its sign, if it has one."""
    free: Floats = np.linalg.solve(gram, moments).astype(np.float64, copy=False)
    if (free * signs >= 0).all():
        return free
    from scipy.optimize import nnls

    # A coefficient with no sign is the difference of two that are at least 0.
    identity, root = np.eye(len(signs)), np.linalg.cholesky(gram).T
    directions = np.hstack([identity[:, signs >= 0], -identity[:, signs <= 0]])
    held: Floats = directions @ nnls(root @ directions, root @ free, maxiter=30 * len(signs))[0]
    return held
