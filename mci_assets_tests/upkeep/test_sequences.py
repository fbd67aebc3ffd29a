"""Random lives of a study. Nobody who withdrew is found in it, and nobody else loses anything."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from mci_assets_tests.upkeep.life import CHANGES, Life

# Half of the steps change the data.
ACTION = st.sampled_from(CHANGES) | st.sampled_from(["run", "commit", "gc", "forget"])
STEP = st.tuples(ACTION, st.integers(0, 9), st.just(0) | st.integers(1, 60))


def live(folder, people, opening, steps):
    life = Life(folder, people)
    for step in [*((action, 0, 0) for action in opening), *steps]:
        life.take(*step)
    return life


def sequences(examples, shortest, longest):
    # Shrinking would take hours.
    chosen = settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    return lambda test: chosen(given(steps=st.lists(STEP, min_size=shortest, max_size=longest))(test))


@sequences(examples=4, shortest=3, longest=5)
def test_short_sequences_of_changes_to_the_data_lose_and_leak_nothing(tmp_path_factory, steps):
    # An import after the withdrawal offers the person again.
    ending = [("forget", *steps[0][1:]), ("import_answers", 0, 0), ("import_measures", 0, 0)]
    steps = [step for step in steps if step[0] != "run"]
    assert live(tmp_path_factory.mktemp("life"), 3, ["commit"], [*steps, *ending]).gone


@pytest.mark.slow
@sequences(examples=6, shortest=8, longest=12)
def test_long_sequences_with_runs_lose_and_leak_nothing_and_repeat_no_work(tmp_path_factory, steps):
    ending = [("forget", *steps[0][1:]), ("run", 0, 0)]
    assert live(tmp_path_factory.mktemp("life"), 7, ["run", "review", "commit"], [*steps, *ending]).gone
