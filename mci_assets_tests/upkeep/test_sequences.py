"""Random lives of a study. Nobody who withdrew is found in it, and nobody else loses anything."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from mci_assets_tests.upkeep.life import CHANGES, Life

ACTIONS = [*CHANGES, "commit", "gc", "forget"]


def steps_of(actions):
    """Give each action someone whom it concerns, and a moment at which it may be interrupted."""
    stop_at = st.just(0) | st.integers(1, 60)
    return st.tuples(*(st.tuples(st.just(action), st.integers(0, 9), stop_at) for action in actions))


def live(folder, people, opening, steps):
    life = Life(folder, people)
    for step in [*((action, 0, 0) for action in opening), *steps]:
        life.take(*step)
    return life


def sequences(examples, actions):
    # Shrinking would take hours.
    chosen = settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    return lambda test: chosen(given(steps=actions.flatmap(steps_of))(test))


@sequences(examples=4, actions=st.permutations(ACTIONS).map(lambda actions: actions[:4]))
def test_short_sequences_of_changes_to_the_data_lose_and_leak_nothing(tmp_path_factory, steps):
    # An import after the withdrawal offers the person again.
    ending = [("forget", *steps[0][1:]), ("import_answers", 0, 0), ("import_measures", 0, 0)]
    assert live(tmp_path_factory.mktemp("life"), 3, ["commit"], [*steps, *ending]).gone


@pytest.mark.slow
@sequences(examples=6, actions=st.permutations([*ACTIONS, "run", "run"]))
def test_long_sequences_with_runs_lose_and_leak_nothing_and_repeat_no_work(tmp_path_factory, steps):
    ending = [("forget", *steps[0][1:]), ("run", 0, 0)]
    assert live(tmp_path_factory.mktemp("life"), 7, ["run", "review", "commit"], [*steps, *ending]).gone
