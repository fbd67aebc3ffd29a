"""The default speech model on real patients' transcripts."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mci_assets.analysis.sample import learner_inputs
from mci_assets.core.recording import Recording
from mci_assets.evaluation.chance import shuffle_labels
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.families import Family, FamilyLearner
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.validation import cross_validate
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.tasks.speech.measures.content_units import find_units, words_and_stops
from mci_assets.tasks.speech.unit_lists import read_unit_list
from samples import DATA

Row = tuple[str, str, str]
"""A check, a cohort and a result."""

PARAMS = Params()
DRAWS = 10
NOISE = {"timing": 11, "voice": 27, "sound_embedding": 762}
"""The families that a typed transcript lacks, with 800 columns among them."""
WALLET_UNITS = Path(__file__).with_name("wallet.pt.units.csv")
"""Model-written from the story alone, before any retelling or mark was read."""


def rows(folder: Path) -> Iterator[Row]:
    learner, inputs, cohort = _contrast("cinderella", "AD", folder)
    yield "Alzheimer's against controls", "cinderella", _auc(learner, inputs, cohort)
    for name, alone in learner.each_alone().items():
        yield f"… by the family `{name}` alone", "cinderella", _auc(alone, inputs, cohort)
    noisy = [_evaluate(*_with_noise(learner, inputs, seed), cohort)["auc"] for seed in range(DRAWS)]
    result = f"AUC {np.mean(noisy):.2f} (lowest of {DRAWS} draws {min(noisy):.2f})"
    yield "… with 800 columns of noise in other families", "cinderella", result
    shuffled = [_evaluate(learner, inputs, shuffle_labels(cohort, 0, n))["auc"] for n in range(DRAWS)]
    yield f"… with shuffled labels, mean of {DRAWS}", "cinderella", f"AUC {np.mean(shuffled):.2f}"
    for name in ("cinderella", "wallet"):
        yield "MCI against controls", name, _auc(*_contrast(name, "MCI", folder))
    yield "Content units against the raters' totals", "wallet", _agreement()


def _contrast(name: str, diagnosis: str, folder: Path) -> tuple[FamilyLearner, pd.DataFrame, Cohort]:
    """Measure one group of a cohort and its controls, with the default settings and no list of units."""
    source = DATA / "clinical" / name
    table = pd.read_csv(source / "recordings.csv").merge(pd.read_csv(source / "participants.csv"))
    table = table[table["diagnosis"].isin([diagnosis, "control"]) & table["exclude"].isna()]
    recordings = [
        Recording(task="speech", transcript=source / row.transcript, language=row.language, prompt=row.prompt)
        for row in table.itertuples()
    ]
    task = PARAMS.task("speech", recordings, Runner(folder, workers=1))
    inputs = learner_inputs(task.measure())
    cohort = Cohort.of(table["participant"], table["diagnosis"] == diagnosis, table["language"])
    model_set = task.model_set(inputs, cohort)
    return model_set.models[model_set.primary], inputs, cohort


def _with_noise(learner: FamilyLearner, inputs: pd.DataFrame, seed: int) -> tuple[Learner, pd.DataFrame]:
    random = np.random.default_rng(seed)
    noise = {name: list(random.normal(size=(len(inputs), width))) for name, width in NOISE.items()}
    added = (Family(name=name, columns=(name,), width=width) for name, width in NOISE.items())
    return replace(learner, families=(*learner.families, *added)), inputs.assign(**noise)


def _evaluate(learner: Learner, inputs: pd.DataFrame, cohort: Cohort) -> Metrics:
    folds, repeats = PARAMS.speech.folds, PARAMS.evaluation.repeats
    return cross_validate(learner, inputs, cohort, folds, repeats, PARAMS.seed).metrics


def _auc(learner: Learner, inputs: pd.DataFrame, cohort: Cohort) -> str:
    return "AUC {auc:.2f} ({auc_low:.2f} to {auc_high:.2f})".format(**_evaluate(learner, inputs, cohort))


def _agreement() -> str:
    """Count the units in each marked retelling, as the raters did: each at most once."""
    units, totals = read_unit_list(WALLET_UNITS, "pt"), []
    for _, marked in pd.read_csv(DATA / "clinical/wallet/units_marked.csv").groupby(["indivíduo", "reconto"]):
        words = words_and_stops(" ".join(marked["sentença"]), "pt")
        ours = sum(earned is not None for earned in find_units(words, units, "pt").values())
        totals.append((ours, marked.iloc[:, 4:].any().sum()))
    return f"r {np.corrcoef(np.transpose(totals))[0, 1]:.2f}, over {len(totals)} retellings"
