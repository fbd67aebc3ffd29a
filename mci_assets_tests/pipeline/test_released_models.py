"""Model folders as release 0.1.0 saved them, from the synthetic demo. Never regenerate them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import mci_assets
from mci_assets.task.demo_people import invent_people
from mci_assets.tasks.face.demo import write_recordings

FORMAT_1 = Path(__file__).parent / "format_1"
# What release 0.1.0 gave for this video and these weights.
FACE_FEATURES = {
    "segment_count": 3,
    "face_time_s": 11.8,
    "mean_segment_s": 3.9333,
    "head_speed_faces_per_s": 0.0795,
    "face_change_percent": 1.9049,
    "brightness_percent": 59.032,
    "unclipped_percent": 100.0,
    "sharpness_percent": 33.7318,
    "face_height_px": 107.1607,
    "visibility_percent": 100.0,
}
FACE_PROBABILITY = 0.5221


def face_model(folder):
    """The released card, with seeded weights in the released layout, since the real ones take 4 MB."""
    shutil.copytree(FORMAT_1 / "face", folder)
    draw = np.random.RandomState(0)
    for name, file in json.loads((folder / "shapes.json").read_text()).items():
        tensors = {}
        for key, shape in file["shapes"].items():
            is_gain = len(shape) == 1 and key.endswith(("weight", "var"))
            spread = np.prod(shape[1:]) ** -0.5 if len(shape) > 1 else 0.01
            tensors[key] = np.asarray(is_gain + draw.normal(0, spread, shape), np.float32)
        (folder / name).parent.mkdir()
        save_file(tensors, folder / name, file["metadata"])
    return folder


def test_a_released_face_model_gives_what_it_gave(tmp_path):
    row = write_recordings(tmp_path, invent_people({"en": 2})[:1])[0]
    model = mci_assets.load_model(face_model(tmp_path / "model"))
    risk = model.predict(tmp_path / row["file"], name_tag=row["participant"])
    assert risk.status == "predicted", f"{risk.reason}. If no output changed, run `make same-output`."
    features = risk.recordings[0]["features"]
    # Video encoders differ a little between machines.
    assert {name: features[name] for name in FACE_FEATURES} == pytest.approx(FACE_FEATURES, rel=0.03)
    assert risk.probability == pytest.approx(FACE_PROBABILITY, abs=0.01)


@pytest.mark.parametrize(
    ("task", "text", "prompt"), [("fluency", "ไก่\nกลาง\nกบ", "ก"), ("speech", "a red boat", "harbour")]
)
def test_a_released_model_whose_measures_were_corrected_loads_and_declines(tmp_path, task, text, prompt):
    (tmp_path / "words.txt").write_text(text, encoding="utf-8")
    model = mci_assets.load_model(FORMAT_1 / task)
    risk = model.predict(tmp_path / "words.txt", prompt=prompt, language="th" if task == "fluency" else "en")
    assert (model.card.verdict, risk.status, risk.probability) == ("signal", "declined", None)
    assert f"`{next(iter(model.card.measures))}`" in risk.reason
    assert "`mci run`" in risk.reason
    assert risk.recordings[0]["features"]["word_count"] == 3
