"""Real readers with labels that mean nothing, the "patients" among them recorded differently."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import butter, fftconvolve, sosfilt

from mci_assets.analysis.sample import learner_inputs
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, decode
from mci_assets.audio.phrase_bank import write_audio
from mci_assets.core.recording import Recording
from mci_assets.evaluation.confounds import Confounds
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.task.base import Measures, Task
from samples import DATA
from samples.designs import Simulated, no_effect
from samples.speech_cohorts import FACTS, read_speakers

Distortion = Callable[[np.ndarray, np.random.Generator], np.ndarray]
PARAMS = Params.model_validate({"audio": {"whisper": {"model": "openai/whisper-tiny"}}})


def reverberant(samples: np.ndarray, random: np.random.Generator, decay_s: float = 0.5) -> np.ndarray:
    """A room whose echo is as strong as the direct sound, and falls by 60 dB in `decay_s`."""
    echo = random.normal(size=int(decay_s * RATE)) * np.geomspace(1, 1e-3, int(decay_s * RATE))
    heard = samples + fftconvolve(samples, echo / np.linalg.norm(echo))[: len(samples)]
    return heard * samples.std() / heard.std()


def high_pass(samples: np.ndarray, _: np.random.Generator) -> np.ndarray:
    return sosfilt(butter(4, 250, "highpass", fs=RATE, output="sos"), samples)


DISTORTIONS: dict[str, Distortion] = {
    "none": lambda samples, _: samples,
    "reverberant": reverberant,
    "high_pass": high_pass,
}


def readers(name: str, folder: Path, data: Path = DATA) -> Task:
    """Set the speech task to work on every reader under one distortion. All get the same typed words."""
    folder.mkdir(parents=True, exist_ok=True)
    (words := folder / "words.txt").write_text("\n".join(FACTS))
    recordings = []
    for number, speaker in enumerate(read_speakers(data)):
        samples = DISTORTIONS[name](decode(Clip(Path(speaker["file"]))), np.random.default_rng(number))
        write_audio(file := folder / f"{name}-{number}.wav", samples.astype(np.float32))
        recordings.append(
            Recording(task="speech", file=file, transcript=words, language="en", speaker="only")
        )
    return PARAMS.task("speech", recordings, Runner(folder, workers=1))


def one_group_distorted(
    seed: int, task: Task, clean: Sequence[Measures], distorted: Sequence[Measures], data: Path = DATA
) -> Simulated:
    """Draw the labels and the ages. The readers' sex is their own."""
    study = no_effect(seed, len(clean), np.random.default_rng(seed).permutation(len(clean)) % 2)
    measures = [(distorted if label else clean)[row] for row, label in enumerate(study.labels)]
    stated = study.confounds.stated.assign(sex=[speaker["sex"] for speaker in read_speakers(data)])
    conditions = pd.DataFrame([m.conditions for m in measures], dtype=float)
    inputs = learner_inputs(measures)
    models = task.model_set(inputs, study.cohort)
    confounds = Confounds(stated, conditions)
    return replace(study, inputs=inputs, confounds=confounds, learner=models.models[models.primary])
