"""Category fluency on public cohorts, and the default model's direction on synthetic ones.

Run `python -m benchmarks.clinical_fluency`. These cohorts hold no MCI: see docs/validation.md.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pandas as pd

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting
from mci_assets.evaluation.validation import cross_validate
from mci_assets.tasks.fluency.measures.clusters import find_links
from mci_assets.tasks.fluency.measures.question import Question
from mci_assets.tasks.fluency.measures.rulings import QUALIFYING
from mci_assets.tasks.fluency.measures.scheme import built_in_scheme, read_scheme
from mci_assets.tasks.fluency.measures.scoring import ScoredList, score_words
from mci_assets.tasks.fluency.models import family_learner
from samples import DATA

Row = tuple[str, str, str]
FOLDER = DATA / "fluency"
APHASIA = "aphasia_animals"
STUDIES = 40


def rows() -> list[Row]:
    """Give each check with its cohort and result."""
    return [*_coverage(), *_switches(), _aphasia(), *_direction()]


def _read(name: str) -> list[dict[str, str]]:
    with (FOLDER / name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@cache
def _lists(cohort: str) -> dict[str, list[str]]:
    lists = defaultdict(list)
    for row in _read(f"{cohort}/words.csv"):
        if row.get("task", "animals") == "animals":
            lists[row["participant"]].append(row["word"])
    return lists


@cache
def _scored(cohort: str) -> dict[str, ScoredList]:
    return {person: score_words(words, "animals", "en") for person, words in _lists(cohort).items()}


def _coverage() -> Iterator[Row]:
    """One cohort has a row for each word, "polar" and then "bear", so answers are counted as scored."""
    for cohort in ("lifespan_animals", "nour2023"):
        words = [word for scored in _scored(cohort).values() for word in scored.words]
        known = np.mean([word.ruling in QUALIFYING and not word.doubt for word in words])
        yield "Answers listed in the built-in scheme", cohort, f"{known:.1%} of {len(words):,}"


def _switches() -> Iterator[Row]:
    theirs = defaultdict(list)
    for row in _read(f"{APHASIA}/forager_switches.csv"):
        if row["Switch_Method"] == "norms_associative":
            theirs[row["Subject"]].append((row["Fluency_Item"], row["Switch_Value"] == "1"))
    scheme = read_scheme(FOLDER / APHASIA / "forager_scheme.csv", "en", "cp1252")
    question, agreed = Question("animals", "en", scheme), []
    for answers in theirs.values():
        links = find_links([word for word, _ in answers], question, "spoken")
        agreed += [linked != switched for linked, (_, switched) in zip(links, answers[1:], strict=True)]
    result = f"{sum(agreed):,} of {len(agreed):,}"
    yield "Switches equal to forager's, on its scheme", APHASIA, result
    ours = [_scored(APHASIA)[person].features["switching"] for person in theirs]
    counts = [sum(switched for _, switched in answers) for answers in theirs.values()]
    result = f"r = {np.corrcoef(ours, counts)[0, 1]:.2f}"
    yield "Switches against forager's, on our scheme", APHASIA, result


def _aphasia() -> Row:
    impaired = {row["participant"]: row["diagnosis"] == "aphasia" for row in _read(f"{APHASIA}/words.csv")}
    inputs = _inputs(list(_scored(APHASIA).values()))
    cohort = Cohort.of(list(impaired), np.array(list(impaired.values())))
    result = cross_validate(_learner(inputs), inputs, cohort, folds=10, repeats=5, seed=0)
    return "Aphasia against controls, default model", APHASIA, f"AUC {result.metrics['auc']:.2f}"


def _direction() -> Iterator[Row]:
    """Train on studies in which people with MCI say fewer of the same words, and score further lists."""
    animals = sorted(built_in_scheme("animals", "en").subcategories)[::12]
    rising = outscored = 0
    for seed in range(STUDIES):
        random = np.random.default_rng(seed)
        labels = np.arange(30) % 2
        counts = np.clip(random.normal(18 - 6 * labels, 3).round().astype(int), 2, None)
        training = _inputs([score_words(random.permutation(animals)[:n], "animals") for n in counts])
        model = _learner(training).fit(training, Cohort.of(range(30), labels), Fitting(seed))
        words = random.permutation(animals)[:30].tolist()
        probes = [*(words[:n] for n in range(1, 31)), words[:4] * 4]
        scores = model.predict(_inputs([score_words(probe, "animals") for probe in probes])).scores
        rising += bool((np.diff(scores[:30]) > 0).any())
        outscored += scores[30] > scores[15]
    cohort = f"{STUDIES} synthetic studies"
    yield "Risk rises with a further word, from 1 to 30", cohort, f"In {rising}"
    yield "4 words said 4 times score above 16 different ones", cohort, f"In {outscored}"


def _inputs(scored: Sequence[ScoredList]) -> pd.DataFrame:
    return pd.DataFrame([one.features for one in scored], dtype=float)


def _learner(inputs: pd.DataFrame):
    return family_learner(set(inputs.columns[inputs.notna().any()]))


if __name__ == "__main__":
    for row in rows():
        print(*row, sep=" | ")
