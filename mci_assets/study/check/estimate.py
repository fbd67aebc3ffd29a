"""Roughly what a first run will take, from rates that follow the benchmarks on two cores."""

import os
from collections.abc import Sequence

from mci_assets.audio.recognition.choice import PARAKEET_LANGUAGES
from mci_assets.study.check.probes import Probed
from mci_assets.study.inputs import Theme
from mci_assets.study.params import Params
from mci_assets.task.registry import declaration_of

MEASURED_ON_CORES = 2
START_UP_S = 5
USUAL_TEST_S = 60
RECOGNITION_S_PER_MINUTE = {"parakeet": 1.5, "turbo": 19, "chosen whisper": 5}


def expected_parts(theme: Theme, batteries: Sequence[Probed], tests: int) -> list[Probed]:
    """Stand in for the parts that have not been cut yet."""
    wholes = {probed.recording: probed for probed in batteries if not probed.fault}
    found = (
        (e.recording, wholes.get(e.recording.whole))
        for e in theme.entries
        if e.is_uncut and e.recording.whole
    )
    return [Probed(part, p.file, None, min(USUAL_TEST_S, p.duration_s / tests)) for part, p in found if p]


def batteries_cost_s(batteries: Sequence[Probed], params: Params, cores: int) -> float:
    """All of a battery is recognised, once."""
    return _recognition_s(batteries, params) * MEASURED_ON_CORES / cores


def theme_cost(task: str, probed: Sequence[Probed], params: Params, cores: int) -> tuple[float, float]:
    """Give the seconds and the bytes in the store, for the recordings that look usable."""
    rates, usable = declaration_of(task).cost, [p for p in probed if not p.fault]
    minutes = sum(p.duration_s for p in usable) / 60
    unrecognised = [p for p in usable if declaration_of(task).media == "sound" and not p.recording.whole]
    measuring_s = minutes * rates.s_per_minute + rates.spoken_share * _recognition_s(unrecognised, params)
    training_s = len(usable) * rates.training_s_per_recording
    if params.evaluation.fits_all_models(len(usable)):
        training_s += (
            len(usable) * rates.slow_models_s_per_recording + minutes * rates.slow_models_s_per_minute
        )
    training_s *= (params.folds(task) + 1) / (Params().folds(task) + 1)
    serial_s = rates.training_s + len(usable) * rates.s_per_recording
    if rates.s_per_kb:
        sizes = (p.file.stat().st_size for p in usable if os.access(p.file, os.R_OK))
        serial_s += rates.s_per_kb * sum(sizes) / 1000
    return (
        serial_s + (measuring_s + training_s) * MEASURED_ON_CORES / cores,
        minutes * rates.bytes_per_minute + len(usable) * rates.bytes_per_recording,
    )


def _recognition_s(probed: Sequence[Probed], params: Params) -> float:
    def rate(language: str) -> float:
        usual = "parakeet" if language in PARAKEET_LANGUAGES else "turbo"
        return RECOGNITION_S_PER_MINUTE["chosen whisper" if params.audio.whisper.model else usual]

    return sum(
        p.duration_s / 60 * rate(p.recording.language or params.audio.languages[0])
        for p in probed
        if not p.recording.transcript
    )
