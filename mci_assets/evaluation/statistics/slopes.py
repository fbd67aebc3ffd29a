"""Who declines: a mixed model of a measure on years, by first diagnosis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Bools, Floats, Ints
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.evaluation.statistics.design import (
    design_of,
    independent_columns,
    is_complete,
    uneven,
    usable_traits,
)
from mci_assets.evaluation.statistics.differences import Estimate
from mci_assets.evaluation.statistics.mixed_model import fit_mixed_model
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


def allowed_for(visits: Visits) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give, for each visit, what may shift a measure's level and what may shift its slope.

    A new device between visits shifts the level. A site with most of the patients may have its own drift.
    """
    first, starts = visits[visits.first_row], visits.is_first & followed(visits)
    lopsided = uneven(visits.confounds[starts], visits.groups[starts])
    changing = visits.confounds.groupby(visits.people).nunique().max() > 1
    levels = first.traits.join(
        visits.confounds[[n for n in visits.confounds if n in lopsided or changing[str(n)]]]
    )
    levels = levels[usable_traits(levels[followed(visits)]).columns]
    return levels, first.confounds[[name for name in lopsided if name in levels]]


def slopes(visits: Visits) -> list[Slope]:
    """Fit each measure by REML. People have their own level, and with three visits their own slope too."""
    groups, (levels, drifts) = visits.groups[visits.first_row], allowed_for(visits)
    adjusting = design_of(levels.assign(**{FORM: visits.forms})).to_numpy()
    drifting, found = design_of(drifts).to_numpy()[:, 1:], []
    for measure, values in visits.each_measure():
        used = followed(visits, is_complete(levels) & is_complete(drifts) & ~np.isnan(values))
        if not used.any() or np.ptp(values[used]) <= 1e-12 * np.abs(values[used]).max():
            continue
        names, years = sorted(set(groups[used].tolist())), visits.years[used, None]
        members = groups[used, None] == np.array(names)
        # A group's slope is for its own mix of sites. Its difference is from controls of the same mix.
        mixes = members.T @ drifting[used] / members.sum(axis=0)[:, None]
        design = np.hstack(
            [adjusting[used], members, (drifting[used] - members @ mixes) * years, members * years]
        )
        dates = _dates_of_person(visits, used)[visits.is_first]
        own = np.hstack([np.ones_like(years), years])[:, : 1 + ((dates > 2).sum() >= FEWEST_SHOWN)]
        counts = [int((groups[visits.is_first][dates > 1] == name).sum()) for name in names]
        estimate = _mixed_model(design, own, visits.people[used], values[used], sum(counts) - len(names))
        each = np.eye(len(names))
        for at, name in enumerate(names):
            if slope := estimate(each[at]):
                difference = None
                if visits.controls in names and (control := names.index(visits.controls)) != at:
                    difference = estimate(np.r_[mixes[control] - mixes[at], each[at] - each[control]])
                found.append(Slope(measure, name, counts[at], slope, difference))
    return found


def _dates_of_person(visits: Visits, used: Bools) -> Ints:
    """For each visit, count the different days on which its person has a used one."""
    days = np.unique(np.column_stack([visits.first_row, visits.years])[used], axis=0)
    return np.bincount(days[:, 0].astype(np.int64), minlength=len(used))[visits.first_row]


def _mixed_model(
    design: Floats, own: Floats, people: Ints, values: Floats, degrees: int
) -> Callable[[Floats], Estimate | None]:
    """Give a function that estimates a weighted sum of the last fixed effects, where the data allows."""
    kept = independent_columns(design)[0]
    fitted = fit_mixed_model(design[:, kept], own, people, values - values.mean())
    if fitted is None:
        return lambda _: None
    means, covariance = fitted
    in_kept_terms = np.linalg.lstsq(design[:, kept], design)[0]

    def estimate(last: Floats) -> Estimate | None:
        weights = np.pad(last, (design.shape[1] - len(last), 0))
        variance = float(weights[kept] @ covariance @ weights[kept])
        if variance > 0 and np.allclose(weights[kept] @ in_kept_terms, weights, atol=1e-6):
            return Estimate.of(float(weights[kept] @ means), variance**0.5, degrees)
        return None

    return estimate
