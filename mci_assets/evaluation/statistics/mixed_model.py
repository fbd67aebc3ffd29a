"""A linear mixed model by REML, with lme4's profiled deviance (Bates et al., 2015).

statsmodels visits each person in Python at every step, which takes a second a measure for 1,500 people.
Here all are solved at once, from sums that are made once.
"""

import numpy as np

from mci_assets.core.arrays import Floats, Ints

LEAST_NOISE = 1e-7
"""As a share of the values' variance. With less, the fit is perfect and has no standard errors."""
LARGEST_SD_RATIO = 1e5


def fit_mixed_model(
    design: Floats, own: Floats, people: Ints, values: Floats
) -> tuple[Floats, Floats] | None:
    """Give the fixed effects and their covariance, or None if the model leaves no noise.

    The columns of `design` are independent. Each person's rows are adjacent, and have their own
    coefficients for the columns of `own`.
    """
    from scipy.optimize import minimize

    freedom, unit = len(values) - design.shape[1], values.std()
    if freedom < 1:
        return None
    basis, triangle = np.linalg.qr(design)
    table, own = np.column_stack([basis, values / unit]), own / np.sqrt((own**2).mean(axis=0))
    starts, identity = np.flatnonzero(np.diff(people, prepend=-1)), np.eye(own.shape[1])
    with_own, with_table = (np.add.reduceat(own[:, :, None] * m[:, None], starts) for m in (own, table))
    products, lower = table.T @ table, np.tril_indices(len(identity))

    def factorise(ratios: Floats) -> tuple[Floats, float]:
        """`ratios` fill the Cholesky factor of the own coefficients' covariance, in units of the noise."""
        factor = np.zeros_like(identity)
        factor[lower] = ratios
        roots = np.linalg.cholesky(identity + factor.T @ with_own @ factor)
        explained = (np.linalg.inv(roots) @ factor.T @ with_table).reshape(-1, table.shape[1])
        root = np.linalg.cholesky(products - explained.T @ explained).astype(np.float64)
        logs = np.log(root.diagonal())
        return root, 2 * (np.log(roots.diagonal(0, 1, 2)).sum() + logs[:-1].sum() + freedom * logs[-1])

    try:
        # The deviance is flat where a ratio is 0, so a bound there would trap the search.
        best = minimize(
            lambda scaled: factorise(np.sinh(scaled))[1],
            identity[lower],
            method="SLSQP",
            bounds=[(-np.arcsinh(LARGEST_SD_RATIO), np.arcsinh(LARGEST_SD_RATIO))] * len(lower[0]),
            tol=1e-9,
        )
        root = factorise(np.sinh(best.x))[0]
    except np.linalg.LinAlgError:
        return None
    if (noise := root[-1, -1] ** 2 / freedom) < LEAST_NOISE:
        return None
    inverse = unit * np.linalg.inv(root[:-1, :-1].T @ triangle)
    return inverse @ root[-1, :-1], noise * inverse @ inverse.T
