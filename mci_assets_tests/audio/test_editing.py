from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from mci_assets.audio.editing import edit_transcript, edit_turns
from mci_assets.audio.spans import Span
from mci_assets.audio.transcript import Line, Piece, Transcript, Voices, Word
from mci_assets.core.edits import HEARD_ANEW, STALE, Edits, TurnEdit, WordEdit
from mci_assets.core.recording import Recording

WORDS = [Word("The", 1, 1.2), Word("boy", 1.3, 1.6), Word("falls", 2, 2.6), Word("Water", 5, 6)]
HEARD = Transcript(
    lines=[Line("The boy falls.", 1, 2.6), Line("Water.", 5, 6)], words=WORDS, origin="recognised"
)
FIRST = WordEdit(was="The boy falls.", text="", number=1, start_s=101, end_s=102.6)


def edited(*edits, transcript=HEARD, start_s=100, voices=None):
    recording = Recording(task="speech", start_s=start_s, edits=Edits(words=edits))
    return edit_transcript(transcript, recording, voices)


def test_an_added_word_takes_the_gap_and_a_split_word_shares_its_time():
    words = edited(replace(FIRST, text="The boy um falls.")).words
    assert words == [*WORDS[:2], Word("um", 1.6, 2), *WORDS[2:]]
    words = edited(replace(FIRST, text="The boy fell off.")).words
    assert words == [*WORDS[:2], Word("fell", 2, 2.3), Word("off", 2.3, 2.6), WORDS[3]]


@given(
    st.lists(st.sampled_from(["The", "boy", "falls", "水", "น้ำ", "(laughs)", "[x]", ",", "<b>"]), max_size=8)
)
def test_whatever_is_typed_times_stay_in_order_and_other_lines_alone(typed):
    transcript = edited(replace(FIRST, text=" ".join(typed)))
    times = [time for word in transcript.words for time in (word.start_s, word.end_s)]
    assert times == sorted(times)
    assert (transcript.words[-1], transcript.lines[-1]) == (WORDS[-1], HEARD.lines[-1])


def test_a_transcribers_marks_survive_the_correction_of_another_word():
    line = Line("like a buy", pieces=(Piece("like", "filler"), Piece(" a buy")))
    typed = Transcript(
        lines=[line], words=[Word("like", is_filler=True), Word("a"), Word("buy")], origin="supplied"
    )
    words = edited(WordEdit(was="like a buy", text="like a boy (laughs)", number=1), transcript=typed).words
    assert words == [Word("like", is_filler=True), Word("a"), Word("boy")]


def test_a_correction_outlives_a_new_recogniser_and_says_so():
    transcript = edited(replace(FIRST, was="The buoy false.", text="The boy fell."))
    assert (transcript.text, transcript.warnings) == ("The boy fell.\nWater.", [HEARD_ANEW])


def test_a_correction_of_a_line_that_the_file_no_longer_has_is_not_quietly_dropped():
    typed = Transcript(lines=[Line("A girl")], words=[Word("A"), Word("girl")], origin="supplied")
    assert edited(WordEdit(was="A buy", text="A boy", number=1), transcript=typed).warnings == [STALE]
    assert edited(WordEdit(was="A gull", text="A girl", number=1), transcript=typed).warnings == []


def test_a_correction_rests_while_it_is_outside_the_test_or_in_another_persons_turn():
    gone = WordEdit(was="Go on", text="Go on then", start_s=103, end_s=104)
    voices = Voices(duration_s=9, participant=[], others=[Span(2.8, 4.5)], basis="separated")
    assert edited(gone, voices=voices) == edited(gone, start_s=200) == HEARD


def test_a_stretch_given_to_the_participant_holds_only_its_speech():
    voices = Voices(duration_s=9, participant=[Span(1, 2)], others=[Span(3, 8)], basis="separated")
    turns = [
        TurnEdit(start_s=104.5, end_s=120, participant=True),
        TurnEdit(start_s=0, end_s=101.5, participant=False),
    ]
    moved = edit_turns(voices, [Span(1, 2), Span(3, 4), Span(5, 8)], turns, offset_s=100)
    assert (moved.participant, moved.others) == ([(1.5, 2), (5, 8)], [(0, 1.5), (3, 4.5)])
