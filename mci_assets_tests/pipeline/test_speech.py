import shutil
from dataclasses import replace

import numpy as np
import pytest

from mci_assets.analysis.sample import learner_inputs
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, decode
from mci_assets.audio.phrase_bank import write_audio
from mci_assets.core.errors import InputError
from mci_assets.core.recording import Recording
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting
from mci_assets.evaluation.validation import cross_validate
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Exclusion
from mci_assets.study.params import Params
from mci_assets.task.base import ThemeResults
from mci_assets.tasks.speech.dictionary import MEASURES
from mci_assets.tasks.speech.task import ACOUSTIC_FEATURES, TEXT_EMBEDDINGS, TRANSCRIPTS
from samples.speech_cohorts import describe_picture, write_reference

SMALL = {"audio": {"whisper": {"model": "openai/whisper-tiny", "engine": "ctranslate2"}}}


def task_of(folder, *recordings, prompts=None, **params):
    return Params.model_validate(SMALL | params).task(
        "speech", recordings, Runner(folder, workers=1), prompts
    )


def typed(folder, name, text, **columns):
    (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    return Recording(task="speech", transcript=folder / f"{name}.txt", **columns)


def computed(task):
    task.measure()
    return [
        task.runner.counts()[asset].computed for asset in (TRANSCRIPTS, ACOUSTIC_FEATURES, TEXT_EMBEDDINGS)
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("speech")


@pytest.fixture
def reading(data):
    return Recording(task="speech", file=data / "speech/en/mfa/61-70968-0000.flac", speaker="only")


def test_real_speech_gives_words_and_every_kind_of_input(folder, reading):
    (measured,) = task_of(folder, reading).measure()
    assert measured.language == "en"
    assert "wizard" in measured.details["text"]
    assert list(measured.features) == list(MEASURES)
    assert measured.features["word_count"] == pytest.approx(17, abs=1)  # LibriSpeech's own transcript.
    assert 150 < measured.features["speech_rate_words_per_min"] < 280
    assert measured.model_inputs["text_states"].exists()
    assert len(measured.model_inputs["whisper_encoder_states"]) == 384


def test_a_corrected_word_redoes_the_text_and_no_acoustics(folder, reading):
    (measured,) = task_of(folder, reading).measure()
    text = measured.details["text"].replace("wizard", "lizard")
    corrected = typed(folder, "corrected", text, file=reading.file, speaker="only")
    assert computed(task_of(folder, corrected)) == [1, 0, 1]
    assert computed(task_of(folder, corrected, reading)) == [0, 0, 0]


def test_an_added_recording_costs_one_recordings_work(folder, reading):
    task_of(folder, reading).measure()
    assert computed(task_of(folder, reading, replace(reading, start_s=1.0))) == [1, 1, 1]


def test_a_held_vowel_is_measured_without_words_or_a_language(folder, data):
    file = min((data / "cohort/uams_pd/audio").glob("*.wav"))
    (measured,) = task_of(folder, Recording(task="speech", file=file)).measure()
    assert (measured.language, measured.model_inputs["text_states"]) == (None, None)
    assert measured.features["voiced_share"] > 0.9


@pytest.mark.parametrize(("level", "length_s"), [(0, 20), (0.02, 20), (0.02, 0.4)])
def test_silence_and_noise_are_excluded_with_a_reason(tmp_path, level, length_s):
    noise = np.random.default_rng(0).normal(0, level, round(length_s * RATE)).astype(np.float32)
    write_audio(tmp_path / "room.wav", noise)
    (measured,) = task_of(tmp_path, Recording(task="speech", file=tmp_path / "room.wav")).measure()
    assert isinstance(measured, Exclusion)
    assert "silence or noise" in measured.reason


def test_the_interviewers_turn_changes_neither_pitch_nor_pauses(folder, data, reading):
    own = decode(Clip(reading.file))
    other = decode(Clip(data / "cohort/librispeech_sex/audio/103-1240-0000.flac", end_s=4))
    write_audio(folder / "interview.wav", np.concatenate([own, other, own]))
    length_s = len(own) / RATE
    turns = [("PAR", 0, length_s), ("INV", length_s, 4), ("PAR", length_s + 4, length_s)]
    lines = (
        f"SPEAKER interview 1 {start} {length} <NA> <NA> {who} <NA> <NA>\n" for who, start, length in turns
    )
    (folder / "interview.rttm").write_text("".join(lines))
    columns = {"file": folder / "interview.wav", "turns": folder / "interview.rttm", "speaker": "PAR"}
    alone, mixed = task_of(
        folder, reading, typed(folder, "said", "He began a complaint", **columns)
    ).measure()
    assert mixed.features["f0_median_hz"] == pytest.approx(alone.features["f0_median_hz"], rel=0.02)
    assert (mixed.features["longest_pause_s"] or 0) < 1
    assert (alone.features["response_delay_s"], mixed.features["response_delay_s"] < 1) == (None, True)


def test_both_chinese_scripts_give_the_same_measures_and_states(folder):
    texts = ["媽媽沒有看到，小孩站著拿東西。", "妈妈没有看到，小孩站着拿东西。"]
    first, second = task_of(
        folder, *(typed(folder, f"script{n}", text) for n, text in enumerate(texts))
    ).measure()
    assert (first.language, first.features["word_count"], first.features["f0_median_hz"]) == ("zh", 13, None)
    np.testing.assert_equal((first.features, first.model_inputs), (second.features, second.model_inputs))


def test_an_empty_reference_description_stops_the_run_and_is_named(tmp_path):
    (tmp_path / "cat.en.txt").write_text("...")
    with pytest.raises(InputError, match=r"cat\.en\.txt holds no words"):
        task_of(
            tmp_path, typed(tmp_path, "p", "A cat is up a tree", prompt="cat"), prompts=tmp_path
        ).measure()


def test_the_studys_list_replaces_the_cookie_thefts_and_the_review_page_shows_the_words(tmp_path):
    recording = typed(tmp_path, "p", "The boy is stealing biscuits", prompt="Cookie Theft")
    assert task_of(tmp_path, recording).measure()[0].features["content_unit_count"] == 3
    (tmp_path / "cookie theft.en.units.csv").write_text("unit,words\ntheft,steal biscuit\ncat,cat\n")
    task = task_of(tmp_path, recording, prompts=tmp_path)
    assert task.measure()[0].features["content_unit_share"] == 0.5
    assert task.review_view(False)[1].listings[0].rows[0] == ("theft", "stealing biscuits")


@pytest.fixture(scope="module")
def described(folder):
    """Twelve typed descriptions through the real BERT. Every other one hedges."""
    texts = (describe_picture("wording" if n % 2 else None, np.random.default_rng(n), 3) for n in range(12))
    recordings = [typed(folder, f"p{n}", text, prompt="harbour") for n, text in enumerate(texts)]
    speech = {"primary": "text", "networks": {"epochs": 2}}
    task = task_of(folder, *recordings, prompts=write_reference(folder), speech=speech)
    cohort = Cohort.of(range(12), np.arange(12) % 2, ["en"] * 6 + ["xx"] * 6, 29 - np.arange(12) % 4)
    return task, learner_inputs(task.measure()), cohort


def test_a_model_folder_holds_no_text_and_predicts_without_the_prompts(described, tmp_path):
    task, inputs, cohort = described
    learner = task.model_set(inputs, cohort).models["combined_similarity"]
    model = learner.fit(inputs, cohort, Fitting(epochs=2))
    (tmp_path / "model").mkdir()
    model.save(tmp_path / "model")
    assert not any(b"seagull" in file.read_bytes() for file in (tmp_path / "model").iterdir())

    newcomer = Recording(
        task="speech", transcript=shutil.copy(task.recordings[0].transcript, tmp_path / "new.txt")
    )
    alone = learner_inputs(task_of(tmp_path, newcomer).measure())
    assert learner.load(tmp_path / "model").predict(alone).scores == model.predict(inputs[:1]).scores


def test_table_one_has_a_row_per_fitted_model_overall_and_per_language(described):
    task, inputs, cohort = described
    model_set = task.model_set(inputs, cohort)
    names = ["similarity", "linear", "linear_mmse"]
    results = {name: cross_validate(model_set.models[name], inputs, cohort, 3) for name in names}
    outcome = ThemeResults(
        inputs=inputs, cohort=cohort, class_names=("NC", "MCI"), model_set=model_set, results=results
    )
    _, feature_importance, overall, by_language = task.tables_and_figures(outcome)
    assert "vague_words" in feature_importance.svg
    similarity, linear = (dict(zip(overall.columns, row, strict=True)) for row in overall.rows)
    uars = [100 * fold["uar"] for fold in results["linear"].per_fold]
    assert linear["UAR (%)"].text == f"{np.mean(uars):.1f} ± {np.std(uars):.1f}"
    assert (similarity["MMSE RMSE"], linear["MMSE RMSE"].text.count("±")) == (None, 1)
    assert [row[:2] for row in by_language.rows] == [["en", 6], ["en", 6], ["xx", 6], ["xx", 6]]


def test_the_paper_presets_text_network_has_the_papers_size(described):
    _, inputs, cohort = described
    task = Params(preset="paper").task("speech", [], described[0].runner)
    model = task.model_set(inputs, cohort).models["text"].fit(inputs, cohort, Fitting(epochs=1))
    attention = [layer.self_attn for layer in model.network.towers[0].encoder.layers]
    assert [(layer.embed_dim, layer.num_heads) for layer in attention] == [(768, 8), (768, 8)]
    fitted = ThemeResults(
        inputs=inputs,
        cohort=cohort,
        class_names=("NC", "MCI"),
        model_set=task.model_set(inputs, cohort),
        results={},
    )
    assert "width 768, 8 heads" in " ".join(task.model_methods(fitted))
