"""Which measures differ between groups, and how they go with the controls' traits, at first visits."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from mci_assets.core.arrays import Floats
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.evaluation.statistics.design import (
    CONSTANT,
    design_of,
    independent_columns,
    is_complete,
    uneven,
    usable_traits,
)
from mci_assets.evaluation.statistics.norms import FEWEST_CONTROLS, FEWEST_DEGREES
from mci_assets.evaluation.statistics.visits import FORM, Visits, in_large_groups


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    p: float

    @classmethod
    def of(cls, value: float, error: float, degrees: float) -> "Estimate":
        reach, p = stdtrit(degrees, 0.975) * error, 2 * stdtr(degrees, -abs(value / error))
        return cls(*map(float, (value, value - reach, value + reach, p)))


@dataclass(frozen=True)
class Difference:
    measure: str
    group: str
    reference: str
    difference: float
    low: float
    high: float
    effect_size: float
    p: float
    q: float
    sd: float
    """Of the residuals."""


@dataclass(frozen=True)
class TraitEffect:
    measure: str
    trait: str
    slope: float
    low: float
    high: float
    p: float
    q: float


def compared(visits: Visits) -> tuple[Visits, pd.DataFrame]:
    """Give the first visits of the groups that are large enough, and the traits to adjust them for.

    A confound in which the groups differ is one of those, or its effect would pass for the diagnosis's.
    """
    first = visits[in_large_groups(visits.groups, visits.is_first)]
    traits = first.traits_and_form.join(first.confounds[uneven(first.confounds, first.groups)])
    return first, usable_traits(traits, first.groups == first.controls)


def group_differences(visits: Visits) -> list[Difference]:
    """Compare each group with the controls, in one regression for each measure."""
    (first, traits), controls = compared(visits), visits.controls
    adjusting, complete, found = design_of(traits).to_numpy(), is_complete(traits), []
    for measure, values in first.each_measure():
        used = in_large_groups(first.groups, complete & ~np.isnan(values))
        others = sorted(set(first.groups[used].tolist()) - {controls})
        if others and controls in first.groups[used]:
            design = np.column_stack([adjusting, *(first.groups == group for group in others)])
            terms = range(adjusting.shape[1], design.shape[1])
            for term, estimate, sd in robust_regression(design[used], values[used], terms):
                found.append((measure, others[term - terms.start], estimate, sd))
    corrected = q_values([e.p for _, _, e, _ in found], [group for _, group, *_ in found])
    return [
        Difference(measure, group, controls, e.value, e.low, e.high, e.value / sd, e.p, q, sd)
        for (measure, group, e, sd), q in zip(found, corrected, strict=True)
    ]


def trait_effects(visits: Visits) -> list[TraitEffect]:
    """Regress each measure on the controls' traits, in the measure's own units."""
    controls = visits[visits.is_first & (visits.groups == visits.controls)]
    traits = usable_traits(controls.traits_and_form)
    design, complete, found = design_of(traits), is_complete(traits), []
    for measure, values in controls.each_measure():
        if (used := complete & ~np.isnan(values)).sum() < FEWEST_CONTROLS:
            continue
        matrix = design.to_numpy()[used]
        terms = [
            term
            for term, name in enumerate(design)
            if name != CONSTANT and not str(name).startswith(FORM) and _is_shareable(design[used], str(name))
        ]
        for term, estimate, _ in robust_regression(matrix, values[used], terms):
            found.append((measure, design.columns[term], estimate))
    corrected = q_values([e.p for *_, e in found], [trait for _, trait, _ in found])
    return [TraitEffect(m, trait, *e, q) for (m, trait, e), q in zip(found, corrected, strict=True)]


def robust_regression(
    design: Floats, values: Floats, terms: Sequence[int]
) -> Iterator[tuple[int, Estimate, float]]:
    """Give each of these terms that can be told from the others, with the residuals' SD.

    The error is HC3, or the ordinary one where that is larger: in a small group whose counts are all 0,
    HC3 sees no spread at all. Degrees of freedom are Bell and McCaffrey's, which a small group lowers.
    """
    from statsmodels.regression.linear_model import OLS

    basis = np.linalg.qr(design[:, independent_columns(design)[0]])[0]
    # Someone alone in a category is fitted exactly, tells nothing, and would make HC3 infinite.
    design, values = design[telling := (basis**2).sum(axis=1) < 1 - 1e-9], values[telling]
    kept, estimable = independent_columns(design)
    if len(values) < len(kept) + FEWEST_DEGREES or np.ptp(values) <= 1e-12 * np.abs(values).max():
        return
    fitted = OLS(values, design[:, kept]).fit()
    if (sd := math.sqrt(fitted.scale)) < 1e-9 * values.std():
        return
    errors = np.maximum(fitted.HC3_se, fitted.bse)
    basis = np.linalg.qr(design[:, kept])[0]
    for term in (term for term in terms if estimable[term]):
        at = kept.index(term)
        degrees = _degrees(basis, fitted.model.pinv_wexog[at])
        yield term, Estimate.of(fitted.params[at], errors[at], degrees), sd


def q_values(ps: Sequence[float], families: Sequence[Hashable]) -> list[float]:
    """Correct by Benjamini and Hochberg, within each family."""
    from statsmodels.stats.multitest import fdrcorrection

    members, corrected = defaultdict(list), np.empty(len(ps))
    for place, family in enumerate(families):
        members[family].append(place)
    for places in members.values():
        corrected[places] = fdrcorrection(np.take(ps, places))[1]
    return [float(q) for q in corrected]


def _degrees(basis: Floats, influence: Floats) -> float:
    """Satterthwaite's approximation for HC3, without forming the hat matrix."""
    leverage = (basis**2).sum(axis=1)
    weights = (influence / (1 - leverage)) ** 2
    spread = weights**2 @ (1 - 2 * leverage) + ((basis.T * weights @ basis) ** 2).sum()
    return float((weights @ (1 - leverage)) ** 2 / spread)


def _is_shareable(design: pd.DataFrame, term: str) -> bool:
    """A category's coefficient compares it with the first one. Neither may be a few people."""
    values = design[term]
    if values.nunique() > 2:
        return True
    trait, is_category, _ = term.partition(": ")
    siblings = [name for name in design if str(name).startswith(f"{trait}: ")] if is_category else [term]
    first = (design[siblings] == design[siblings].min()).all(axis=1)
    return bool(min(first.sum(), (values > values.min()).sum()) >= FEWEST_SHOWN)
