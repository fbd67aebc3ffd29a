"""Withdrawal and `mci gc` on a study of videos and spoken descriptions."""

import shutil

import numpy as np
import pytest

from mci_assets.tasks.face.demo import interview, write_video
from mci_assets.tasks.face.demo_drawing import DrawnPerson
from mci_assets_tests.studies import holding, mci
from mci_assets_tests.upkeep.helpers import checked_out, commit, contents, forget, start_versions
from samples.studies import QUICK, write_study

pytestmark = pytest.mark.slow
TINY = {
    "face": {"folds": 2, "autoencoder": {"epochs": 1, "frames_per_video": 4}, "transformer": {"epochs": 1}},
    "audio": {"whisper": {"model": "openai/whisper-tiny", "engine": "ctranslate2"}},
}
SEEN, HEARD = [f"SEEN{n}" for n in range(5)], ["HEARD0", "HEARD1"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory, data):
    root = tmp_path_factory.mktemp("media") / "study"
    for folder in ("videos", "audio"):
        (root / "data" / folder).mkdir(parents=True)
    for n, person in enumerate(SEEN):
        frames = interview(DrawnPerson.invent(n), f"P10{n}", "Test", [2.2, 1], 0.5, np.random.default_rng(n))
        write_video(root / f"data/videos/{person}.mp4", frames)
    for person, name in zip(HEARD, ["mfa/61-70968-0000", "librispeech/1688-142285-0001"], strict=True):
        shutil.copyfile(data / f"speech/en/{name}.flac", root / f"data/audio/{person}.flac")
    people = [{"participant": p, "diagnosis": ["NC", "MCI"][n % 2]} for n, p in enumerate(SEEN + HEARD)]
    recordings = [
        {"participant": p, "task": "face", "file": f"videos/{p}.mp4", "name_tag": f"P10{n}"}
        for n, p in enumerate(SEEN)
    ]
    recordings += [
        {"participant": p, "task": "speech", "file": f"audio/{p}.flac", "speaker": "only", "language": "en"}
        for p in HEARD
    ]
    mci("run", "--study", write_study(root, people, recordings, QUICK | TINY))
    assert stored(root, "face_autoencoder")
    return root


@pytest.fixture
def root(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study", symlinks=True)


def stored(root, step):
    return sorted(root.glob(f".mci/store/*/{step}/*"))


def test_forgetting_a_speaker_with_the_video_disk_unplugged_keeps_all_face_work(root, tmp_path):
    face_work, face_results = stored(root, "face_*") + stored(root, "*_fit"), contents(root / "results/face")
    (root / "data/videos").rename(tmp_path / "disk")
    assert holding(root, "wizard")  # A word of their reading.
    assert forget(root, "HEARD0")["left"] == []
    assert not holding(root, "HEARD0") + holding(root, "wizard")
    assert stored(root, "face_*") + stored(root, "*_fit") == face_work
    assert contents(root / "results/face") == face_results
    (tmp_path / "disk").rename(root / "data/videos")
    computed = {asset for asset, count in mci("run", "--study", root)["computed"].items() if count}
    assert computed == {"speech/evaluation_reports"}  # Its statistics, without the person.


def test_two_filmed_people_take_the_networks_but_nobody_else_s_crops(root, tmp_path):
    version = commit(start_versions(root))
    (root / "data/videos").rename(tmp_path / "disk")
    for person, crops in (("SEEN0", 4), ("SEEN1", 3)):
        forget(root, person)
        assert len(stored(root, "face_crops")) == crops
        assert not holding(root, person)
    assert stored(root, "face_autoencoder") + stored(root, "face_latents") + stored(root, "*_fit") == []
    old = checked_out(root, version, tmp_path / "clone")
    assert sorted(contents(old / "data/videos")) == ["SEEN2.mp4", "SEEN3.mp4", "SEEN4.mp4"]
    assert not list(old.glob("results/face/*/model"))


def test_what_was_heard_goes_although_its_rows_were_deleted_by_hand_and_a_run_has_passed(root):
    for table in root.glob("data/*.csv"):
        table.write_text("".join(line for line in table.read_text().splitlines(True) if "HEARD0" not in line))
    mci("run", "--study", root)
    assert forget(root, "HEARD0")["files"] == ["data/audio/HEARD0.flac"]
    assert len(stored(root, "sound")) == 1
    assert not holding(root, "HEARD0") + holding(root, "wizard")


def test_gc_keeps_a_stale_theme_s_networks(root):
    networks = stored(root, "face_autoencoder") + stored(root, "*_fit")
    with (root / "results/face/all/features.csv").open("a") as table:
        table.write("one more line\n")
    mci("gc", "--study", root)
    assert stored(root, "face_autoencoder") + stored(root, "*_fit") == networks != []
    assert not any(mci("run", "--study", root)["computed"].values())
