"""How often each study design is called a signal: `python -m benchmarks.verdicts [PART...]`.

The parts are designs, power, networks, outside and sound. Only sound needs the test data.
"""

import sys
from collections import Counter
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import print_table
from mci_assets.evaluation.metrics import auc_interval
from mci_assets.evaluation.verdict import Judgement
from samples import designs, distortions
from samples.face_latents import face_study

STUDIES = 200
ON_REAL_SOUND = 100
PERMUTATIONS = 999
"""The studies of a design share these, so there must be many."""


def verdicts(judgements: list[Judgement]) -> list[object]:
    counts = Counter(judgement.verdict for judgement in judgements)
    return [counts["signal"] / len(judgements), dict(counts)]


def no_disease_effect() -> None:
    rows = [
        [name, *verdicts(designs.judge_all([design(seed) for seed in range(STUDIES)], 1, PERMUTATIONS))]
        for name, design in designs.NO_DISEASE_EFFECT.items()
    ]
    rows.append(["any of six themes", float(np.mean(designs.six_themes(STUDIES, PERMUTATIONS))), ""])
    print_table(["Design", "Signal", "Verdicts"], rows)


def power() -> None:
    rows = []
    for people, area, gap in product((40, 100), (0.7, 0.8), (0, 1)):
        studies = [designs.real_effect(seed, people, area, gap) for seed in range(STUDIES)]
        judgements = designs.judge_all(studies, 1, PERMUTATIONS)
        adjusted = [
            (*judgement.adjustment.metrics.values(), designs.true_auc(study, area))
            for judgement, study in zip(judgements, studies, strict=True)
            if judgement.adjustment.p is not None
        ]
        found, low, high, truth = np.array(adjusted).T
        covered = float(np.mean((low <= truth) & (truth <= high)))
        rows.append([people, area, gap, verdicts(judgements)[0], float(np.mean(found - truth)), covered])
    print_table(["People", "AUC", "Age gap, SD", "Signal", "Error of adjusted AUC", "Covered"], rows)


def networks() -> None:
    """The face transformer on 40 people, judged by its one-sided bound and by its two-sided interval."""
    rows = []
    for area in (0.5, 0.8):
        judgements, two_sided = [], []
        with TemporaryDirectory() as scratch:
            for seed in range(STUDIES):
                study = face_study(seed, 40, area, Path(scratch))
                judgements.append(study.judged(None))
                two_sided.append(auc_interval(study.auc, 20, 20)[0] > 0.5)
        rows.append([area, float(np.mean(two_sided)), *verdicts(judgements)])
    print_table(["AUC", "Interval above 0.5", "Signal", "Verdicts"], rows)


def outside() -> None:
    rows = [[100, 20, area, designs.outside_coverage(2000, 100, 20, area)] for area in (0.7, 0.8, 0.9)]
    print_table(["Patients", "Controls", "AUC", "Covered"], rows)


def sound() -> None:
    rows = []
    with TemporaryDirectory() as scratch:
        task = distortions.readers("none", Path(scratch))
        clean = task.measure()
        for name in distortions.DISTORTIONS:
            distorted = distortions.readers(name, Path(scratch)).measure()
            studies = [
                distortions.one_group_distorted(s, task, clean, distorted) for s in range(ON_REAL_SOUND)
            ]
            rows.append(
                [name, float(np.mean([s.auc for s in studies])), *verdicts(designs.judge_all(studies))]
            )
    print_table(["Patients' sound", "Mean AUC", "Signal", "Verdicts"], rows)


PARTS = {"designs": no_disease_effect} | {part.__name__: part for part in (power, networks, outside, sound)}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
