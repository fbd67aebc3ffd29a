"""A look-alike of each layout, from `mci import` to a report. The sound and faces are synthetic."""

import json
from functools import cache, partial

import numpy as np
import pytest
import yaml

from mci_assets.audio.phrase_bank import assemble, read_bank, write_audio
from mci_assets.tasks.face.demo import interview, write_video
from mci_assets.tasks.face.demo_drawing import DrawnPerson
from mci_assets_tests.studies import mci, rows, word_list
from mci_assets_tests.study import samples
from mci_assets_tests.study.samples import write

SMALL = {
    "evaluation": {"repeats": 1, "permutations": 0},
    "audio": {"whisper": {"model": "openai/whisper-tiny"}},
    "speech": {"folds": 2, "networks": {"epochs": 1}},
    "fluency": {"folds": 2, "models": {"trees": 2, "grid": False, "inner_folds": 2}},
    "face": {"folds": 2, "autoencoder": {"epochs": 1, "frames_per_video": 8}, "transformer": {"epochs": 1}},
    "compute": {"workers": 1},
    "automation": {"version_data": False},
}


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "study", {"params.yaml": yaml.safe_dump(SMALL)})


@cache
def phrases():
    return [phrase for phrase in read_bank("speech") if phrase.text.isascii()]


def said(seed):
    return [phrases()[n] for n in np.random.default_rng(seed).choice(len(phrases()), 2, replace=False)]


def words(seed):
    return " ".join(phrase.text.lower().replace(",", "").strip(".?") for phrase in said(seed))


def spoken(scratch, seed, suffix=".wav"):
    sounds = zip((0.3, 3.5), (read_bank("speech")[phrase] for phrase in said(seed)), strict=True)
    write_audio(scratch / f"spoken{suffix}", assemble(sounds, 7, np.random.default_rng(seed)))
    return (scratch / f"spoken{suffix}").read_bytes()


def reported(root, *imports):
    for arguments in imports:
        mci("import", *arguments, "--study", root)
    mci("check", "--study", root)
    mci("run", "--study", root)
    assert "<h1" in (root / "results/report.html").read_text(encoding="utf-8")
    assert {row["reason"] for row in rows(root / "results/recordings.csv")} == {""}
    return json.loads((root / "results/metrics.json").read_bytes())


def with_redcap(tmp_path, ids):
    return "redcap", samples.redcap(tmp_path / "export", ids), "--column", "diagnosis=cog_dx"


def test_a_folder_of_word_lists_and_a_redcap_export_reach_a_report(root, tmp_path):
    ids = [f"{number:03}" for number in range(6)]
    write(tmp_path / "lists", {f"{person} Ann Lee.txt": word_list(int(person)) for person in ids})
    folder = "folder", tmp_path / "lists", "--task", "fluency", "--pattern", "{participant} *"
    metrics = reported(root, with_redcap(tmp_path, ids), (*folder, "--language", "en", "--prompt", "F"))
    assert metrics["fluency"]["all"]["participants"] == 6


@pytest.mark.slow
def test_taukadial_reaches_a_report_with_its_test_set_scored(root, tmp_path):
    source = samples.taukadial(tmp_path / "source", 16, 4, pictures=1, sound=partial(spoken, tmp_path))
    figures = reported(root, ("taukadial", source))["speech"]["pictures"]
    assert (figures["participants"], figures["test"]["participants"]) == (16, 4)
    assert 0 <= figures["test"]["auc"] <= 1


@pytest.mark.slow
def test_adress_reaches_a_report(root, tmp_path):
    source = samples.adress(tmp_path / "source", 4, partial(spoken, tmp_path), words)
    assert reported(root, ("adress", source))["speech"]["cookie-theft"]["participants"] == 4


@pytest.mark.slow
def test_adresso_reaches_a_report(root, tmp_path):
    source = samples.adresso(tmp_path / "source", 4, partial(spoken, tmp_path))
    assert reported(root, ("adresso", source))["speech"]["cookie-theft"]["participants"] == 4


@pytest.mark.slow
def test_zoom_folders_and_a_redcap_export_reach_a_report_on_face_and_speech(root, tmp_path):
    ids = [f"P{number:03}" for number in range(4)]
    for number, person in enumerate(ids):
        folder = tmp_path / "zoom" / f"2024-03-0{number + 1} 10.00.00 Ann Lee {person}"
        frames = interview(
            DrawnPerson.invent(number), person, "Summer", [4], 0.7, np.random.default_rng(number)
        )
        write_video(folder / "video1234.mp4", frames)
        sound = spoken(tmp_path, number, ".m4a")
        track = {f"Audio Record/audio{person}11234.m4a": sound}
        write(
            folder, {"audio1234.m4a": sound} | (track if number % 2 else {"c.vtt": samples.captions(person)})
        )
    metrics = reported(root, with_redcap(tmp_path, ids), ("zoom", tmp_path / "zoom", "--language", "en"))
    assert [metrics[task]["all"]["participants"] for task in ("face", "speech")] == [4, 4]
