"""One person's measures beside the study's controls: percentiles, and change since earlier visits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from statistics import fmean

from mci_assets.analysis.new_person import Traits
from mci_assets.analysis.saved_model import SavedModel
from mci_assets.analysis.visit_table import form_of
from mci_assets.core.errors import Unusable
from mci_assets.core.recording import Recording
from mci_assets.evaluation.statistics.norms import FEWEST_CONTROLS, Change, Norms, Standing
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Exclusion
from mci_assets.study.tables.participants import DAYS_PER_YEAR
from mci_assets.task.base import Measures

Visit = Sequence[tuple[Recording, Measures | Exclusion]]

MOST_GAP_RATIO = 2.5
"""Over a much longer time than the controls', ageing passes for decline. A shorter one has more practice."""


@dataclass(frozen=True)
class EarlierVisit:
    recorded_on: str | None
    years_before: float | None
    measures: dict[str, float]
    changes: dict[str, Change]
    reason: str | None
    """Why the change cannot be judged."""


@dataclass(frozen=True, kw_only=True)
class AgainstControls:
    standings: dict[str, Standing] = field(default_factory=dict)
    reason: str | None = None
    """Why there are no percentiles."""
    allows_for: list[str] = field(default_factory=list)
    earlier: list[EarlierVisit] = field(default_factory=list)
    """The latest first."""
    retest_years: float | None = None
    """The median time between the controls' own two visits."""


def mean_measures(visit: Visit) -> dict[str, float]:
    values: dict[str, list[float]] = {}
    for _, measures in _measured(visit):
        for name, value in measures.features.items():
            if value is not None:
                values.setdefault(name, []).append(value)
    return {name: fmean(own) for name, own in values.items()}


def against_controls(
    model: SavedModel, runner: Runner, now: Visit, earlier: Visit, traits: Traits
) -> AgainstControls:
    unchanged = model.unchanged_measures(runner)
    values = {name: value for name, value in mean_measures(now).items() if name in unchanged}
    norms = model.norms.get(form_of(_measured(now))) if values else None
    no_norms = _why_no_norms(model, now, values)
    standings, reason = {}, None if norms else no_norms
    try:
        standings = norms.standing(values, traits) if norms else {}
    except Unusable as unusable:
        reason = str(unusable)
    days = sorted({recording.recorded_on for recording, _ in earlier}, key=lambda day: day or date.min)
    visits = [[pair for pair in earlier if pair[0].recorded_on == day] for day in reversed(days)]
    return AgainstControls(
        standings=standings,
        reason=reason,
        allows_for=norms.traits if norms else [],
        earlier=[_since(visit, now, values, norms or no_norms) for visit in visits],
        retest_years=norms.retest_years if norms else None,
    )


def _why_no_norms(model: SavedModel, now: Visit, values: Mapping[str, float]) -> str:
    if not _measured(now):
        return "nothing could be measured"
    if not model.norms:
        return f"the model has no norms: they need {FEWEST_CONTROLS} controls, and release 0.1.0 saved none"
    if not values:
        return "the measures changed after the norms were saved"
    return f"there are norms only for the language and prompts {'; '.join(model.norms)}"


def _since(visit: Visit, now: Visit, values: Mapping[str, float], norms: Norms | str) -> EarlierVisit:
    """`norms` may be the reason that there are none."""
    before, changes = mean_measures(visit), {}
    then, today = visit[0][0].recorded_on, now[0][0].recorded_on
    gap = (today - then).days / DAYS_PER_YEAR if then and today else None
    if excluded := [measures.reason for _, measures in visit if isinstance(measures, Exclusion)]:
        reason: str | None = excluded[0]
    elif isinstance(norms, str):
        reason = norms
    elif form_of(_measured(visit)) != form_of(_measured(now)):
        reason = "that visit had another language or prompt"
    elif gap and (usual := norms.retest_years) and not 1 / MOST_GAP_RATIO <= gap / usual <= MOST_GAP_RATIO:
        reason = f"the controls' visits were {usual:.2g} years apart, which is no guide to {gap:.2g} years"
    else:
        changes = norms.change(before, values)
        reason = None if changes else f"reliable change needs {FEWEST_CONTROLS} controls with a second visit"
    years = None if gap is None else round(gap, 1)
    return EarlierVisit(then.isoformat() if then else None, years, before, changes, reason)


def _measured(visit: Visit) -> list[tuple[Recording, Measures]]:
    return [(recording, measures) for recording, measures in visit if isinstance(measures, Measures)]
