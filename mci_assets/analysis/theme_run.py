"""One theme, from its recordings to its cross-validated models and their verdict."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from mci_assets.analysis.moca_point import own_moca_point, without_own_point
from mci_assets.analysis.sample import Sample, class_names
from mci_assets.analysis.sample_confounds import confounds_of
from mci_assets.analysis.visit_table import visits_of
from mci_assets.audio.conversation import Conversation
from mci_assets.core.arrays import Floats
from mci_assets.evaluation.chance import permutation_test, shuffle_count, shuffled_aucs
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.confounds import Confounds
from mci_assets.evaluation.effort import fit_is_brief, fits_are_brief
from mci_assets.evaluation.folds import Split, repeated_splits
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.statistics.visits import Visits
from mci_assets.evaluation.validation import FoldFit, ModelResult, fit_folds, person_scores, summarise
from mci_assets.evaluation.verdict import Judgement, judge
from mci_assets.store.runner import Runner
from mci_assets.store.steps import OUTPUT, Call, Exclusion, Step
from mci_assets.study.inputs import Entry, Inputs, Theme
from mci_assets.task.base import Measures, ModelSet, ThemeResults
from mci_assets.task.registry import declaration_of

T = TypeVar("T")
FIT_FOLDS = Step(
    "fold_fit",
    fit_folds,
    trains=True,
    is_brief=fits_are_brief,
    model_bytes=lambda fits, **_: max(learner.model_bytes for learner, _, _ in fits),
)
SHUFFLES = Step("shuffled_aucs", shuffled_aucs, is_brief=fit_is_brief)
SHUFFLES_PER_CALL = 10
FIRST_SHUFFLES = 40
"""Most models that know nothing are found out within these."""


class ThemeRun:
    """Each part is worked out once, from the store where it can be, whichever is asked for first."""

    def __init__(
        self,
        theme: Theme,
        inputs: Inputs,
        runner: Runner,
        data_version: str,
        elsewhere: Callable[[], Sequence[Conversation]],
    ) -> None:
        self.theme = theme
        self.inputs = inputs
        self.study = inputs.study
        self.params = inputs.params
        self.themes_tested = inputs.themes_tested(theme)
        self.runner = runner
        self.data_version = data_version
        self.class_names = class_names(theme.entries)
        recordings = [entry.recording for entry in theme.entries if not entry.left_out]
        self.declaration = declaration_of(theme.task)
        task = self.params.task(theme.task, recordings, runner, self.study.prompts)
        self.task = replace(task, elsewhere=elsewhere)

    @cached_property
    def task_measures(self) -> list[Measures | Exclusion]:
        return self.task.usable_measures()

    @cached_property
    def measured(self) -> list[tuple[Entry, Measures | Exclusion]]:
        """Every entry of the theme, in order, with its measures or the reason that it has none."""
        results = iter(self.task_measures)
        pairs = [(e, Exclusion(e.left_out) if e.left_out else next(results)) for e in self.theme.entries]
        return [(without_own_point(*pair, self.params.labels), pair[1]) for pair in pairs]

    @property
    def moca_points(self) -> int:
        """Count the recordings whose own point was taken out of their label."""
        return sum(own_moca_point(*pair, self.params.labels) is not None for pair in self.measured)

    @cached_property
    def confounds(self) -> Confounds:
        return confounds_of(self.training, self.inputs)

    @property
    def shuffle_count(self) -> int:
        return shuffle_count(self.params.evaluation.permutations, self.themes_tested)

    @cached_property
    def training(self) -> Sample:
        return Sample.of(self.measured).where(
            lambda entry: not entry.unlabelled and not entry.assessment.held_out
        )

    @cached_property
    def held_out(self) -> Sample:
        return Sample.of(self.measured).where(
            lambda entry: not entry.unlabelled and entry.assessment.held_out
        )

    @cached_property
    def unlabelled(self) -> Sample:
        return Sample.of(self.measured).where(lambda entry: bool(entry.unlabelled) and not entry.ignored)

    @cached_property
    def studied(self) -> Sample:
        """Everyone outside the test set, whatever their diagnosis."""
        return Sample.of(self.measured).where(lambda entry: not entry.assessment.held_out)

    @cached_property
    def visits(self) -> Visits:
        return visits_of(self.studied, self.params, self.class_names[0])

    @cached_property
    def repeated_splits(self) -> list[Split]:
        folds, repeats = self.params.folds(self.theme.task), self.params.evaluation.repeats
        return repeated_splits(self.training.cohort, folds, self.params.seed, repeats)

    @cached_property
    def splits(self) -> list[Split]:
        """The first repeat's folds. With under two people in a class there are none, and no models."""
        return [split for split in self.repeated_splits if split.repeat == 0]

    @cached_property
    def model_set(self) -> ModelSet:
        return self.task.model_set(self.training.inputs, self.training.cohort)

    @property
    def primary(self) -> Learner:
        return self.model_set.models[self.model_set.primary]

    def splits_of(self, learner: Learner) -> list[Split]:
        return self.repeated_splits if learner.cheap else self.splits

    def folds_among(self, folds: Collection[int]) -> list[Split]:
        return [split for split in self.splits if split.fold in folds]

    def fitted_inputs(self, splits: list[Split]) -> list[pd.DataFrame]:
        return self.task.fitted_inputs(self.training.inputs, [split.train for split in splits])

    @cached_property
    def final_inputs(self) -> pd.DataFrame:
        everyone = np.arange(len(self.training.entries))
        return self.task.fitted_inputs(self.training.inputs, [everyone])[0]

    def fit(self, folds: Collection[int]) -> dict[str, list[FoldFit]]:
        """Fit every model of the theme on these folds, in each of its repeats."""
        if not self.splits:
            return {}
        plan = [
            (name, model, s) for name, model in self.model_set.models.items() for s in self.splits_of(model)
        ]
        plan += [(name, model, s) for name, model in self.model_set.exploratory.items() for s in self.splits]
        plan = [(name, learner, split) for name, learner, split in plan if split.fold in folds]
        splits = list(dict.fromkeys(split for _, _, split in plan))
        inputs = dict(zip(splits, self.fitted_inputs(splits), strict=True))
        return self.fit_plan([(name, model, inputs[s], s) for name, model, s in plan], asset="trained_models")

    def fit_plan(
        self,
        plan: Sequence[tuple[str, Learner, pd.DataFrame, Split]],
        cohort: Cohort | None = None,
        asset: str = "evaluation_reports",
    ) -> dict[str, list[FoldFit]]:
        """Make each fit of the plan, and gather them by name."""
        cohort, seed, hardware = cohort or self.training.cohort, self.params.seed, self.task.hardware
        # A fold's cheap fits are stored together, since storing each would cost as much as making it.
        batches: dict[tuple[str, int], list[int]] = {}
        for row, (_, learner, _, split) in enumerate(plan):
            is_cheap = learner.cheap or fit_is_brief(learner, cohort)
            batches.setdefault(("fold", split.fold) if is_cheap else ("row", row), []).append(row)
        calls = (
            FIT_FOLDS([plan[row][1:] for row in rows], cohort, seed, hardware, checkpoints=OUTPUT)
            for rows in batches.values()
        )
        by_row: dict[int, FoldFit] = {}
        for rows, stored in zip(
            batches.values(), self.runner.require(self.task.asset(asset), calls), strict=True
        ):
            by_row.update(zip(rows, stored.value, strict=True))
        fits: dict[str, list[FoldFit]] = {}
        for row, (name, *_) in enumerate(plan):
            fits.setdefault(name, []).append(by_row[row])
        return fits

    @cached_property
    def results(self) -> Mapping[str, ModelResult]:
        fits = self.fit(range(len(self.splits)))
        learners = {**self.model_set.models, **self.model_set.exploratory} if fits else {}
        return {name: summarise(fits[name], self.training.cohort, learners[name].target) for name in fits}

    @property
    def primary_result(self) -> ModelResult:
        return self.results[self.model_set.primary]

    @cached_property
    def primary_scores(self) -> Floats:
        """Out of fold, with a row per repeat and a column per person."""
        return person_scores(self.primary_result.fits, self.training.cohort)

    @cached_property
    def judgement(self) -> Judgement:
        """The primary model's verdict."""
        cohort, p, shuffles = self.training.cohort, None, 0
        if self.primary.cheap and self.shuffle_count and not cohort.has_too_few:
            area = self.primary_result.metrics["auc"] or 0.0
            p, shuffles = permutation_test(area, self._shuffled_aucs(), self.shuffle_count)
        judgement = judge(
            cohort,
            self.primary_scores,
            self.confounds,
            permutation_p=p,
            themes=self.themes_tested,
            measures=self.training.inputs.select_dtypes("number"),
        )
        return replace(judgement, shuffles=shuffles)

    def values_of(self, calls: Iterable[Call[T]]) -> list[T]:
        """Give the results of calls that belong to the evaluation."""
        return [stored.value for stored in self.runner.require(self.task.reports_asset, calls)]

    @cached_property
    def theme_results(self) -> ThemeResults | None:
        if not self.splits:
            return None
        return ThemeResults(
            inputs=self.training.inputs,
            cohort=self.training.cohort,
            class_names=self.class_names,
            model_set=self.model_set,
            results=self.results,
        )

    def _shuffled_aucs(self) -> Iterator[float]:
        """Shuffle in two rounds, each in parallel, and the second only if it is asked for."""
        common = self.primary, self.training.inputs, self.training.cohort, len(self.splits), self.params.seed
        every = list(range(self.shuffle_count))
        for numbers in filter(None, (every[:FIRST_SHUFFLES], every[FIRST_SHUFFLES:])):
            starts = range(0, len(numbers), SHUFFLES_PER_CALL)
            for areas in self.values_of(
                SHUFFLES(*common, numbers[s : s + SHUFFLES_PER_CALL]) for s in starts
            ):
                yield from areas
