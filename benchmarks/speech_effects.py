"""Whether each speech model finds an effect planted where it looks, and nothing once labels are shuffled.

    python -m benchmarks.speech_effects [wording] [voice] [coverage] [sex] [--keep FOLDER]

The voices are 48 real readers; the words and the effects are synthetic. `sex` plants nothing, and asks
the audio model for the readers' sex.
"""

import argparse
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import print_table
from mci_assets.analysis.sample import learner_inputs
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.validation import cross_validate
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.tasks.speech.columns import REFERENCE_STATES
from samples import DATA
from samples.speech_cohorts import plant, read_speakers, write_reference

MATCHING_MODEL = {"wording": "text", "voice": "audio", "coverage": "similarity", "sex": "audio"}
SHUFFLES = 10
# The words are typed, so Whisper gives only the linear model's encoder states.
PARAMS = Params.model_validate({"audio": {"whisper": {"model": "openai/whisper-tiny"}}})


def auc_of(learner: Learner, inputs: pd.DataFrame, labels: list[int]) -> float:
    cohort = Cohort.of(np.arange(len(labels)), labels)
    return cross_validate(learner, inputs, cohort, PARAMS.speech.folds).metrics["auc"]


def measure(effect: str, folder: Path) -> tuple[pd.DataFrame, list[int], Mapping[str, Learner]]:
    recordings, labels = plant("wording" if effect == "sex" else effect, DATA, folder)
    if effect == "sex":
        labels = [int(speaker["sex"] == "M") for speaker in read_speakers(DATA)]
    task = PARAMS.task("speech", recordings, Runner(folder, workers=1), write_reference(folder))
    inputs = learner_inputs(task.measure())
    return inputs, labels, task.model_set(inputs, Cohort.of(np.arange(len(labels)), labels)).models


def examine(effect: str, folder: Path) -> None:
    inputs, labels, models = measure(effect, folder)
    shuffles = [np.random.default_rng(seed).permutation(labels).tolist() for seed in range(SHUFFLES)]

    if effect == "sex":
        models = {name: models[name] for name in ("audio", "linear")}
    rows = []
    for name, learner in models.items():
        is_judged = name in (MATCHING_MODEL[effect], "multimodal", "linear", "families")
        shuffled = np.mean([auc_of(learner, inputs, s) for s in shuffles]) if is_judged else ""
        rows.append([effect, name, auc_of(learner, inputs, labels), shuffled])
    if effect == "coverage":
        unaided = auc_of(models["similarity"], inputs.assign(**{REFERENCE_STATES: None}), labels)
        rows.append([effect, "similarity, reference from controls", unaided, ""])
    print_table(["Effect", "Model", "AUC", f"Mean of {SHUFFLES} shuffles"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("effects", nargs="*", default=list(MATCHING_MODEL))
    parser.add_argument("--keep", type=Path, help="Keep recordings and measures here, for the next run.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for effect in arguments.effects:
            examine(effect, (arguments.keep or Path(scratch)).absolute())


if __name__ == "__main__":
    main()
