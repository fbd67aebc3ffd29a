"""The statistics of a paper for one theme. Each is there when the data allows it."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.analysis.visit_table import rows_by_visit, traits_and_confounds, traits_of
from mci_assets.core.text import listed
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.evaluation.statistics.added_value import AddedValue, added_value
from mci_assets.evaluation.statistics.conversion import Hazard, hazard_ratio
from mci_assets.evaluation.statistics.design import uneven
from mci_assets.evaluation.statistics.differences import (
    Difference,
    TraitEffect,
    compared,
    group_differences,
    trait_effects,
)
from mci_assets.evaluation.statistics.reliability import Reliability, reliability
from mci_assets.evaluation.statistics.sample_size import people_needed
from mci_assets.evaluation.statistics.slopes import Slope, followed, slopes
from mci_assets.evaluation.statistics.visits import Visits
from mci_assets.store.steps import Step
from mci_assets.study.inputs import PersonVisit
from mci_assets.study.person_visits import Diagnosed, diagnoses_of
from mci_assets.study.tables.headers import heading
from mci_assets.study.tables.labels import code_of
from mci_assets.study.tables.participants import DAYS_PER_YEAR

DIFFERENCES = Step("group_differences", group_differences, in_workers=False)
TRAIT_EFFECTS = Step("trait_effects", trait_effects, in_workers=False)
ADDED_VALUE = Step("added_value", added_value, in_workers=False)
SLOPES = Step("slopes", slopes)
MOST_SLOPE_MEASURES = 200
WIDTHS = (0.3, 0.2, 0.1)
ASSUMED_AUC = 0.75
HIGHEST_PLANNED_AUC = 0.9
"""A higher one would promise too small a study, if luck had a part in it."""


@dataclass(frozen=True)
class Statistics:
    differences: list[Difference]
    control_effects: list[TraitEffect]
    reliability: list[Reliability]
    slopes: list[Slope]
    conversions: dict[tuple[str, str], Hazard]
    """By what people had at first, and what they converted to."""
    added_value: AddedValue | None
    planned_auc: float
    is_planned_from_results: bool
    people_needed: dict[float, int]
    """By the width of the AUC's interval."""
    notes: list[str]

    @property
    def record(self) -> dict[str, Any]:
        """Its part of metrics.json."""
        parts = {
            "added_value": self.added_value and asdict(self.added_value),
            "conversion": {f"{a} to {b}": _shareable(h) for (a, b), h in self.conversions.items()},
            "people_needed": {f"width_{width}": people for width, people in self.people_needed.items()},
        }
        return {name: part for name, part in parts.items() if part}


def theme_statistics(run: ThemeRun) -> Statistics:
    visits, notes = run.visits, list[str]()
    first, names = visits[visits.is_first], [name for name, _ in visits.each_measure()]
    if not followed(visits).any():
        names = []
        if len(set(visits.people[~visits.is_first & np.isnan(visits.years)])) >= FEWEST_SHOWN:
            notes.append("Slopes and conversion need dates. Fill in `recorded_on` in recordings.csv.")
    elif len(names) > MOST_SLOPE_MEASURES:
        names = []
        notes.append(
            f"Slopes are fitted for at most {MOST_SLOPE_MEASURES} measures, and this theme has more."
        )
    fitted = run.values_of(SLOPES(visits.with_measures([name])) for name in names)
    is_judged = not run.training.cohort.has_too_few
    planned_auc, needed = _people_needed(run, is_judged)
    differences = run.values_of([DIFFERENCES(first)])[0]
    notes += _not_compared(first, differences)
    return Statistics(
        differences=differences,
        control_effects=run.values_of([TRAIT_EFFECTS(first)])[0],
        reliability=reliability(visits),
        slopes=[slope for of_measure in fitted for slope in of_measure],
        conversions=dict(_conversions(run, notes)) if run.splits else {},
        added_value=_added_value(run) if is_judged else None,
        planned_auc=planned_auc,
        is_planned_from_results=is_judged,
        people_needed=needed,
        notes=notes,
    )


def _not_compared(visits: Visits, differences: list[Difference]) -> Iterator[str]:
    first, traits = compared(visits)
    groups = set(first.groups.tolist())
    lacking = sorted(groups - {first.controls, *(difference.group for difference in differences)})
    if lacking and first.controls in groups and len(traits.columns) and len(first.measures.columns):
        names = listed([str(name).replace("_", " ") for name in traits])
        yield (
            f"The measures of {listed(lacking)} are not compared with those of {first.controls}: "
            f"too few people of the two groups are alike in {names}."
        )


def _added_value(run: ThemeRun) -> AddedValue | None:
    cohort, scores = run.training.cohort, run.primary_scores
    # The score that defines the labels would leave nothing to add.
    names = [name for name in run.params.analysis.added_to if heading(name) != run.params.labels.from_score]
    tests = traits_of([run.training.entries[row].assessment for row in cohort.first_rows], names)
    if (tests := tests.dropna(axis=1, how="all")).columns.empty:
        return None
    folds = np.empty((len(scores), len(cohort)), np.int64)
    for fit in run.primary_result.fits:
        folds[fit.repeat, fit.rows] = fit.fold
    traits = run.training.traits.take(cohort.first_rows).reset_index(drop=True)
    traits = traits.drop(columns=["site", *tests], errors="ignore")
    traits = traits.loc[:, traits.nunique() > 1]
    call = ADDED_VALUE(cohort.person_labels, scores, folds[:, cohort.first_rows], tests, traits)
    return run.values_of([call])[0]


def _conversions(run: ThemeRun, notes: list[str]) -> Iterator[tuple[tuple[str, str], Hazard]]:
    history = diagnoses_of(run.theme.entries, run.inputs.visits)
    if not history:
        return
    as_listed = {entry.recording_id: entry for entry in run.theme.entries}  # With the MoCA's own point.
    firsts: dict[str, PersonVisit] = {}
    for rows in rows_by_visit(run.training):
        entries = [as_listed[run.training.entries[row].recording_id] for row in rows]
        firsts.setdefault(entries[0].recording.participant, PersonVisit.of(entries))
    people = [(firsts[person], history.get(person, [])) for person in run.training.participants]
    assessments = [first.assessment for first, _ in people]
    traits, confounds = traits_and_confounds(assessments, run.params)
    labels = np.array([assessment.label for assessment in assessments])
    dementia, (normal, impaired) = set(map(code_of, run.params.analysis.dementia)), run.class_names

    def has_dementia(then: Diagnosed) -> bool:
        return code_of(then.diagnosis) in dementia

    kinds: list[tuple[tuple[str, str], Callable[[Diagnosed], bool]]] = [
        ((normal, "impairment"), lambda then: then.label == 1 or has_dementia(then)),
        ((impaired, "dementia"), has_dementia),
    ]
    for label, (kind, is_event) in enumerate(kinds):
        years, converted = np.array([_follow(*person, is_event) for person in people]).T
        at_risk = (labels == label) & (years > 0)
        events = converted[at_risk] == 1
        adjusting = traits.join(confounds[uneven(confounds[at_risk], events)])[at_risk]
        if found := hazard_ratio(run.primary_scores.mean(axis=0)[at_risk], adjusting, years[at_risk], events):
            yield kind, found
        elif events.any():
            notes.append(f"Too few people went from {kind[0]} to {kind[1]} for a model of who does.")


def _follow(
    first: PersonVisit, history: list[Diagnosed], is_event: Callable[[Diagnosed], bool]
) -> tuple[float, bool]:
    """Give the years to a person's conversion, or else to their last diagnosis."""
    if not first.day:
        return 0, False
    known_until = max(first.day, first.assessment.assessed_on or first.day)
    earlier = [then for then in history if then.day <= known_until]
    later = history[len(earlier) :]
    if not later or (earlier and is_event(earlier[-1])):
        return 0, False
    end = next(filter(is_event, later), later[-1])
    return (end.day - first.day).days / DAYS_PER_YEAR, is_event(end)


def _people_needed(run: ThemeRun, is_judged: bool) -> tuple[float, dict[float, int]]:
    """A study too small to judge is planned with equal groups and a usual AUC."""
    sizes, area, share = run.training.cohort.class_sizes, ASSUMED_AUC, 0.5
    if is_judged:
        found = run.primary_result.metrics["auc"] or 0.5
        area, share = min(max(round(found, 2), 0.5), HIGHEST_PLANNED_AUC), float(sizes[1] / sizes.sum())
    needed = {width: people_needed(area, share, width) for width in WIDTHS if sizes.all()}
    return area, {width: people for width, people in needed.items() if people > sizes.sum()}


def _shareable(hazard: Hazard) -> dict[str, Any]:
    """The people, less the events, would count a few who did not convert."""
    return asdict(hazard) | ({"people": None} if 0 < hazard.people - hazard.events < FEWEST_SHOWN else {})
