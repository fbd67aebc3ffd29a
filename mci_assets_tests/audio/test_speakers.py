import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.audio.formats.files import read_turns
from mci_assets.audio.separation import _smoothed
from mci_assets.audio.spans import Span, intersect, total_s
from mci_assets.audio.transcript import Separation, Turns
from mci_assets.audio.voices import by_separation, by_turns
from mci_assets_tests.audio.sounds import load
from samples.interviews import by_speaker, interview, utterances
from samples.scoring import frames_right, voices_of


@pytest.mark.parametrize("name", ["dev00", "dev01"])
def test_most_frames_of_a_real_meeting_go_to_the_right_speaker(data, name):
    turns = read_turns(data / "speech/en/ami/debug.development.rttm", "cp1252")[name]
    right, frames = frames_right(voices_of(load(data / f"speech/en/ami/{name}.wav")), turns)
    assert right / frames >= 0.85


def test_the_participant_of_a_spliced_interview_is_the_one_who_answers(data):
    readers = by_speaker(utterances("en", "librispeech", data))
    made = interview(readers["2033"][:3], readers["2609"], questions=3, question_s=2.5)
    voices = voices_of(made.samples)
    assert total_s(intersect(voices.participant, made.participant)) > 0.98 * total_s(voices.participant) > 12
    assert total_s(intersect(voices.others, made.participant)) < 0.3


@pytest.mark.parametrize("name", ["acoustic_corpus", "cold_corpus"])
def test_one_speaker_keeps_all_their_speech_despite_a_change_of_voice_or_a_bumped_microphone(data, name):
    assert voices_of(load(data / f"speech/en/mfa/{name}.wav")).others == []


def test_long_instructions_do_not_make_the_examiner_the_participant_of_a_word_list():
    instructions, words = [Span(0, 15)], [Span(second, second + 0.5) for second in range(20, 40, 3)]
    voices = by_separation(
        instructions + words, Separation(instructions, words, 0.5), None, 60, word_list=True
    )
    assert (voices.participant, voices.others) == (words, instructions)


def test_an_even_share_of_talk_is_a_warning_that_the_speaker_column_settles():
    split = Separation([Span(0, 10)], [Span(11, 20)], 0.5)
    guessed, told = (
        by_separation(split.first + split.second, split, speaker, 20) for speaker in (None, "first")
    )
    assert (guessed.participant, len(guessed.warnings)) == (split.second, 1)
    assert (told.participant, told.warnings) == (split.first, [])


def test_fillers_in_a_cluster_of_their_own_are_not_given_to_an_interviewer():
    talk, fillers = [Span(0, 20)], [Span(second, second + 0.6) for second in range(21, 35, 2)]
    assert (
        by_separation(talk + fillers, Separation(talk, fillers, 0.6), None, 40).participant == talk + fillers
    )


def test_overlap_is_the_participants_and_unclaimed_speech_is_no_pause():
    voices = by_turns([Span(0, 6), Span(8, 9)], Turns([Span(2, 6)], [Span(0, 3)]), 10)
    assert (voices.participant, voices.others) == ([Span(2, 6)], [Span(0, 2), Span(8, 9)])


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(0, 6)), min_size=1, max_size=7))
def test_smoothing_finds_the_best_of_all_labellings(cells):
    evidence, costs = np.array(cells, float).T

    def score(labels):
        return evidence @ labels - costs[1:] @ np.abs(np.diff(np.array(labels, int)))

    assert score(_smoothed(evidence, costs)) == max(map(score, itertools.product([0, 1], repeat=len(cells))))
