import numpy as np

from mci_assets.audio.phrase_bank import read_bank
from mci_assets.core.recording import Recording
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.task.demo_people import invent_people
from mci_assets.tasks.fluency.demo import PHRASES
from mci_assets.tasks.fluency.demo import write_recordings as write_fluency_recordings
from mci_assets.tasks.fluency.measures.scoring import score_words


def test_the_stored_bank_holds_exactly_the_demos_phrases():
    assert set(read_bank("fluency")) == set(PHRASES)


def test_the_same_person_gives_the_same_bytes(tmp_path):
    for folder in "ab":
        (row,) = write_fluency_recordings(tmp_path / folder, invent_people({"th": 2})[:1])
    assert (tmp_path / "a" / row["file"]).read_bytes() == (tmp_path / "b" / row["file"]).read_bytes()


def test_the_planted_pauses_and_word_choice_are_measured_from_the_media(tmp_path):
    people = invent_people({"th": 8})
    recordings = [
        Recording(
            task="fluency",
            file=tmp_path / row["file"],
            transcript=tmp_path / row["transcript"],
            prompt=row["prompt"],
            speaker=row["speaker"],
        )
        for row in write_fluency_recordings(tmp_path, people)
    ]
    measured = Params().task("fluency", recordings, Runner(tmp_path / "store", workers=1)).measure()
    has_mci = np.array([person.has_mci for person in people])
    pauses, switches = (
        np.array([m.features[name] for m in measured]) for name in ("mean_silence_s", "switching")
    )
    assert pauses[has_mci].mean() > pauses[~has_mci].mean()
    assert switches[has_mci].mean() < switches[~has_mci].mean()
    for measures in measured:
        assert abs(measures.features["voiced_segment_count"] - len(measures.details["words"])) <= 2


def test_people_with_mci_name_fewer_animals(tmp_path):
    people = invent_people({"en": 20})
    lists = [(tmp_path / row["transcript"]).read_text() for row in write_fluency_recordings(tmp_path, people)]
    counts = np.array([score_words(text, "animals").features["word_count"] for text in lists])
    has_mci = np.array([person.has_mci for person in people])
    assert counts[has_mci].mean() + 4 < counts[~has_mci].mean()
