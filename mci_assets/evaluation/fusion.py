"""One score per person from several themes, which not everyone attended."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mci_assets.core.arrays import Floats
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.confounds import Confounds, Row
from mci_assets.evaluation.validation import FoldFit, add_interval, pool, score_people
from mci_assets.evaluation.verdict import judge


def centred_scores(fits: Sequence[FoldFit], cohort: Cohort) -> Floats:
    """Give each person's out-of-fold log-odds, less those that the model gives its training people.

    Both classes count alike in that centre. Otherwise a theme attended mostly by people with MCI would
    lift everyone in it, and attendance would pass for a signal.
    """
    scores, _ = pool(fits)
    centred = scores.copy()
    for fit in (fit for fit in fits if fit.repeat == 0):
        training = np.setdiff1d(np.arange(len(cohort)), fit.rows)
        centred[fit.rows] -= np.average(scores[training], weights=cohort[training].balanced_weights())
    return cohort.mean_per_person(centred)


def fuse(
    themes: Sequence[Mapping[str, tuple[int, float]]],
    confounds: Sequence[Mapping[str, Sequence[Row]]],
    themes_tested: int = 1,
) -> dict[str, Any]:
    """Judge the mean of each person's centred scores. People whose label differs by theme are left out.

    For each theme, `confounds` has the rows of each person's first visit. Who attended it is one more.
    """
    labels: dict[str, set[int]] = defaultdict(set)
    for theme in themes:
        for person, (label, _) in theme.items():
            labels[person].add(label)
    attended = [(n, person) for n, theme in enumerate(themes) for person in theme if len(labels[person]) == 1]
    if not attended:
        return {"participants": 0}

    def cohort_of(people: Sequence[str]) -> Cohort:
        return Cohort.of(people, [min(labels[person]) for person in people])

    cohort = cohort_of([person for _, person in attended])
    scores = np.array([themes[number][person][1] for number, person in attended])
    recordings = [
        (person, (stated | {"themes_attended": str(number)}, measured))
        for number, person in attended
        for stated, measured in confounds[number][person]
    ]
    judgement = judge(
        cohort_of([person for person, _ in recordings]),
        cohort.mean_per_person(scores)[None],
        Confounds.of_rows([row for _, row in recordings]),
        themes=themes_tested,
    )
    metrics = add_interval(score_people(cohort, scores, None, "diagnosis"), cohort)
    return {"participants": len(cohort.first_rows), **metrics, **judgement.record}
