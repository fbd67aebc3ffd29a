"""Effects planted in drawn interviews, and no effect at all, through the whole face task.

Arguments choose among movement, turns and shuffles. The transformer has its default settings, and the
autoencoder trains briefly.
"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import print_table
from mci_assets.analysis.sample import learner_inputs
from mci_assets.core.recording import Recording
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import split_by_participant
from mci_assets.evaluation.validation import fit_fold, summarise
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.tasks.face.demo import interview, write_video
from mci_assets.tasks.face.demo_drawing import DrawnPerson

Manner = Callable[[int, np.random.Generator], tuple[list[float], float]]
"""Gives someone's turns in seconds and their liveliness, from their label."""


def moves_less(label: int, random: np.random.Generator) -> tuple[list[float], float]:
    return [6, 6], random.uniform(0.2, 0.5) if label else random.uniform(0.6, 1)


def takes_shorter_turns(label: int, random: np.random.Generator) -> tuple[list[float], float]:
    """Both classes are on screen for twelve seconds, and move alike."""
    return [3] * 4 if label else [6] * 2, random.uniform(0.3, 1)


def is_unaffected(label: int, random: np.random.Generator) -> tuple[list[float], float]:
    return [3.2], 0.7


def film(folder: Path, people: int, manner: Manner, videos_each: int = 1) -> list[Recording]:
    """Draw interviews of people who have MCI if their number is odd."""
    recordings = []
    for person, take in np.ndindex(people, videos_each):
        random, tag = np.random.default_rng([person, take, 7]), f"P{100 + person}"
        file = folder / f"{tag}-{take}.mp4"
        write_video(
            file,
            interview(DrawnPerson.invent(200 + person), tag, "Test", *manner(person % 2, random), random),
        )
        recordings.append(Recording(task="face", participant=tag, file=file))
    return recordings


def held_out_auc(
    recordings: Sequence[Recording],
    labels: Sequence[int],
    runner: Runner,
    folds: int = 4,
    epochs: int = 3,
    **transformer: object,
) -> float:
    params = Params(
        face={
            "autoencoder": {"epochs": epochs, "frames_per_video": 24, "batch_size": 16},
            "transformer": transformer,
        }
    )
    task = params.task("face", recordings, runner)
    inputs = learner_inputs(task.measure())
    cohort = Cohort.of([recording.participant for recording in recordings], labels)
    splits, model_set = split_by_participant(cohort, folds, seed=0), task.model_set(inputs, cohort)
    latents = task.fitted_inputs(inputs, [split.train for split in splits])
    fits = [
        fit_fold(model_set.models[model_set.primary], table, cohort, s)
        for table, s in zip(latents, splits, strict=True)
    ]
    return summarise(fits, cohort, "diagnosis").metrics["auc"]


def movement(folder: Path, runner: Runner) -> list[list[object]]:
    return [["Movement, 24 people", held_out_auc(film(folder, 24, moves_less), [0, 1] * 12, runner)]]


def turns(folder: Path, runner: Runner) -> list[list[object]]:
    recordings = film(folder, 24, takes_shorter_turns)
    return [
        [
            f"Turn length, 24 people, positions: {name}",
            held_out_auc(recordings, [0, 1] * 12, runner, positions=name),
        ]
        for name in ("both", "none")
    ]


def shuffles(folder: Path, runner: Runner) -> list[list[object]]:
    recordings = film(folder, 12, is_unaffected, videos_each=3)
    labelings = (np.random.default_rng(seed).permutation([0, 1] * 6).repeat(3) for seed in range(10))
    areas = [held_out_auc(recordings, labels, runner, folds=3, epochs=1) for labels in labelings]
    name = f"Shuffled labels, 12 people x 3 videos: mean of ten, from {min(areas):.2f} to {max(areas):.2f}"
    return [[name, float(np.mean(areas))]]


def main(names: Sequence[str]) -> None:
    rows = []
    for trial in (movement, turns, shuffles):
        if not names or trial.__name__ in names:
            with TemporaryDirectory() as scratch:
                rows += trial(Path(scratch), Runner(Path(scratch), workers=1))
    print_table(["Planted effect", "AUC"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
