"""One person against a study's controls. Only coefficients are kept, and no one's own values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats

from mci_assets.core.arrays import Bools, Floats
from mci_assets.core.errors import Unusable
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.evaluation.statistics.design import (
    design_of,
    independent_columns,
    is_complete,
    levels_of,
    usable_traits,
)
from mci_assets.evaluation.statistics.visits import Visits, in_large_groups

FEWEST_CONTROLS = 10
FEWEST_DEGREES = 5
SKEW_LEVEL = 0.05
POWERS = (1, 0.5, 0, 2)
RANGE_STEPS = {"age": 5, "education": 2}
"""A trait's range is rounded outward to these, since its very ends are two people's own values."""

Values = Mapping[str, float | None]


@dataclass(frozen=True)
class Standing:
    value: float
    expected: float
    """The median of controls with the same traits."""
    t: float
    percentile: float
    """The percentage of such controls who score lower."""
    p: float
    """Two-sided."""
    controls: int


@dataclass(frozen=True)
class Change:
    change: float
    expected: float
    """The controls' mean change, or practice effect."""
    index: float
    p: float
    is_reliable: bool
    """Under 5% of controls differ as much from the expected change, in either direction."""
    controls: int


@dataclass(frozen=True)
class Norm:
    """A regression of one measure on the controls' traits."""

    controls: int
    power: float
    """A skewed measure is raised to this first. 0 stands for its logarithm."""
    coefficients: list[float]
    sd: float


@dataclass(frozen=True)
class Retest:
    """The controls' change from their first visit to their second."""

    controls: int
    mean: float
    sd: float


@dataclass(frozen=True)
class Norms:
    """For one language and prompt."""

    controls: int
    traits: list[str]
    levels: dict[str, list[str]]
    ranges: dict[str, tuple[float, float]]
    terms: list[str]
    inverse: list[list[float]]
    """Of the terms' cross products. All measures share it: two that differ by a person would show them."""
    measures: dict[str, Norm]
    retests: dict[str, Retest]
    retest_years: float | None
    """The median time between the controls' first two visits."""

    def standing(self, values: Values, traits: Mapping[str, float | str | None]) -> dict[str, Standing]:
        """Place a person by Crawford and Garthwaite's t, or raise Unusable where no control is like them."""
        row = self._row(traits)
        leverage = float(row @ np.array(self.inverse) @ row)
        found = {}
        for name, norm in self.measures.items():
            if (value := values.get(name)) is None or (value < 0 and norm.power != 1):
                continue
            predicted = float(row @ norm.coefficients)
            spread = norm.sd * math.sqrt(1 + leverage * self.controls / norm.controls)
            t = (float(_raised(np.array(value), norm.power)) - predicted) / spread
            share = float(special.stdtr(norm.controls - len(row), t))
            expected = _lowered(predicted, norm.power)
            found[name] = Standing(value, expected, t, 100 * share, 2 * min(share, 1 - share), norm.controls)
        return found

    def change(self, earlier: Values, later: Values) -> dict[str, Change]:
        """Give the reliable change index, less practice, with the t of a small sample of controls."""
        found = {}
        for name, retest in self.retests.items():
            if (before := earlier.get(name)) is not None and (after := later.get(name)) is not None:
                index = (after - before - retest.mean) / (retest.sd * math.sqrt(1 + 1 / retest.controls))
                p = 2 * float(special.stdtr(retest.controls - 1, -abs(index)))
                found[name] = Change(after - before, retest.mean, index, p, p < 0.05, retest.controls)
        return found

    def _row(self, traits: Mapping[str, float | str | None]) -> Floats:
        if unknown := [name for name in self.traits if traits.get(name) is None]:
            raise Unusable(f"the norms need the person's {', '.join(unknown)}")
        for name, levels in self.levels.items():
            if traits[name] not in levels:
                raise Unusable(f"under {FEWEST_SHOWN} controls have this person's {name}")
        for name, (low, high) in self.ranges.items():
            if not low <= float(traits[name] or 0) <= high:
                raise Unusable(f"the controls' {name} is from {low:g} to {high:g}, and this person's is not")
        person = pd.DataFrame([{name: traits[name] for name in self.traits}], index=[0])
        return np.asarray(design_of(person, self.levels)[self.terms].to_numpy()[0])


def fit_norms(visits: Visits) -> dict[str, Norms]:
    """Fit on the controls' first visits, apart for each language and prompt that has enough of them."""
    controls = visits[(visits.groups == visits.controls)[visits.first_row]]
    fitted = {
        form: _fit(controls[controls.forms[controls.first_row] == form])
        for form in np.unique(controls.forms[controls.is_first]).tolist()
    }
    return {form: norms for form, norms in fitted.items() if norms and norms.measures}


def _fit(controls: Visits) -> Norms | None:
    first = controls[controls.is_first]
    traits = usable_traits(first.traits)
    while (used := _described(traits)).sum() < _fewest(design_of(traits[used]).shape[1]):
        if traits.columns.empty:
            return None
        traits = traits.iloc[:, :-1]
    first, traits = first[used], traits[used]
    design = design_of(traits)
    design = design.iloc[:, independent_columns(design.to_numpy())[0]]
    matrix = design.to_numpy()
    norms = {name: _norm(matrix, values) for name, values in first.each_measure()}
    before, after = controls.retests()
    before, after = before[same := before.forms == after.forms], after[same]
    retests = {name: _retest(after.measures[name].to_numpy() - old) for name, old in before.each_measure()}
    gaps = after.years[~np.isnan(after.years)]
    return Norms(
        controls=len(matrix),
        traits=list(traits.columns),
        levels=levels_of(traits),
        ranges={str(name): _range(values) for name, values in traits.select_dtypes("number").items()},
        terms=list(design.columns),
        inverse=np.linalg.inv(matrix.T @ matrix).tolist(),
        measures={name: norm for name, norm in norms.items() if norm},
        retests={name: retest for name, retest in retests.items() if retest},
        retest_years=round(float(np.median(gaps)), 1) if len(gaps) >= FEWEST_CONTROLS else None,
    )


def _fewest(terms: int) -> int:
    return max(FEWEST_CONTROLS, terms + FEWEST_DEGREES)


def _described(traits: pd.DataFrame) -> Bools:
    """The coefficient of a rare category would be a few people's own scores."""
    used = is_complete(traits)
    for name in [*levels_of(traits)] * 2:  # Leaving some out can make another category rare.
        used = in_large_groups(traits[name].to_numpy(np.str_), used)
    return used


def _norm(design: Floats, values: Floats) -> Norm | None:
    design, values = design[known := ~np.isnan(values)], values[known]
    if len(values) < _fewest(design.shape[1]) or _is_mostly_one_value(values):
        return None
    if len(independent_columns(design)[0]) < design.shape[1]:
        return None
    powers = [p for p in POWERS if p == 1 or values.min() > 0 or (p and values.min() == 0)]
    raised = np.column_stack([_raised(values, power) for power in powers])
    coefficients = np.linalg.lstsq(design, raised)[0]
    residuals = raised - design @ coefficients
    if residuals[:, 0].std() < 1e-9 * values.std():
        return None
    is_skewed = stats.skewtest(residuals[:, 0]).pvalue < SKEW_LEVEL
    best = int(np.abs(stats.skew(residuals)).argmin()) if is_skewed else 0
    sd = float(residuals[:, best].std(ddof=design.shape[1]))
    return Norm(len(values), powers[best], coefficients[:, best].tolist(), sd)


def _retest(changes: Floats) -> Retest | None:
    changes = changes[~np.isnan(changes)]
    if len(changes) < FEWEST_CONTROLS or _is_mostly_one_value(changes):
        return None
    return Retest(len(changes), float(changes.mean()), float(changes.std(ddof=1)))


def _is_mostly_one_value(values: Floats) -> bool:
    """No bell curve describes a count that is nearly always 0."""
    return bool(np.unique(values.round(12), return_counts=True)[1].max() >= len(values) / 2)


def _raised(values: Floats, power: float) -> Floats:
    return values**power if power else np.log(np.maximum(values, np.finfo(float).tiny))


def _lowered(value: float, power: float) -> float:
    if power == 1:
        return value
    return float(max(value, 0) ** (1 / power)) if power else math.exp(value)


def _range(values: "pd.Series[float]") -> tuple[float, float]:
    """Reach a step past the controls, so that someone just older than the oldest is still placed."""
    step = RANGE_STEPS.get(str(values.name)) or float(f"{values.std():.1g}") or 1
    return step * math.floor(values.min() / step - 0.5), step * math.ceil(values.max() / step + 0.5)
