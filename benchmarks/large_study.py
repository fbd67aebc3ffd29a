"""A large synthetic theme with the default settings, by the command line, beside `mci check`'s estimate.

python -m benchmarks.large_study [fluency | table | speech | embeddings]... [PEOPLE]...

`speech` is typed transcripts, which BERT takes most of its time to read, so it runs only when named.
`embeddings` is speech's default model and verdict alone, in one process, on made-up states of BERT's size.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import print_table, timed
from mci_assets.evaluation.chance import shuffled_aucs
from mci_assets.evaluation.folds import split_by_participant
from mci_assets.evaluation.settings import EvaluationSettings
from mci_assets.evaluation.validation import cross_validate
from mci_assets.tasks.speech.model_set import choose_models
from mci_assets.tasks.speech.settings import SpeechSettings
from samples.large_studies import add_cohort, measured_speech

Rows = Iterator[list[object]]
TIMED_SHUFFLES = 4


def mci(root: Path, *arguments: str) -> tuple[dict, list[object]]:
    """Give a command's answer, and its wall time, its CPU time and the peak of its largest process."""
    command = [sys.executable, "-m", "mci_assets", *arguments, "--json"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        ran = timed(lambda: (process.stdout.read(), *os.wait4(process.pid, 0)[1:]))
    answer, status, used = ran.value
    assert not status, answer
    peak_mb = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return json.loads(answer), [ran.wall_s, used.ru_utime + used.ru_stime, round(peak_mb)]


def commands(task: str, people: int, root: Path) -> Rows:
    mci(add_cohort(root, task, range(people)), "init")
    checked, cost = mci(root, "check")
    yield ["`mci check`", *cost, ""]
    yield ["First run", *mci(root, "run")[1], checked["expected_s"]]
    yield ["Nothing changed", *mci(root, "run")[1], ""]
    yield ["One more person", *mci(add_cohort(root, task, range(people, people + 1)), "run")[1], ""]


def embeddings(people: int) -> Rows:
    inputs, cohort = measured_speech(people)
    speech, evaluation = SpeechSettings(), EvaluationSettings()
    learner = choose_models(inputs, cohort, split_by_participant(cohort, 2, 0), speech).models["families"]
    folds = timed(lambda: cross_validate(learner, inputs, cohort, speech.folds, evaluation.repeats))
    yield ["Cross-validation", folds.wall_s, folds.cpu_s, "", ""]
    some = timed(lambda: shuffled_aucs(learner, inputs, cohort, speech.folds, 0, range(TIMED_SHUFFLES)))
    whole = np.array([some.wall_s, some.cpu_s]) * evaluation.permutations / TIMED_SHUFFLES
    yield [f"All shuffles, from the time of {TIMED_SHUFFLES}", *whole.tolist(), "", ""]


def rows(arguments: list[str], folder: Path) -> Rows:
    for name in [word for word in arguments if not word.isdigit()] or ["table", "fluency", "embeddings"]:
        for people in [int(word) for word in arguments if word.isdigit()] or [5000]:
            root = folder / f"{name}-{people}"
            found = embeddings(people) if name == "embeddings" else commands(name, people, root)
            yield from ([name, people, *row] for row in found)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        columns = ["Input", "People", "Work", "Wall, s", "CPU s", "Peak, MB", "Estimate, s"]
        print_table(columns, rows(sys.argv[1:], Path(scratch)))
