"""How long the speech models take for a cohort like the paper's: 387 one-minute recordings of 129 people.

    OMP_NUM_THREADS=1 python -m benchmarks.speech_training

Rates are measured in CPU time on one fold, and multiplied out for two workers. Transcription is not counted.
"""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import print_table, timed
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, decode
from mci_assets.audio.spans import Span
from mci_assets.core.hardware import Hardware
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import split_by_participant
from mci_assets.evaluation.validation import fit_fold
from mci_assets.study.params import Params
from mci_assets.tasks.speech import columns
from mci_assets.tasks.speech.dictionary import MEASURES
from mci_assets.tasks.speech.measures.bert import States, embed_tokens, write_states
from mci_assets.tasks.speech.measures.voice import measure_voice
from mci_assets.tasks.speech.model_set import choose_models
from mci_assets.tasks.speech.models.spec import PARTS
from samples import DATA
from samples.speech_cohorts import FACTS, describe_picture, read_speakers

RECORDINGS, WORKERS, TARGETS = 387, 2, 2
TOKENS_A_MINUTE = 200
WHISPER_SMALL_WIDTH = 768
PARAMS = Params()


def make_inputs(states: States, folder: Path) -> tuple[pd.DataFrame, Cohort]:
    """Two languages and three pictures, with no reference supplied, which is the costlier case."""
    random, people = np.random.default_rng(0), np.arange(RECORDINGS) // 3
    for row in range(RECORDINGS):
        tokens = random.integers(len(states), size=int(TOKENS_A_MINUTE * random.uniform(0.7, 1.3)))
        write_states(states[tokens], folder / str(row))
    languages = np.where(people % 2, "en", "zh")
    others = {
        columns.LANGUAGE: languages,
        columns.PROMPT: [str(row % 3) for row in range(RECORDINGS)],
        columns.TEXT_STATES: [folder / str(row) for row in range(RECORDINGS)],
        columns.REFERENCE_STATES: None,
        columns.WHISPER_STATES: random.normal(size=(RECORDINGS, WHISPER_SMALL_WIDTH)).tolist(),
    }
    measures = pd.DataFrame(random.normal(size=(RECORDINGS, len(MEASURES))), columns=list(MEASURES))
    return measures.join(pd.DataFrame(others, dtype=object)), Cohort.of(people, people < 74, languages)


def main() -> None:
    speech, evaluation = PARAMS.speech, PARAMS.evaluation
    minute = np.concatenate([decode(Clip(Path(row["file"]))) for row in read_speakers(DATA)[:8]])[: 60 * RATE]
    voice_s = timed(lambda: measure_voice(minute, [Span(0, 60)], [], speech.voice)).cpu_s
    embed = partial(embed_tokens, model=speech.bert.english, hardware=Hardware("cpu"))
    embed(FACTS[0])
    bert = timed(lambda: embed(describe_picture(None, np.random.default_rng(0), sentences=16)))
    costs = {"voice measures": voice_s, "BERT": bert.cpu_s * TOKENS_A_MINUTE / len(bert.value)}
    rows = [[name, cost, "", *[cost * RECORDINGS] * 2] for name, cost in costs.items()]

    with tempfile.TemporaryDirectory() as folder:
        inputs, cohort = make_inputs(bert.value, Path(folder))
        splits = split_by_participant(cohort, speech.folds, 0)
        models = choose_models(inputs, cohort, splits, speech).models

        def cost_s(name: str, epochs: int) -> float:
            learner = models[name]
            if not learner.cheap:
                learner = replace(learner, settings=learner.settings.model_copy(update={"epochs": epochs}))
            return timed(lambda: fit_fold(learner, inputs, cohort, splits[0])).cpu_s

        for name in ("linear", "audio"):
            cost_s(name, 1)  # Loads the libraries.
        linear_s = float(np.mean([cost_s("linear", 0) for _ in range(10)]))
        fits = speech.folds * (TARGETS * evaluation.repeats + evaluation.permutations)
        rows.append(["linear, with permutations", linear_s, "", *[linear_s * fits] * 2])
        for name in PARTS:
            first_s = cost_s(name, 1)
            epoch_s = max(0.0, cost_s(name, 7) - first_s) / 6
            totals = [TARGETS * speech.folds * (first_s + (n - 1) * epoch_s) for n in (25, 100)]
            rows.append([name, first_s, epoch_s, *totals])
    minutes = [sum(row[column] for row in rows) / WORKERS / 60 for column in (3, 4)]
    print_table(
        ["Step", "CPU s, once", "Each further epoch", "In all, at 25 epochs", "At the limit of 100"],
        [
            *([*row[:3], round(row[3]), round(row[4])] for row in rows),
            ["Minutes on two cores", "", "", *minutes],
        ],
    )


if __name__ == "__main__":
    main()
