"""Simulated cohorts, in which the truth is known, and what the evaluation says of them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

from mci_assets.evaluation.chance import permutation_test, shuffled_aucs
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.confounds import Confounds
from mci_assets.evaluation.fusion import centred_scores, fuse
from mci_assets.evaluation.learner import Learner, Model, Prediction
from mci_assets.evaluation.linear import LinearLearner
from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.scaling import Scaler
from mci_assets.evaluation.svm import SvmLearner
from mci_assets.evaluation.validation import cross_validate, person_scores
from mci_assets.evaluation.verdict import judge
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


def judged(learner: Learner, inputs: pd.DataFrame, cohort: Cohort, seed: int) -> tuple[Metrics, str]:
    """Give the figures and the verdict among people of one age, with shuffles of this cohort's own."""
    folds = FOLDS[learner]
    result = cross_validate(learner, inputs, cohort, folds, seed=seed)
    shuffled = (shuffled_aucs(learner, inputs, cohort, folds, seed, [n])[0] for n in range(PERMUTATIONS))
    p, _ = permutation_test(result.metrics["auc"], shuffled, PERMUTATIONS)
    confounds = Confounds.of_rows([({"age": 70}, {})] * len(cohort))
    return result.metrics, judge(
        cohort, person_scores(result.fits, cohort), confounds, permutation_p=p
    ).verdict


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
    metrics, verdicts = zip(
        *(judged(learner, *null_cohort(seed), seed) for seed in range(cohorts)), strict=True
    )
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
        metrics, verdict = judged(SVM, inputs, cohort, seed)
        areas.append(metrics["auc"])
        verdicts.append(verdict)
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
        unknown = [{person: [({}, {})] for person in theme} for theme in themes]
        areas.append(fuse(themes, unknown)["auc"])
    return {"mean fused AUC": np.mean(areas)}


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


SIMULATIONS = {f.__name__: f for f in (speakers, nulls, linear_nulls, shifted, attendance, parkinsons)}
