"""Simulated study designs in which the truth is known, and the verdicts that they get."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from mci_assets.evaluation.chance import permutation_test, shuffle_count, shuffled_aucs
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.confounds import Confounds
from mci_assets.evaluation.families import Family, FamilyLearner
from mci_assets.evaluation.folds import repeated_splits
from mci_assets.evaluation.learner import Fitting, Learner
from mci_assets.evaluation.metrics import auc, auc_interval, delong_variance, mean_auc
from mci_assets.evaluation.validation import fit_fold, person_scores
from mci_assets.evaluation.verdict import Judgement, judge
from mci_assets.study.settings import LabelSettings
from mci_assets.study.tables.labels import classify

MEASURES = tuple(f"measure_{number}" for number in range(14))
DEFAULT_MODEL = FamilyLearner(
    families=tuple(Family(name=f"family_{at}", columns=MEASURES[at : at + 5]) for at in (0, 5, 10))
)
CONDITIONS = 18
FOLDS = 5


@dataclass
class Simulated:
    inputs: pd.DataFrame
    cohort: Cohort
    confounds: Confounds
    seed: int
    learner: Learner = DEFAULT_MODEL
    repeats: int = 5

    @property
    def labels(self) -> np.ndarray:
        return self.cohort.labels

    def shift(self, amounts: np.ndarray, measures: int = 3) -> "Simulated":
        self.inputs.iloc[:, :measures] += np.asarray(amounts, float)[:, None]
        return self

    def split(self, patients: float, controls: float, salt: int = 0) -> np.ndarray:
        """Mark these shares of each group."""
        draws = np.random.default_rng([self.seed, 2, salt]).random(len(self.labels))
        return draws < np.where(self.labels, patients, controls)

    @cached_property
    def scores(self) -> np.ndarray:
        splits = repeated_splits(self.cohort, FOLDS, self.seed, self.repeats)
        return person_scores(
            [fit_fold(self.learner, self.inputs, self.cohort, s) for s in splits], self.cohort
        )

    @property
    def auc(self) -> float:
        return mean_auc(self.cohort.person_labels, self.scores)

    def shuffled(self, number: int) -> float:
        return shuffled_aucs(self.learner, self.inputs, self.cohort, FOLDS, self.seed, [number])[0]

    def judged(self, permutation_p: float | None, themes: int = 1) -> Judgement:
        measures = self.inputs.select_dtypes("number")
        return judge(
            self.cohort,
            self.scores,
            self.confounds,
            permutation_p=permutation_p,
            themes=themes,
            measures=measures,
        )


def judge_all(studies: Sequence[Simulated], themes: int = 1, permutations: int = 199) -> list[Judgement]:
    """Studies of one design share their shuffles, each giving a few, which costs a hundredth."""
    count = shuffle_count(permutations, themes)
    shuffled = [studies[number % len(studies)].shuffled(number) for number in range(count)]
    return [one.judged(permutation_test(one.auc, shuffled, count)[0], themes) for one in studies]


def no_effect(seed: int, people: int = 100, labels: np.ndarray | None = None) -> Simulated:
    """Noise for measures, with demographics and recording conditions that mean nothing."""
    random = np.random.default_rng([seed, 1])
    stated = {
        "age": random.normal(72, 7, people),
        "sex": random.choice(["female", "male"], people),
        "education": random.integers(8, 19, people).astype(float),
    }
    conditions = random.normal(size=(people, CONDITIONS)) + random.normal(size=(people, 1))
    return Simulated(
        pd.DataFrame(random.normal(size=(people, len(MEASURES))), columns=MEASURES),
        Cohort.of(range(people), np.arange(people) % 2 if labels is None else labels),
        Confounds(pd.DataFrame(stated), pd.DataFrame(conditions).add_prefix("condition_")),
        seed,
    )


def category(seed: int, name: str, people: int, shares: tuple[float, float], shift: float, measures: int):
    """A category that is unevenly spread over the groups shifts some measures."""
    study = no_effect(seed, people)
    marked = study.split(*shares)
    study.confounds.stated[name] = np.where(marked, "one", "other")
    return study.shift(shift * marked, measures)


def typed_controls(seed: int, shares: tuple[float, float]) -> Simulated:
    """A typed list has no silences and no conditions, and recognition loses words."""
    study = category(seed, "kind_of_input", 60, shares, 1.5, 5)
    typed = study.confounds.stated["kind_of_input"] == "other"
    study.inputs.loc[typed, MEASURES[10:]] = study.confounds.measured.loc[typed] = np.nan
    return study


def practised_controls(seed: int) -> Simulated:
    """Controls come three times and patients once. Each return shifts three measures by 0.5 SD."""
    study = no_effect(seed)
    people = np.repeat(np.arange(100), np.where(study.labels, 1, 3))
    visits = np.arange(len(people)) - np.searchsorted(people, people)
    return _again(study, people, Cohort.of(people, study.labels[people], visits=visits)).shift(0.5 * visits)


def second_ids(seed: int) -> Simulated:
    """15 of 60 people come back a year later under another id."""
    study, people = no_effect(seed, 60), np.r_[:60, :15]
    study = _again(study, people, Cohort.of(range(75), study.labels[people]))
    study.confounds.stated.loc[60:, "age"] += 1
    return study


def _again(study: Simulated, people: np.ndarray, cohort: Cohort) -> Simulated:
    """Measure these people anew. 80% of the variance is the person's."""
    stated, measured, inputs = (
        table.take(people).reset_index(drop=True)
        for table in (study.confounds.stated, study.confounds.measured, study.inputs)
    )
    random = np.random.default_rng([study.seed, 3])
    inputs, measured = (0.8**0.5 * t + 0.2**0.5 * random.normal(size=t.shape) for t in (inputs, measured))
    return replace(study, inputs=inputs, cohort=cohort, confounds=Confounds(stated, measured))


def age_gap(seed: int, blank: tuple[float, float] = (0, 0), people: int = 100, gap: float = 1.2) -> Simulated:
    """Patients are older, age drives three measures, and these shares of the ages are blank."""
    study = no_effect(seed, people)
    stated = study.confounds.stated
    stated["age"] += 7 * gap * study.labels
    study.shift((stated["age"] - 72) / 7)
    stated.loc[study.split(*blank), "age"] = np.nan
    return study


def late_climb(seed: int) -> Simulated:
    """Risk and three measures are flat to the mean age, and then climb."""
    climb = np.maximum(no_effect(seed, 300).confounds.stated["age"].to_numpy() - 72, 0) / 7
    labels = np.random.default_rng([seed, 4]).random(300) < expit(2.5 * climb - 1.2)
    return no_effect(seed, 300, labels).shift(2 * climb)


def moca_labels(seed: int) -> Simulated:
    """The label is a MoCA under 25. Its other 29 points have nothing to do with the measures."""
    point = no_effect(seed).inputs[MEASURES[0]].to_numpy() > 0
    moca = np.random.default_rng([seed, 5]).normal(24, 2, 100).round() + point
    settings = LabelSettings(from_score="moca")
    groups = [
        classify({"moca": s}, settings, moca_point=p)["group"] for s, p in zip(moca, point, strict=True)
    ]
    return no_effect(seed, labels=np.array(groups) == "positive")


def real_effect(seed: int, people: int, area: float, gap: float = 0) -> Simulated:
    """Three measures differ, so that the best model has this AUC among people of one age."""
    study = age_gap(seed, people=people, gap=gap) if gap else no_effect(seed, people)
    return study.shift(ndtri(area) * (2 / 3) ** 0.5 * study.labels)


NO_DISEASE_EFFECT: dict[str, Callable[[int], Simulated]] = {
    "nothing": no_effect,
    "typed_controls": partial(typed_controls, shares=(1, 0)),
    "typed_unevenly": partial(typed_controls, shares=(0.9, 0.3)),
    "letters": partial(category, name="prompt", people=60, shares=(0.9, 0.1), shift=1.0, measures=5),
    "interviewers": partial(
        category, name="interviewer", people=100, shares=(0.8, 0.2), shift=1.5, measures=5
    ),
    "practice": practised_controls,
    "age": age_gap,
    "age_blank_for_controls": partial(age_gap, blank=(0, 1)),
    "age_blank_at_random": partial(age_gap, blank=(0.4, 0.4)),
    "late_climb": late_climb,
    "sites": partial(category, name="site", people=100, shares=(0.65, 0.35), shift=1.5, measures=5),
    "moca_labels": moca_labels,
    "second_ids": second_ids,
}


def six_themes(count: int, permutations: int = 199) -> list[bool]:
    """Say for each study of 60 people whether any of its six themes is a signal."""
    themes = [no_effect(seed, 60) for seed in range(6 * count)]
    for number, theme in enumerate(themes):
        theme.confounds = themes[number - number % 6].confounds
    found = [judgement.verdict == "signal" for judgement in judge_all(themes, 6, permutations)]
    return np.reshape(found, (count, 6)).any(axis=1).tolist()


def true_auc(study: Simulated, area: float) -> float:
    """Score the model fitted on a study of `real_effect` on 4,000 new people, all of one age."""
    new = real_effect(study.seed + 10**6, 4000, area)
    return auc(
        new.labels, study.learner.fit(study.inputs, study.cohort, Fitting()).predict(new.inputs).scores
    )


def outside_coverage(count: int, patients: int, controls: int, area: float) -> float:
    """Give the share of outside test sets whose interval covers the true AUC."""
    labels, random, covered = np.repeat([1, 0], [patients, controls]), np.random.default_rng(0), 0
    for _ in range(count):
        scores = random.normal(size=len(labels)) + 2**0.5 * ndtri(area) * labels
        low, high = auc_interval(auc(labels, scores), patients, controls, 1, delong_variance(labels, scores))
        covered += low <= area <= high
    return covered / count
