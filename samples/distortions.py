"""Real readers with labels that mean nothing, the "patients" among them recorded differently."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.signal import butter, fftconvolve, istft, sosfilt, stft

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


def small_room(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A short echo, about 8 dB under the direct sound."""
    return (samples + reverberant(samples, random, decay_s=0.25)) / 1.6


def bare_walls(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Twelve single reflections within 80 ms, from a table and the walls, and no lasting echo."""
    response = np.zeros(RATE * 80 // 1000)
    delays = np.sort(random.integers(RATE // 500, len(response), 12))
    response[delays], response[0] = np.geomspace(0.4, 0.04, 12) * random.choice([-1, 1], 12), 1
    return fftconvolve(samples, response / np.linalg.norm(response))[: len(samples)]


def laptop_microphone(samples: np.ndarray, _: np.random.Generator) -> np.ndarray:
    """A resonance of 6 dB around 3 kHz, and a gentle fall above 5 kHz."""
    resonance = sosfilt(butter(1, (2500, 3500), "bandpass", fs=RATE, output="sos"), samples)
    return sosfilt(butter(1, 5000, fs=RATE, output="sos"), samples + resonance) / 1.5


def call_codec(samples: np.ndarray, _: np.random.Generator) -> np.ndarray:
    """Opus at 20 kbit/s, as in a video call."""
    with TemporaryDirectory() as scratch:
        write_audio(file := Path(scratch, "call.opus"), samples)
        return decode(Clip(file))


def noise_suppression(samples: np.ndarray, _: np.random.Generator) -> np.ndarray:
    """Spectral subtraction of each band's floor, by at most 15 dB."""
    spectra = stft(samples, nperseg=512)[2]
    power = np.abs(spectra) ** 2 + 1e-20
    floor = 10 * np.quantile(power, 0.1, axis=1, keepdims=True)
    return istft(spectra * np.sqrt(np.maximum(1 - floor / power, 10**-1.5)), nperseg=512)[1][: len(samples)]


SEEN = (reverberant, high_pass, small_room)
UNSEEN = (bare_walls, laptop_microphone, call_codec, noise_suppression)
"""These played no part in the choice of the conditions or of the verdict's rules. Do not tune on them."""
DISTORTIONS: dict[str, Distortion] = {"none": lambda samples, _: samples} | {
    distort.__name__: distort for distort in (*SEEN, *UNSEEN)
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
