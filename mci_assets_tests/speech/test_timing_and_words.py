import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.audio.spans import Span, intersect, merge
from mci_assets.tasks.speech.measures.lexical import (
    count_repeats,
    is_description,
    mattr,
    measure_words,
    to_units,
)
from mci_assets.tasks.speech.measures.timing import find_timing, measure_rates, measure_timing

SPEECH = [Span(2, 4), Span(4.1, 6), Span(8, 10), Span(10.5, 14)]
spans = st.lists(st.tuples(st.floats(0, 60), st.floats(0.01, 5)), max_size=12).map(
    lambda found: merge((start, start + length) for start, length in found)
)


def test_timing_matches_a_worked_example():
    timing = find_timing(SPEECH, [Span(2, 5.8)], [], 0.25)
    assert measure_timing(timing, [Span(2, 5.8)]) | measure_rates(19, timing) == pytest.approx(
        {
            "talk_time_s": 9.5,
            "voiced_share": 0.4,
            "pause_share": 2.5 / 12,
            "pauses_per_min": 10,
            "long_pauses_per_min": 5,
            "mean_pause_s": 1.25,
            "longest_pause_s": 2,
            "mean_run_s": 9.5 / 3,
            "speech_rate_words_per_min": 95,
            "articulation_rate_words_per_min": 120,
        }
    )


def test_interviewer_turn_is_not_a_pause():
    assert find_timing(SPEECH, [], [Span(6.5, 7.5)], 0.25).pauses == [Span(10, 10.5)]


def test_a_drawn_out_uh_is_not_a_pause():
    assert find_timing(SPEECH, [Span(6.1, 7.9)], [], 0.25).pauses == [Span(10, 10.5)]


def test_without_pauses_their_length_is_undefined_and_their_rate_zero():
    found = measure_timing(find_timing([Span(0, 3)], [], [], 0.25), [])
    assert (found["mean_pause_s"], found["longest_pause_s"], found["pauses_per_min"]) == (None, None, 0)


@given(spans, spans, spans)
def test_a_pause_is_long_enough_and_nobody_speaks_in_it(speech, voiced, others):
    pauses = find_timing(speech, voiced, others, 0.25).pauses
    assert all(pause.length_s >= 0.25 - 1e-9 for pause in pauses)
    assert not intersect(pauses, merge([*speech, *voiced, *others]))


def test_english_measures_match_a_count_by_eye():
    words = to_units(["Um", "the", "the", "boy", "uh", "he’s", "got", "a", "thing", "a", "thing", "there"])
    found = measure_words(words, "en", verbatim=True)
    assert found["word_count"] == 10
    assert [found[f"{name}_per_100_words"] for name in ("fillers", "repeats", "pronouns", "vague_words")] == [
        20,
        20,
        10,
        20,
    ]


def test_chinese_is_counted_in_characters_and_a_doubled_noun_is_no_repeat():
    found = measure_words(
        to_units(["嗯", "她", "她", "妈妈", "在", "洗", "什么", "东西"]), "zh", verbatim=True
    )
    assert found["word_count"] == 10
    assert (found["fillers_per_100_words"], found["repeats_per_100_words"]) == (10, 10)
    assert found["vague_words_per_100_words"] == 20


def test_fillers_are_unknown_and_not_zero_in_a_cleaned_transcript():
    assert measure_words(["a", "boy"], "en", verbatim=False)["fillers_per_100_words"] is None
    assert measure_words(["a", "boy"], "en", verbatim=True)["fillers_per_100_words"] == 0


def test_english_fillers_are_words_in_german():
    assert measure_words(["er", "kommt", "um", "acht"], "de", verbatim=True)["word_count"] == 4


def test_what_whisper_writes_for_a_vowel_is_no_description():
    assert not is_description(["ahhh", "ah", "uh", "thank", "you"], "en")
    assert is_description(["a", "boy", "falls"], "en")


@given(st.integers(1, 20), st.integers(20, 200))
def test_mattr_of_a_cycle_is_the_same_at_any_length(distinct, length):
    assert mattr([str(place % distinct) for place in range(length)]) == pytest.approx(distinct / 20)


@given(st.integers(1, 4), st.integers(1, 6))
def test_a_phrase_said_n_times_is_repeated_n_minus_one_times(words, times):
    assert count_repeats(["so", *["w", "x", "y", "z"][:words] * times, "then"]) == times - 1
