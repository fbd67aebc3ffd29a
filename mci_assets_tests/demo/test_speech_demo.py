import pytest

from mci_assets.audio.activity import silero_voice
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, decode
from mci_assets.audio.phrase_bank import read_bank
from mci_assets.audio.settings import ActivitySettings
from mci_assets.audio.spans import total_s
from mci_assets.task.demo_people import invent_people
from mci_assets.tasks.speech.demo import PARAMS, PHRASES
from mci_assets.tasks.speech.demo import write_recordings as write_speech_recordings
from samples.studies import run, write_study


def test_the_bank_holds_just_the_phrases_that_the_demo_says():
    assert set(read_bank("speech")) == set(PHRASES)


def test_the_same_people_give_the_same_files_and_only_mandarin_is_typed(tmp_path):
    people = invent_people({"en": 2, "zh": 2, "th": 2})
    rows, _ = (write_speech_recordings(tmp_path / run, people) for run in "ab")
    first, second = ({f.name: f.read_bytes() for f in (tmp_path / run).rglob("*.*")} for run in "ab")
    assert first == second
    assert {"harbour.en.txt", "station.zh.txt"} < set(first)
    assert ["transcript" in row for row in rows] == [False, False, True, True]


def test_the_effect_is_in_the_sound(tmp_path):
    people = invent_people({"en": 6})
    talking = {True: 0.0, False: 0.0}
    for person, row in zip(people, write_speech_recordings(tmp_path, people), strict=True):
        samples = decode(Clip(tmp_path / row["file"]))
        talking[person.has_mci] += total_s(silero_voice(samples, ActivitySettings())) * RATE / len(samples)
    assert talking[True] < talking[False]


@pytest.mark.slow
def test_the_paper_preset_trains_every_model_of_a_tiny_study(tmp_path):
    people = invent_people({"zh": 8})
    rows = [row | {"end_s": "6"} for row in write_speech_recordings(tmp_path / "data", people)]
    table = [{"participant": p.id, "diagnosis": "MCI" if p.has_mci else "NC", "mmse": p.mmse} for p in people]
    smaller = {"audio": PARAMS["audio"], "speech": {"networks": {"epochs": 1}}, "compute": {"workers": 1}}
    figures = run(write_study(tmp_path, table, rows, {"preset": "paper"} | smaller))
    assert (figures["primary"], len(figures["models"])) == ("multimodal", 16)
    assert (tmp_path / "results/speech/pictures/model/mmse/text/network.safetensors").exists()
