"""Model folders as release 0.1 saved them, from the synthetic demo. Never regenerate them."""

from pathlib import Path

import pytest

import mci_assets
from mci_assets.task.demo_people import invent_people
from mci_assets.tasks.fluency.demo import write_recordings as write_fluency_recordings
from mci_assets.tasks.speech.demo import write_recordings as write_speech_recordings

FORMAT_1 = Path(__file__).parent / "format_1"


@pytest.mark.parametrize(
    ("task", "language", "write", "probability"),
    [("fluency", "th", write_fluency_recordings, 0.140), ("speech", "zh", write_speech_recordings, 0.157)],
)
def test_a_released_model_gives_the_probability_that_it_gave(tmp_path, task, language, write, probability):
    (row,) = write(tmp_path, invent_people({language: 2})[:1])
    risk = mci_assets.load_model(FORMAT_1 / task).predict(
        tmp_path / row["file"], transcript=tmp_path / row["transcript"], prompt=row["prompt"], speaker="only"
    )
    # Audio encoders and 8-bit kernels differ a little between machines.
    assert risk.probability == pytest.approx(probability, abs=0.05)
