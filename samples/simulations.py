"""Simulated cohorts, in which the truth is known, and what the evaluation says of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

from mci_assets.evaluation.baselines import linear_baseline
from mci_assets.evaluation.chance import SIGNIFICANCE, shuffled_aucs
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.fusion import centred_scores, fuse
from mci_assets.evaluation.learner import Learner, Model, Prediction
from mci_assets.evaluation.linear import LinearLearner
from mci_assets.evaluation.scaling import Scaler
from mci_assets.evaluation.svm import SvmLearner
from mci_assets.evaluation.validation import cross_validate
from mci_assets.evaluation.verdict import Evaluated, judge
from samples import DATA

FEATURES = tuple(f"feature_{number}" for number in range(14))
SVM = SvmLearner(columns=FEATURES)
LINEAR = LinearLearner(columns=FEATURES, penalty=20)
FOLDS = {SVM: 10, LINEAR: 5}
PERMUTATIONS = 39


def null_cohort(seed: int, people: int = 100) -> tuple[pd.DataFrame, Cohort]:
    """Noise, for people of whom 41% have MCI, as in the fluency paper."""
    noise = np.random.default_rng(seed).normal(size=(people, len(FEATURES)))
    return pd.DataFrame(noise, columns=FEATURES), Cohort.of(range(people), np.arange(people) < 0.41 * people)


def evaluate(learner: Learner, inputs: pd.DataFrame, cohort: Cohort, folds: int, seed: int) -> Evaluated:
    return Evaluated(learner, inputs, cross_validate(learner, inputs, cohort, folds, seed=seed))


def shuffler(cohort: Cohort, folds: int, seed: int, most: int = PERMUTATIONS) -> Callable:
    """Stop shuffling once significance is out of reach, which gives the same decision far sooner."""

    def shuffled(learner: Learner, inputs: pd.DataFrame) -> list[float]:
        observed = cross_validate(learner, inputs, cohort, folds, seed=seed).metrics["auc"]
        areas: list[float] = []
        while len(areas) < most and 1 + sum(a >= observed for a in areas) <= SIGNIFICANCE * (most + 1):
            areas += shuffled_aucs(learner, inputs, cohort, folds, seed, [len(areas)])
        return areas

    return shuffled


def speakers(cohorts: int = 10) -> dict[str, float]:
    """129 people with 3 recordings each and no signal. 80% of the variance is the speaker's."""
    by_person, by_recording = [], []
    for seed in range(cohorts):
        random = np.random.default_rng(seed)
        people = np.repeat(np.arange(129), 3)
        values = 0.8**0.5 * random.normal(size=(129, 14))[people] + 0.2**0.5 * random.normal(size=(387, 14))
        inputs, cohort = pd.DataFrame(values, columns=FEATURES), Cohort.of(people, people < 74)
        for learner in (SVM, NearestNeighbour()):
            by_person.append(cross_validate(learner, inputs, cohort, 5, seed=seed).metrics["uar"])
        leaky = replace(cohort, people=np.arange(387))
        by_recording.append(cross_validate(NearestNeighbour(), inputs, leaky, 5, seed=seed).metrics["uar"])
    return {"highest UAR by person": max(by_person), "lowest UAR by recording": min(by_recording)}


def nulls(cohorts: int = 200, learner: Learner = SVM) -> dict[str, float]:
    """Cohorts of 100 with no signal."""
    metrics, verdicts = [], []
    for seed in range(cohorts):
        inputs, cohort = null_cohort(seed)
        model = evaluate(learner, inputs, cohort, FOLDS[learner], seed)
        metrics.append(model.result.metrics)
        verdicts.append(judge(cohort, model, {}, shuffler(cohort, FOLDS[learner], seed)).verdict)
    return {
        "mean AUC": np.mean([m["auc"] for m in metrics]),
        "share called signal": verdicts.count("signal") / cohorts,
        "share of intervals that cover 0.5": np.mean([m["auc_low"] <= 0.5 <= m["auc_high"] for m in metrics]),
    }


def linear_nulls(cohorts: int = 200) -> dict[str, float]:
    return nulls(cohorts, LINEAR)


def shifted(cohorts: int = 10) -> dict[str, float]:
    """Three of 14 features differ by 1.34 SD, in 100 people."""
    areas, verdicts = [], []
    for seed in range(cohorts):
        inputs, cohort = null_cohort(seed)
        inputs.iloc[:, :3] += 1.34 * cohort.labels[:, None]
        model = evaluate(SVM, inputs, cohort, 10, seed)
        areas.append(model.result.metrics["auc"])
        verdicts.append(judge(cohort, model, {}, shuffler(cohort, 10, seed)).verdict)
    return {"lowest AUC": min(areas), "share called signal": verdicts.count("signal") / cohorts}


def attendance(cohorts: int = 40) -> dict[str, float]:
    """Two themes with no signal. One is attended by 90% of those with MCI and 40% of the rest."""
    areas = []
    for seed in range(cohorts):
        themes = []
        for number, shares in enumerate([(1.0, 1.0), (0.4, 0.9)]):
            inputs, cohort = null_cohort(1000 * number + seed)
            rows = np.flatnonzero(np.random.default_rng(seed).random(100) < np.take(shares, cohort.labels))
            fits = cross_validate(SVM, inputs.take(rows), cohort[rows], seed=seed).fits
            labelled = zip(cohort.labels[rows], centred_scores(fits, cohort[rows]), strict=True)
            themes.append(dict(zip(map(str, rows), labelled, strict=True)))
        areas.append(fuse(themes)["auc"])
    return {"mean fused AUC": np.mean(areas)}


def age(cohorts: int = 60, learner: Learner = LINEAR) -> dict[str, float]:
    """The groups differ in age by 1.2 SD. Three features reflect only age, or only the diagnosis."""

    def verdicts(real: bool) -> Iterator[str]:
        for seed in range(cohorts):
            inputs, cohort = null_cohort(seed)
            ages = np.random.default_rng([seed, 1]).normal(size=100) + 1.2 * cohort.labels
            inputs.iloc[:, :3] += (cohort.labels if real else ages)[:, None]
            table, folds = pd.DataFrame({"age": ages}), FOLDS[learner]
            confounds = {"demographics": evaluate(linear_baseline(table), table, cohort, folds, seed)}
            yield judge(
                cohort,
                evaluate(learner, inputs, cohort, folds, seed),
                confounds,
                shuffler(cohort, folds, seed),
            ).verdict

    only_age, real = ([v for v in verdicts(real) if v != "no_signal"] for real in (False, True))
    return {
        "only age: share called confounded": only_age.count("confounded") / len(only_age),
        "real effect: share called signal": real.count("signal") / len(real),
    }


def two_rooms(cohorts: int = 60, learner: Learner = LINEAR) -> dict[str, float]:
    """Each group has its own room, which all features show. Noise levels vary, but tell the rooms apart."""
    verdicts = []
    for seed in range(cohorts):
        inputs, cohort = null_cohort(seed)
        inputs += 2.0 * cohort.labels[:, None]
        levels = np.random.default_rng([seed, 1]).uniform(0, 20, 100) + 25 * cohort.labels
        table, folds = pd.DataFrame({"noise_db": levels}), FOLDS[learner]
        confounds = {"recording_conditions": evaluate(linear_baseline(table), table, cohort, folds, seed)}
        model = evaluate(learner, inputs, cohort, folds, seed)
        verdicts.append(judge(cohort, model, confounds, shuffler(cohort, folds, seed)).verdict)
    return {"share called confounded": verdicts.count("confounded") / cohorts}


@dataclass(frozen=True, kw_only=True)
class NearestNeighbour(Learner):
    """The model that gains most from meeting a person twice."""

    def fit(self, inputs, cohort, fitting):
        scaler = Scaler.fit(inputs.to_numpy())
        return _Neighbours(scaler, KNeighborsClassifier(1).fit(scaler(inputs.to_numpy()), cohort.labels))

    def load(self, folder):
        raise NotImplementedError("A benchmark's model is never saved")


@dataclass
class _Neighbours(Model):
    scaler: Scaler
    fitted: KNeighborsClassifier

    def predict(self, inputs):
        return Prediction(self.fitted.predict(self.scaler(inputs.to_numpy())) - 0.5)

    def save(self, folder):
        raise NotImplementedError("A benchmark's model is never saved")


def parkinsons(data: Path = DATA) -> dict[str, float]:
    """Real voice measures of 32 people, about six rows each (Little, 2007)."""
    table = pd.read_csv(data / "cohort" / "uci_parkinsons" / "parkinsons.csv")
    cohort = Cohort.of(table["name"].str.split("_").str[2].tolist(), table["status"])
    inputs = table.drop(columns=["name", "status"])
    by_row = replace(cohort, people=np.arange(len(table)))
    return {
        f"balanced accuracy, folds by {name}": cross_validate(
            NearestNeighbour(), inputs, each, repeats=5
        ).per_recording["uar"]
        for name, each in (("person", cohort), ("row", by_row))
    }


SIMULATIONS = {
    f.__name__: f for f in (speakers, nulls, linear_nulls, shifted, attendance, age, two_rooms, parkinsons)
}
