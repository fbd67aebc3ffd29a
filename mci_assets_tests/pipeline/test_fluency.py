from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, decode
from mci_assets.audio.phrase_bank import Phrase, assemble, read_bank, write_audio
from mci_assets.core.edits import Edits, WordEdit
from mci_assets.core.recording import Recording
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.validation import cross_validate
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.task.base import ThemeResults
from mci_assets.task.tables_and_figures import Figure

TINY_WHISPER = {"whisper": {"model": "openai/whisper-tiny"}, "speakers": {"separate": False}}
SPOKEN_AT_S = {"กาแฟ": 4, "กระต่าย": 12, "กลาง": 21, "กางเกง": 40, "การบ้าน": 52}


def task(folder, recordings, **params):
    return Params(**params).task("fluency", recordings, Runner(folder / "store", workers=1))


def typed(file, text, encoding="utf-8", **columns):
    file.write_text(text, encoding)
    return Recording(task="fluency", transcript=file, **columns)


def spoken(file, gain_db=0, lead_s=0, duration_s=60):
    bank = read_bank("fluency")
    sounds = [(lead_s + at_s, bank[Phrase("espeak:th+m3", word)]) for word, at_s in SPOKEN_AT_S.items()]
    write_audio(
        file, assemble(sounds, duration_s, np.random.default_rng(0)) * np.float32(10 ** (gain_db / 20))
    )
    return replace(
        typed(file.with_suffix(".txt"), " ".join(SPOKEN_AT_S), prompt="ก", speaker="only"), file=file
    )


@pytest.mark.parametrize("detector", ["silero", "pydub"])
def test_the_same_five_words_are_found_at_any_gain(tmp_path, detector):
    recordings = [spoken(tmp_path / f"{-gain}.m4a", gain) for gain in (0, -10, -20, -30)]
    voiced_s = sum(len(read_bank("fluency")[Phrase("espeak:th+m3", word)]) for word in SPOKEN_AT_S) / RATE
    for measures in task(tmp_path, recordings, fluency={"silence_detector": detector}).measure():
        assert measures.features["voiced_segment_count"] == 5
        assert measures.features["silence_before_first_word_s"] == pytest.approx(4, abs=0.15)
        assert measures.features["total_silence_s"] == pytest.approx(60 - voiced_s, abs=0.8)


def test_a_long_recording_is_timed_from_start_s_or_from_the_examiners_turn(tmp_path):
    long = spoken(tmp_path / "long.wav", lead_s=20, duration_s=100)
    (turns := tmp_path / "turns.csv").write_text(
        "speaker,begin,end\nINV,2000,20000\nPAR,23000,58000\nINV,59000,62000\nPAR,70000,80000\n"
    )
    recordings = [long, replace(long, start_s=20), replace(long, turns=turns, speaker="PAR")]
    unknown, stated, instructed = (measures.features for measures in task(tmp_path, recordings).measure())
    assert (unknown["total_silence_s"], unknown["word_count"]) == (None, 5)
    for features in (stated, instructed):
        assert features["silence_before_first_word_s"] == pytest.approx(4, abs=0.15)
    assert (stated["voiced_segment_count"], instructed["voiced_segment_count"]) == (5, 4)


def test_room_noise_and_a_category_with_no_scheme_are_excluded_with_their_causes(tmp_path):
    write_audio(noise := tmp_path / "noise.wav", assemble([], 60, np.random.default_rng(0)))
    recordings = [
        Recording(task="fluency", file=noise, prompt="F"),
        typed(tmp_path / "tools.txt", "saw drill file", prompt="tools"),
    ]
    quiet, category = task(tmp_path, recordings).measure()
    assert "no speech" in quiet.reason
    assert "no scheme" in category.reason


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp874"])
def test_a_thai_list_reads_the_same_in_any_windows_encoding(tmp_path, encoding):
    (measures,) = task(tmp_path, [typed(tmp_path / "a.txt", "ไก่\nแก้ว\nเกลือ", encoding, prompt="ก")]).measure()
    assert [word["word"] for word in measures.details["words"]] == ["ไก่", "แก้ว", "เกลือ"]
    assert measures.language == "th"


@pytest.mark.parametrize(
    ("text", "letter", "count"),
    [
        ("Pilot study\nparticipant;position;Word\nP01;1;pan\nP01;2;pot\n", "P", 2),
        ('word,time\n"tin, tan",3.5\ntop,4\n', "T", 3),
        ("water, word, wind\nwall, web, wish\n", "W", 6),
        ("fish, word\nfox, fan\n", "F", 3),
        ("word\nwall\n", "W", 2),
    ],
)
def test_only_a_tables_word_column_is_scored(tmp_path, text, letter, count):
    (measures,) = task(tmp_path, [typed(tmp_path / "a.csv", text, prompt=letter)]).measure()
    assert measures.features["word_count"] == count


def test_a_table_without_words_is_excluded(tmp_path):
    tables = ["participant,position,word\n", "participant,position,time_s\nP01,1,2.5\n"]
    recordings = [typed(tmp_path / f"{n}.csv", text, prompt="P") for n, text in enumerate(tables)]
    no_rows, no_column = task(tmp_path, recordings).measure()
    assert "no words" in no_rows.reason
    assert "no column headed" in no_column.reason


def test_an_added_or_corrected_list_costs_one_lists_work(tmp_path):
    recordings = [spoken(tmp_path / "a.wav"), typed(tmp_path / "b.txt", "fish fox", prompt="F")]

    def computed(recordings):
        run = task(tmp_path, recordings)
        run.measure()
        return [run.runner.counts()[f"fluency/{asset}"].computed for asset in ("transcripts", "pvf_features")]

    assert computed(recordings) == [2, 2]
    assert computed([replace(recording, participant="renamed") for recording in recordings]) == [0, 0]
    assert computed([*recordings, typed(tmp_path / "c.txt", "fan fog", prompt="F")]) == [1, 1]
    recordings[0].transcript.write_text("กาแฟ กบ", "utf-8")
    assert computed(recordings) == [1, 1]


def test_aligned_and_comma_separated_lists_give_their_word_counts(data, tmp_path):
    files = [data / "fluency/vfclust" / name for name in ("EXAMPLE.TextGrid", "EXAMPLE.csv")]
    measured = task(tmp_path, [Recording(task="fluency", transcript=file) for file in files]).measure()
    assert [measures.features["word_count"] for measures in measured] == [19, 7]


def test_english_words_are_recognised_from_audio(data, tmp_path):
    # A read sentence, three of whose words begin with C. The last lies deep in a clause.
    recording = Recording(task="fluency", file=data / "speech/en/mfa/61-70968-0000.flac", prompt="C")
    (measures,) = task(tmp_path, [recording], audio=TINY_WHISPER).measure()
    counted = [word["word"] for word in measures.details["words"] if word["ruling"] == "counted"]
    assert counted == ["confused", "complaint"]
    assert (measures.features["word_count"], measures.features["moca_point"]) == (2, None)


def test_recognised_thai_gives_silence_features_and_a_draft_that_can_be_confirmed(data, tmp_path):
    coffee = decode(Clip(data / "speech/th/words/coffee-01.wav"))
    write_audio(file := tmp_path / "a.wav", assemble([(3, coffee)], 60, np.random.default_rng(0)))
    recording = Recording(task="fluency", file=file, prompt="ก")
    run = task(tmp_path, [recording], audio=TINY_WHISPER)
    draft, view = run.review_view(in_full=False)
    assert draft.details["text"]
    assert (draft.features["voiced_segment_count"], draft.features["word_count"]) == (1, None)
    assert view.words.is_draft
    removals = [replace(row.edit, text="") for row in view.words.rows]
    edits = Edits(words=(*removals, WordEdit(text="กาแฟ", start_s=3, end_s=4)))
    for vouched, count in ((False, None), (True, 1)):
        edited = replace(recording, edits=replace(edits, confirmed=vouched))
        assert task(tmp_path, [edited], audio=TINY_WHISPER).measure()[0].features["word_count"] == count
    (confirmed,) = task(
        tmp_path, [replace(typed(tmp_path / "a.txt", "กาแฟ", prompt="ก"), file=file)]
    ).measure()
    assert confirmed.features["word_count"] == 1
    assert confirmed.features["total_silence_s"] == draft.features["total_silence_s"]


def test_typed_lists_get_a_grid_over_five_features_and_every_figure(tmp_path):
    random, words = (
        np.random.default_rng(0),
        ["fish", "fox", "fan", "fat", "fit", "flag", "fly", "frog", "fog"],
    )
    lists = [typed(tmp_path / f"{n}.txt", " ".join(random.choice(words, 6)), prompt="F") for n in range(10)]
    run = task(tmp_path, lists, fluency={"models": {"trees": 4}})
    inputs = pd.DataFrame([measures.features for measures in run.measure()])
    cohort = Cohort.of(range(10), np.arange(10) % 2)
    model_set = run.model_set(inputs, cohort)
    assert (model_set.primary, len(model_set.exploratory)) == ("families", 3 * 5)
    assert task(tmp_path, lists, preset="paper").model_set(inputs, cohort).primary == "svm"
    results = {
        name: cross_validate(one, inputs, cohort, folds=2) for name, one in model_set.exploratory.items()
    }
    outcome = ThemeResults(
        inputs=inputs, cohort=cohort, class_names=("HC", "aMCI"), model_set=model_set, results=results
    )
    shown = {item.name: item for item in run.tables_and_figures(outcome)}
    assert [row[0] for row in shown["xgboost_by_feature_count"].rows] == [1, 2, 3, 4, 5]
    figures = {name for name, item in shown.items() if isinstance(item, Figure)}
    assert figures == {
        "families_shap",
        "svm_shap",
        "random_forest_shap",
        "xgboost_shap",
        "chi_square",
        "feature_distributions",
    }
    assert shown["chi_square_ranking"].columns == ["Feature", "Chi-square"]
    assert "aMCI" in shown["feature_distributions"].svg
