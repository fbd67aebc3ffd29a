"""Who declines: a mixed model of a measure on years, by first diagnosis."""

import warnings
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from mci_assets.core.arrays import Bools, Floats, Ints
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.evaluation.statistics.design import design_of, independent_columns, is_complete, usable_traits
from mci_assets.evaluation.statistics.differences import Estimate
from mci_assets.evaluation.statistics.visits import FORM, Visits, in_large_groups


@dataclass(frozen=True)
class Slope:
    measure: str
    group: str
    people: int
    """Those who came again."""
    per_year: Estimate
    against_controls: Estimate | None


def followed(visits: Visits, known: Bools | None = None) -> Bools:
    """Mark the dated visits of each group in which enough people came again."""
    dated, groups = (
        ~np.isnan(visits.years) & (True if known is None else known),
        visits.groups[visits.first_row],
    )
    came_again = in_large_groups(groups, visits.is_first & (_dates_of_person(visits, dated) > 1))
    return np.asarray(dated & np.isin(groups, groups[came_again]))


def slopes(visits: Visits) -> list[Slope]:
    """Fit each measure by REML. People have their own level, and with three visits their own slope too."""
    first = visits[visits.first_row]
    traits = first.traits[usable_traits(visits[visits.is_first & followed(visits)].traits).columns]
    adjusting = design_of(traits.assign(**{FORM: visits.forms})).to_numpy()
    found = []
    for measure, values in visits.each_measure():
        used = followed(visits, is_complete(traits) & ~np.isnan(values))
        if not used.any() or np.ptp(values[used]) <= 1e-12 * np.abs(values[used]).max():
            continue
        names = sorted(set(first.groups[used].tolist()))
        members = first.groups[:, None] == np.array(names)
        design = np.column_stack([adjusting, members, members * visits.years[:, None]])[used]
        dates = _dates_of_person(visits, used)[visits.is_first]
        own = np.column_stack([np.ones(used.sum()), visits.years[used]])
        own = own[:, : 1 + ((dates > 2).sum() >= FEWEST_SHOWN)]
        means, covariance = _mixed_model(design, own, visits.people[used], values[used])
        means, covariance = means[-len(names) :], covariance[-len(names) :, -len(names) :]
        counts = members[visits.is_first][dates > 1].sum(axis=0)
        degrees = counts.sum() - len(names)
        for at in np.flatnonzero(np.diag(covariance) > 0):
            slope, difference = Estimate.of(means[at], covariance[at, at] ** 0.5, degrees), None
            if visits.controls in names and (control := names.index(visits.controls)) != at:
                variance = covariance[at, at] + covariance[control, control] - 2 * covariance[at, control]
                if variance > 0:
                    difference = Estimate.of(means[at] - means[control], variance**0.5, degrees)
            found.append(Slope(measure, names[at], int(counts[at]), slope, difference))
    return found


def _dates_of_person(visits: Visits, used: Bools) -> Ints:
    """For each visit, count the different days on which its person has a used one."""
    days = np.unique(np.column_stack([visits.first_row, visits.years])[used], axis=0)
    return np.bincount(days[:, 0].astype(np.int64), minlength=len(used))[visits.first_row]


def _mixed_model(design: Floats, own: Floats, people: Ints, values: Floats) -> tuple[Floats, Floats]:
    """Give the fixed effects and their covariance, with NaN for any that cannot be estimated."""
    from statsmodels.regression.mixed_linear_model import MixedLM

    kept, estimable = independent_columns(design)
    means, covariance = np.full(design.shape[1], np.nan), np.full((design.shape[1],) * 2, np.nan)
    unit, own = values.std(), own / np.sqrt((own**2).mean(axis=0))
    model = MixedLM((values - values.mean()) / unit, design[:, kept], people, own)
    # Where people do not differ, the best fit lies on a boundary. statsmodels warns, and L-BFGS fails there.
    with warnings.catch_warnings(action="ignore"), suppress(np.linalg.LinAlgError):
        fitted = model.fit(method=["bfgs", "powell"])
        if fitted.converged and fitted.scale > 1e-9:
            means[kept] = fitted.fe_params * unit
            information = _information(design[:, kept], own, people, fitted.cov_re / fitted.scale)
            covariance[np.ix_(kept, kept)] = np.linalg.inv(information) * fitted.scale * unit**2
    covariance[~estimable] = covariance[:, ~estimable] = np.nan
    return means, covariance


def _information(design: Floats, own: Floats, people: Ints, relative: Floats) -> Floats:
    """As in lme4. statsmodels inverts the whole Hessian, which fails on that boundary."""
    starts = np.flatnonzero(np.diff(people, prepend=-1))
    with_own, with_design = (np.add.reduceat(own[:, :, None] * m[:, None], starts) for m in (own, design))
    shrunk = np.linalg.solve(np.eye(len(relative)) + relative @ with_own, relative @ with_design)
    return np.asarray(design.T @ design - np.einsum("pij,pik->jk", with_design, shrunk))
