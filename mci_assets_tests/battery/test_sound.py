"""A battery's sound is heard once, and each part takes its share."""

import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from mci_assets.audio.battery.slices import Slice
from mci_assets.audio.decode import RATE
from mci_assets.audio.phrase_bank import Phrase, assemble, write_audio
from mci_assets.audio.spans import Span, intersect, total_s
from mci_assets.audio.transcript import Line, Transcript, Word
from mci_assets.core.recording import Recording
from mci_assets.store.digests import Digests
from mci_assets.store.runner import Runner
from mci_assets.study.battery.cutting import cut_batteries
from mci_assets.study.battery.parts import Batteries
from mci_assets.study.folder import Study
from mci_assets.study.params import Params
from mci_assets_tests.audio.sounds import load
from samples.scripts import lay_out

TESTS = [{"task": "fluency", "prompt": "F"}, {"task": "speech", "prompt": "cookie"}]
PARAMS = Params.model_validate({"battery": TESTS, "fluency": {"task_length_s": 10}})
SCRIPT = """
    E: Tell me as many words as you can that begin with the letter F. Go.
    [F
    P* family, finger, feather, forest
    ]
    E: Stop. Now tell me everything you see in this picture.
    [cookie
    P: The boy is stealing cookies, and his mother is drying dishes while the sink overflows.
    E: Thank you very much, that is all for today.
"""


def parts_of(folder, whole):
    def batteries():
        return Batteries(Study(folder), PARAMS, Digests(folder), {"visit": whole})

    batteries().save(cut_batteries(batteries(), ["visit"], Runner(folder, 1)))
    parts, doubts = zip(*batteries().parts("visit", whole).values(), strict=True)
    assert doubts == (None, None)
    return parts


def transcribed(folder, part):
    (one,) = PARAMS.task(part.task, [part], Runner(folder, 1)).transcripts()
    return one


def stored(folder, *steps):
    return [len(list(folder.glob(f"store/*/{step}/*"))) for step in steps]


def recorded(folder, say):
    visit = lay_out(SCRIPT, 10, lambda role, text: len(say(role, text)) / RATE)
    sounds = [(line.start_s, say(line.speaker[0], line.text)) for line in visit.lines]
    write_audio(file := folder / "visit.wav", assemble(sounds, visit.end_s, np.random.default_rng(0)))
    return visit, Recording(task="battery", file=file, language="en")


def test_a_recognised_line_is_cut_between_its_words():
    words = [Word("cat", 9, 9.5), Word("dog", 10.5, 11), Word("hen", 11.2, 11.8), Word("pig", 12.1, 12.5)]
    whole = Transcript(lines=[Line("cat, dog, hen. pig", 9, 12.5)], words=words)
    part = Slice(10, 12).transcript(whole)
    assert part.lines == [Line("dog, hen.", 0, 2)]
    assert part.words == [Word("dog", 0.5, 1), Word("hen", 1.2, 1.8)]


def test_captions_without_names_are_cut_by_voices_that_are_separated_once(data, tmp_path):
    readers = {"E": "2033-164914-0000", "P": "1998-15444-0001"}
    voices = {role: load(data / f"speech/en/librispeech/{name}.flac") for role, name in readers.items()}
    visit, whole = recorded(tmp_path, lambda role, text: voices[role][RATE : RATE + 900 * len(text) + 8000])
    captions = visit.as_captions().replace("<v Examiner>", "").replace("<v Participant>", "")
    (tmp_path / "visit.vtt").write_text(captions)
    letter, picture = parts_of(tmp_path, replace(whole, transcript=tmp_path / "visit.vtt"))

    assert letter.start_s == pytest.approx(visit.starts_s["F"], abs=0.01)
    assert transcribed(tmp_path, letter).transcript.text.split() == [
        "family",
        "finger",
        "feather",
        "forest",
    ]
    said = visit.lines[-2]
    own = transcribed(tmp_path, picture).voices.participant
    assert total_s(intersect(own, [Span(said.start_s - picture.start_s, 99)])) > 0.9 * total_s(own) > 2
    assert stored(tmp_path, "sound", "speaker_separation", "recognition") == [1, 1, 0]


@pytest.mark.slow
def test_a_spoken_visit_is_recognised_once_whatever_becomes_of_its_parts(tmp_path):
    if not shutil.which("espeak-ng"):
        pytest.skip("Piper needs espeak-ng")
    from scripts.make_phrase_bank import speak

    voices = {"E": "piper:en_US-ljspeech-medium", "P": "piper:en_US-john-medium"}
    visit, whole = recorded(tmp_path, cache(lambda role, text: speak(Phrase(voices[role], f"{text}."))))
    letter, picture = parts_of(tmp_path, whole)

    assert letter.start_s == pytest.approx(visit.starts_s["F"], abs=0.5)
    (measures,) = PARAMS.task("fluency", [letter], Runner(tmp_path, 1)).measure()
    assert measures.features["word_count"] == 4
    assert measures.features["silence_before_first_word_s"] == pytest.approx(0.7, abs=0.3)
    (measures,) = PARAMS.task("speech", [picture], Runner(tmp_path, 1)).measure()
    assert measures.features["word_count"] == 15
    assert measures.features["response_delay_s"] == pytest.approx(0.7, abs=0.3)
    assert len(transcribed(tmp_path, replace(letter, end_s=visit.lines[2].end_s)).transcript.words) == 2
    assert "letter" in transcribed(tmp_path, replace(letter, start_s=0, speaker="first")).transcript.text
    assert stored(tmp_path, "sound", "speaker_separation", "recognition") == [1, 1, 2]
