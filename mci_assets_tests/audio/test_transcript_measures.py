"""From a supplied transcript to a task's measures, and to what `mci check` says of it."""

from dataclasses import replace

import pytest

from mci_assets.audio.transcription import Transcribed
from mci_assets.core.recording import Recording
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.tasks.speech.features import SpeechFeatures
from mci_assets.tasks.speech.measures.acoustics import Acoustics
from mci_assets_tests.audio.transcripts import SAID, chat, supplied, typed
from mci_assets_tests.studies import mci
from mci_assets_tests.study.samples import noise, small_study


def speech(tmp_path, text, name="a.txt", **wanted):
    transcript = supplied(tmp_path, text, name, **wanted).transcript
    transcribed = Transcribed(clip=None, voices=None, conditions={}, transcript=transcript)
    return SpeechFeatures(transcribed, Acoustics([], {}), 0.25, None)


def test_fillers_that_chat_marks_are_counted_whatever_their_spelling(tmp_path):
    text = chat("*PAR:\tI like &-like &-I_mean &+do dogs 0and &-uh um cats .")
    features = speech(tmp_path, text, "a.cha").features
    assert (features["word_count"], features["fillers_per_100_words"]) == (4, 100)


def test_thai_is_counted_in_words_and_not_in_clauses(tmp_path):
    assert speech(tmp_path, "แมวกินปลา หมาวิ่ง").features["word_count"] == 5


def test_cantonese_has_no_count_by_mandarins_lists(tmp_path):
    cantonese = speech(tmp_path, "嗯，佢哋喺度放風箏，嗰隻狗走咗。", language="zh")
    mandarin = speech(tmp_path, "嗯，他们在放风筝，那只狗跑了。", language="zh").features
    names = ("word_count", "fillers_per_100_words", "pronouns_per_100_words")
    assert [cantonese.features[name] for name in names] == [12, None, None]
    assert [mandarin[name] for name in names] == pytest.approx([11, 100 / 11, 200 / 11])
    assert "not Mandarin" in " ".join(cantonese.gaps())
    assert replace(cantonese, unit_list={"dog": [[["狗"]]]}).earned_units == {}
    assert replace(cantonese, unit_list={"they": [[["佢"]]]}).earned_units == {"they": "佢"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.txt",
            "Oth: Words that begin with S, please, such as soap.\nPat: Sun, (2 seconds) um sea lion,\n"
            "sock (sighs, smiles) *sneezes*\nOth: Super.",
        ),
        ("a.txt", "Pat: sun (2 seconds) sea (sighs) sock\nOth: Stop."),
        (
            "a.cha",
            chat("*PAR:\t&-so sun sea .\n*INV:\tsuper .\n*PAR:\t&+sto sock .\n*PAR:\tsaid six ? [+ exc]"),
        ),
        ("a.txt", "sun\nsea (stopped, said sand first)\nsock"),
        ("a.txt", "Participant: 12\nDate: 3 September\n\n0:02 Sun\n0:09 Sea\n0:31 Sock"),
    ],
)
def test_a_word_list_counts_only_the_participants_answers(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    recording = Recording(task="fluency", transcript=tmp_path / name, prompt="S")
    (measures,) = Params().task("fluency", [recording], Runner(tmp_path / "store", workers=1)).measure()
    assert (measures.features["word_count"], measures.features["intrusion_count"]) == (3, 0)


def test_check_names_each_fault_of_a_transcript(tmp_path):
    turn = "SPEAKER a 1 {} 1 <NA> <NA> {} <NA> <NA>\n"
    rows = {
        "good.txt": (typed("{who}: {text}"), "speech,,,", None),
        "name.txt": (typed("{who}: {text}") + "\n", "speech,Tom,,", "names none of the 2"),
        "who.txt": (f"Ann: {SAID[0]}\nTom: {SAID[1]}", "speech,,,", "which of the 2"),
        "mixed.txt": (typed("{text}"), "speech,,,", "examiner's instructions"),
        "thai.txt": (SAID[0], "speech,,th,", "given as th"),
        "none.txt": ("Interviewer: And then?\nParticipant: (silence)", "speech,,,", "no words"),
        "gems.cha": (
            chat("@G:\ta\n*PAR:\tone .\n@G:\tb\n*PAR:\ttwo ."),
            "speech,,,kite",
            "names none of the 2",
        ),
        "sign.srt": ("1\n00:01:05,000 --> 00:01:09,000\nA dog | a cat.", "speech,,,", "at 1:05"),
        "title.txt": (f"{SAID[0]}\n\nAcme typing office", "speech,,,", "line 3"),
        "tone.json": ('[{"text": "A dog &-um runs."}]', "speech,,,", "turn 1"),
        "list.csv": ("word,time\nsun,1\nsea,2", "fluency,,,S", None),
        "trials.csv": ("C,F,L\ncat,fig,leg\ncup,fan,lid", "fluency,,,S", "several trials"),
        "pets.txt": ("cat\ndog", "fluency,,,animals", None),
        "no-pets.txt": ("sun\nsea\nsock\nsalt\nsoap\nsand", "fluency,,,animals", "another task"),
        "letter.txt": ("fig\nfan\nfox\nfarm\nfish\nfork", "fluency,,,S", "another task"),
    }
    table = "transcript,participant,task,speaker,language,prompt,file,turns\n,P1,speech,,,,a.wav,a.rttm\n"
    table += "".join(f"{name},P1,{cells},,\n" for name, (_, cells, _) in rows.items())
    table += "late.txt,P1,speech,,,,b.wav,\n"
    files = {name: text for name, (text, *_) in rows.items()}
    files |= {"a.wav": noise(1), "a.rttm": turn.format(0, "A") + turn.format(1, "B")}
    files |= {"b.wav": noise(2), "late.txt": "[10:00] Examiner: Well?\n[10:05] Patient: A dog."}
    warnings = mci("check", "--study", small_study(tmp_path, recordings=table, files=files))["warnings"]
    found = dict(w.removeprefix("data/").split(" will be excluded: ") for w in warnings if "excluded" in w)
    expected = {name: cause for name, (*_, cause) in rows.items() if cause} | {
        "a.rttm": "which of the 2",
        "b.wav": "past the end",
    }
    assert found.keys() == expected.keys()
    assert [name for name, cause in expected.items() if cause not in found[name]] == []
