import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.audio.spans import Span, merge
from mci_assets.audio.transcript import Line, Transcript, Voices
from mci_assets.tasks.fluency.dictionary import SILENCE_FEATURES
from mci_assets.tasks.fluency.measures.silence import measure_silence
from mci_assets.tasks.fluency.measures.trial import Setup, score_trial
from mci_assets.tasks.fluency.settings import WordSettings

LIST = [Line("fish fox")]


def trial(duration_s, own, others=(), lines=LIST, **setup):
    voices = Voices(
        duration_s=duration_s, participant=merge(own), others=merge(others), basis="supplied turns"
    )
    transcript = Transcript(lines=lines, language="en", origin="supplied")
    return score_trial(transcript, voices, Setup(prompt="f", **setup), WordSettings())


def test_a_pause_across_the_middle_is_split_and_the_ends_count():
    assert measure_silence([Span(2, 3), Span(27, 28), Span(35, 38)], Span(0, 60)) == {
        "total_silence_s": 55,
        "total_voiced_s": 5,
        "silence_segment_count": 4,
        "voiced_segment_count": 3,
        "mean_silence_s": 13.75,
        "q1_silence_s": 28,
        "q2_silence_s": 27,
        "silence_before_first_word_s": 2,
        "q1_minus_q2_silence_s": 1,
    }


@given(st.lists(st.tuples(st.floats(0, 90), st.floats(0, 90))), st.integers(0, 20))
def test_silence_and_voice_fill_the_window(spans, start_s):
    found = measure_silence(merge(spans), Span(start_s, start_s + 60))
    assert found["total_silence_s"] + found["total_voiced_s"] == pytest.approx(60)
    assert 0 <= found["q1_silence_s"] <= 30
    assert 0 <= found["q2_silence_s"] <= 30
    assert abs(found["silence_segment_count"] - found["voiced_segment_count"]) <= 1


@pytest.mark.parametrize(("duration_s", "cause"), [(54.9, "shorter"), (65.1, "longer")])
def test_audio_of_the_wrong_length_gives_word_features_alone(duration_s, cause):
    found = trial(duration_s, [(1, 2)])
    assert {found.features[name] for name in SILENCE_FEATURES} == {None}
    assert cause in found.notes[0]
    assert found.features["word_count"] == 2


@pytest.mark.parametrize("duration_s", [55, 65])
def test_audio_of_nearly_the_right_length_is_measured_over_the_whole_task(duration_s):
    assert trial(duration_s, [(1, 2), (54, 55)]).features["total_silence_s"] == 58


def test_a_stated_start_makes_long_audio_usable():
    assert trial(200, [(1, 2), (59, 70)], starts_at_zero=True).features["total_voiced_s"] == 2


def test_the_clock_starts_after_the_instructions_and_not_after_encouragement():
    examiner = [(0, 2), (4, 14), (15, 16), (30, 32)]
    features = trial(120, [(2.5, 3), (19, 20), (75, 77)], examiner).features
    assert (features["silence_before_first_word_s"], features["total_voiced_s"]) == (3, 2)


def test_a_prompt_in_mid_task_does_not_move_the_start():
    assert trial(60, [(25, 26)], [(20, 23)]).features["silence_before_first_word_s"] == 25


def test_timed_words_outside_the_task_do_not_count():
    lines = [Line("fine", 1, 2), Line("fish", 12, 13), Line("fox", 69, 70), Line("fan", 75, 76)]
    found = trial(90, [(line.start_s, line.end_s) for line in lines], [(3, 10)], lines)
    assert [word.ruling for word in found.words] == ["out of time", "counted", "counted", "out of time"]


def test_mocas_point_is_for_one_minute_alone():
    found = trial(90, [(1, 2)], length_s=90)
    assert (found.features["moca_point"], found.features["q1_silence_s"]) == (None, 44)
    assert (
        trial(300, [(1, 2)], lines=[Line("fish", 1, 2), Line("fox", 200, 201)]).features["moca_point"] is None
    )


def test_a_typed_list_beside_silent_audio_has_no_silence_features():
    assert trial(60, []).features["total_silence_s"] is None
