import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.tasks.face.measures.boxes import Box
from mci_assets.tasks.face.measures.layout import main_face, tag_owner
from mci_assets.tasks.face.measures.segments import Segment, find_segments, find_sequences
from mci_assets.tasks.face.measures.tags import edits_from_tag
from mci_assets.tasks.face.models.batches import shuffled_batches

tick_lists = st.lists(st.sampled_from([1, 1, 1, 1, 1, 1, 2, 3, 4, 30]), max_size=120).map(np.cumsum)


def test_two_missing_frames_are_bridged_and_three_end_a_segment():
    assert find_segments(np.array([10, 11, 14, 15, 19, 20])) == [Segment(1.0, 1.6, 4), Segment(1.9, 2.1, 2)]


def test_short_segments_are_dropped_before_the_rest_are_numbered():
    ticks = np.array([*range(35), *range(50, 64), *range(80, 95)])
    assert find_sequences(ticks, 15).tolist() == [[0, 0, 0], [15, 1, 0], [49, 2, 1]]


@pytest.mark.parametrize(("overlap", "step"), [(0, 15), (0.2, 12), (0.4, 9)])
def test_overlap_shortens_the_step_between_sequences(overlap, step):
    assert set(np.diff(find_sequences(np.arange(100), 15, overlap)[:, 0])) == {step}


@given(tick_lists, st.integers(2, 12), st.sampled_from([0, 0.2, 0.4, 0.9]))
def test_no_sequence_spans_a_gap_of_three_frames(ticks, length, overlap):
    for first in find_sequences(ticks, length, overlap)[:, 0]:
        assert len(ticks[first : first + length]) == length
        assert np.diff(ticks[first : first + length]).max() <= 3


@pytest.mark.parametrize(
    ("text", "tag", "is_match"),
    [
        ("Mary (p-007)", "P007", True),
        ("POO7", "P007", True),
        ("Mary Smith's iPad", "mary smith", True),
        ("P0071", "P007", False),
        ("1007", "007", False),
        ("P001", "P007", False),
        ("2024-01-12 10:30", "2024", False),
        ("Interviewer 1", "1", False),
        ("1", "1", True),
        ("", "P007", False),
    ],
)
def test_a_tag_matches_whole_tokens_only(text, tag, is_match):
    assert (edits_from_tag(text, tag) == 0) == is_match


def test_the_main_face_must_clearly_lead():
    frame, left, right = Box(0, 0, 320, 180), Box(60, 50, 110, 120), Box(210, 50, 262, 124)
    assert main_face([left, right], frame) is None
    assert main_face([left, Box(280, 10, 300, 36)], frame) == left


def test_a_tag_belongs_to_neither_of_two_people_in_one_room_unless_they_have_a_tag_each():
    room, tag = np.full((180, 320, 3), 150, np.uint8), Box(2, 168, 30, 178)
    couple = [Box(60, 50, 110, 120), Box(210, 50, 260, 120)]
    assert tag_owner(tag, couple, room) is None
    assert tag_owner(tag, couple, room, has_twin=True) == couple[0]


def test_a_tag_on_the_bar_beside_a_narrow_picture_belongs_to_that_picture():
    image, face = np.zeros((180, 320, 3), np.uint8), Box(130, 50, 190, 130)
    image[:, 60:260] = 150
    assert tag_owner(Box(40, 168, 58, 178), [face], image) == face


@given(
    st.lists(st.integers(1, 300), min_size=1, max_size=5), st.none() | st.integers(1, 50), st.integers(2, 9)
)
def test_an_epoch_draws_each_videos_share_once(counts, per_video, size):
    def read(video, items):
        return np.full(len(items), video), items

    batches = list(shuffled_batches(counts, per_video, size, read, np.random.default_rng(0)))
    drawn = [(video, item) for batch in batches for video, item in zip(*batch, strict=True)]
    assert len(set(drawn)) == len(drawn)
    assert all(item < counts[video] for video, item in drawn)
    assert np.bincount([video for video, _ in drawn]).tolist() == [min(n, per_video or n) for n in counts]
    assert max(len(batch[0]) for batch in batches) <= size
