"""The statistics of a paper, on simulated cohorts and on public ones. None is MCI data but cinderella.

python -m benchmarks.paper_statistics [differences | norms | retests | slopes | conversion | gain | real]
"""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import mci_assets
from benchmarks.timing import print_table
from mci_assets.core.errors import Unusable
from mci_assets.core.recording import Recording
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import split_by_participant
from mci_assets.evaluation.linear import LinearLearner
from mci_assets.evaluation.statistics import differences as regression
from mci_assets.evaluation.statistics import slopes as mixed
from mci_assets.evaluation.statistics.added_value import added_value
from mci_assets.evaluation.statistics.conversion import hazard_ratio
from mci_assets.evaluation.statistics.norms import fit_norms
from mci_assets.evaluation.statistics.reliability import icc
from mci_assets.evaluation.validation import cross_validate, person_scores
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from samples import DATA
from samples.visit_cohorts import DIFFERENCES, HAZARD_RATIO, SLOPES, as_visits, follow_up, visit_table

Rows = Iterator[tuple[str, str]]
SEED = 1000
"""Seeds below this were used to choose the methods."""
MEASURES = 20


def _share(hits: list[bool]) -> str:
    return f"{np.mean(hits):.1%} of {len(hits):,}"


def differences(studies: int = 200) -> Rows:
    """A quarter of the measures each: normal, skewed, counts that are mostly 0, and wider in patients."""
    for sizes in ({"NC": 50, "MCI": 30}, {"NC": 100, "MCI": 8}):
        false, covered = [], []
        for seed in range(SEED, SEED + studies):
            table, random = visit_table(seed, sizes, visits=1), np.random.default_rng([seed, 1])
            shape, wider = (len(table), MEASURES // 4), np.where(table["group"] == "NC", 1, 2)[:, None]
            noise = [random.normal(size=shape), random.lognormal(0, 0.8, shape), random.poisson(0.3, shape)]
            noise = pd.DataFrame(np.hstack([*noise, random.normal(size=shape) * wider]))
            visits = as_visits(table)
            false.append(
                any(d.q < 0.05 for d in regression.group_differences(replace(visits, measures=noise)))
            )
            planted = regression.group_differences(visits.with_measures(["words"]))
            covered += [d.low < DIFFERENCES[d.group] < d.high for d in planted]
        cohort = f"{sizes['NC']} controls and {sizes['MCI']} patients"
        yield f"Studies with a false discovery among {MEASURES} measures, {cohort}", _share(false)
        yield f"Intervals that cover a planted difference, {cohort}", _share(covered)


def norms(studies: int = 100) -> Rows:
    for size in (15, 60):
        percentiles, changed = {"words": [], "pause": []}, []
        for seed in range(SEED, SEED + studies):
            table = visit_table(seed, {"NC": size + 30}, visits=2)
            fitted = fit_norms(as_visits(table[table["person"] < size]))[""]
            for _, person in table[table["person"] >= size].groupby("person"):
                first, *later = person.to_dict("records")
                changed += [c["words"].is_reliable for v in later if (c := fitted.change(first, v))]
                with suppress(Unusable):
                    for name, standing in fitted.standing(first, first).items():
                        percentiles[name].append(standing.percentile)
        for name, kind in (("words", "normal"), ("pause", "skewed")):
            found = np.array(percentiles[name])
            tails = f"{np.mean(found < 5):.1%}; {_share(list(found > 95))}"
            yield f"New controls under the 5th; over the 95th percentile: {size} controls, {kind}", tails
        yield f"New controls with a reliable change: {size} controls", _share(changed)


def retests(studies: int = 2000) -> Rows:
    random, covered = np.random.default_rng(SEED), []
    for _ in range(studies):
        visits = random.normal(0, 2, 30) + random.normal(0, 1, (2, 30)) + [[0], [0.5]]
        _, low, high = icc(*visits)
        covered.append(low < 4 / (4 + 1 + 0.5**2 / 2) < high)
    yield "Intervals that cover the ICC, 30 people", _share(covered)


def slopes(studies: int = 100) -> Rows:
    for visits in (2, 3):
        tables = (visit_table(seed, visits=visits) for seed in range(SEED, SEED + studies))
        found = [s for table in tables for s in mixed.slopes(as_visits(table).with_measures(["words"]))]
        mean = np.mean([s.per_year.value for s in found if s.group == "MCI"])
        yield f"A planted slope of {SLOPES['MCI']}, {visits} visits", f"{mean:.2f}"
        covered = [s.per_year.low < SLOPES[s.group] < s.per_year.high for s in found]
        yield f"Intervals that cover a slope, {visits} visits", _share(covered)


def conversion(studies: int = 400) -> Rows:
    tables = (follow_up(seed) for seed in range(SEED, SEED + studies))
    found = [hazard_ratio(t.score.values, t[["age"]], t.years.values, t.converted.values) for t in tables]
    yield f"A planted hazard ratio of {HAZARD_RATIO}", f"{np.median([h.hazard_ratio for h in found]):.2f}"
    yield "Intervals that cover it", _share([h.low < HAZARD_RATIO < h.high for h in found])


def gain(studies: int = 100) -> Rows:
    """The measures either only echo the MoCA, or know the diagnosis by themselves."""
    labels = np.arange(120) % 2
    cohort = Cohort.of(np.arange(120), labels)
    folds = np.empty((1, 120), np.int64)
    for split in split_by_participant(cohort, 10, 0):
        folds[0, split.test] = split.fold
    for name, own in (("only echoes the MoCA", 0), ("knows more", 1)):
        claimed = []
        for seed in range(SEED, SEED + studies):
            random = np.random.default_rng(seed)
            moca = random.normal(size=120) - labels
            inputs = pd.DataFrame(random.normal(size=(120, 5)) + (moca - own * labels)[:, None]).add_prefix(
                "m"
            )
            scores = person_scores(
                cross_validate(LinearLearner(columns=tuple(inputs)), inputs, cohort).fits, cohort
            )
            ages = pd.DataFrame({"age": random.normal(size=120)})
            claimed.append(
                added_value(labels, scores, folds, pd.DataFrame({"moca": moca}), ages).gain_low > 0
            )
        yield f"Said to add to the MoCA, when it {name}", _share(claimed)


def real() -> Rows:
    words = pd.read_csv(DATA / "fluency/lifespan_animals/words.csv")
    table = pd.DataFrame(
        {"participant": person, "age": rows["age"].iloc[0], "diagnosis": "control"}
        | mci_assets.score_words(rows["word"].dropna(), "animals", "en").features
        for person, rows in words.groupby("participant")
    )
    found = mci_assets.analyse_table(table, ["word_count"]).control_effects.iloc[0]
    result = "{slope:.3f} ({low:.3f} to {high:.3f})".format(**found)
    yield f"lifespan_animals: animals per year of age, {len(table)} adults", result

    table = pd.read_csv(DATA / "cohort/ufnet_smile/features.csv")
    settings = {"labels": {"positive": [1], "negative": [0]}, "evaluation": {"repeats": 1, "permutations": 0}}
    found = mci_assets.analyse_table(table, settings=settings).reliability.sort_values("icc")
    best = "{measure}, {icc:.2f} ({low:.2f} to {high:.2f})".format(**found.iloc[-1])
    result = f"Median {found['icc'].median():.2f}, lowest {found['icc'].min():.2f}; best {best}"
    yield f"ufnet_smile: ICC of {len(found)} measures, {found['people'].max()} people", result

    source = DATA / "clinical/cinderella"
    table = pd.read_csv(source / "recordings.csv").merge(pd.read_csv(source / "participants.csv"))
    table = table[table["exclude"].isna()].reset_index(drop=True)
    recordings = [Recording(task="speech", transcript=source / t, language="pt") for t in table["transcript"]]
    with TemporaryDirectory() as folder:
        measured = Params().task("speech", recordings, Runner(Path(folder), workers=1)).measure()
    measures = pd.DataFrame([m.features for m in measured], dtype=float).dropna(axis=1, how="all")
    table = table[["participant", "diagnosis", "age", "sex", "education"]].join(measures)
    found = mci_assets.analyse_table(table, list(measures), {"labels": {"ignore": ["AD"]}}).group_differences
    for group, rows in found.sort_values("p").groupby("group"):
        top = "{measure}, effect size {effect_size:.2f}, q {q:.3f}".format(**rows.iloc[0])
        yield (
            f"cinderella: {group} against controls",
            f"{(rows.q < 0.05).sum()} of {len(rows)} differ; first {top}",
        )


CHECKS = {check.__name__: check for check in (differences, norms, retests, slopes, conversion, gain, real)}

if __name__ == "__main__":
    print_table(["Check", "Result"], [list(row) for name in sys.argv[1:] or CHECKS for row in CHECKS[name]()])
