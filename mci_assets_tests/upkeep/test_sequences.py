"""Random lives of a study. Nobody who withdrew is found in it, and nobody else loses anything."""

import shutil
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from mci_assets_tests.studies import add_people, holding, invoke, make_study, mci, person_id
from mci_assets_tests.upkeep.helpers import checked_out, commit, contents, forget, interrupted, start_versions
from samples.scripts import add_battery, fluency_visit

ACTIONS = ["add", "correct", "battery", "run", "commit", "gc", "forget"]
# An action, whom it concerns, and the change to a file at which it is first interrupted, or 0.
STEP = st.tuples(st.sampled_from(ACTIONS), st.integers(0, 9), st.just(0) | st.integers(1, 60))


def secret(number, edition):
    """A word that only this person ever says."""
    return f"fq{'abcdefghijklmnopqrstuvwxyz'[number]}z{'abcdefghijklmnopqrstuvwxyz'[edition]}q"


def lines(folder):
    files = contents(folder)
    return {name: files[name].splitlines() for name in files if name != "imported.txt"}


class Life:
    """A study, and what it should hold by our own account."""

    def __init__(self, folder, people):
        self.root, self.clones = folder / "study", (folder / f"clone-{n}" for n in count())
        start_versions(make_study(self.root, people=0))
        self.editions, self.gone, self.unmeasured, self.versions = {}, [], set(), {}
        self.uncut = set()
        for _ in range(people):
            self.add(None)
        for number in (0, 1):
            self.battery(number)

    def add(self, _):
        add_people(self.root, [number := len(self.editions)])
        self.editions[number] = -1
        self.correct(number)

    def correct(self, number):
        self.editions[number] += 1
        with (self.root / f"data/lists/{person_id(number)}.txt").open("a") as words:
            words.write(f"\n{secret(number, self.editions[number])}")
        self.unmeasured.add(number)
        self.data = lines(self.root / "data")

    def battery(self, number):
        self.editions[number] += 1
        visit = fluency_visit(number)
        visit.lines[3] = replace(visit.lines[3], text=secret(number, self.editions[number]))
        add_battery(self.root, number, visit)
        self.uncut.add(number)
        self.data = lines(self.root / "data")

    def run(self, _):
        computed = mci("run", "--study", self.root)["computed"]
        for asset in ("fluency/transcripts", "fluency/pvf_features"):
            assert computed.get(asset, 0) <= len(self.unmeasured) + 2 * len(self.uncut)
        for asset in ("battery/transcripts", "battery/parts"):
            assert computed.get(asset, 0) <= len(self.uncut)
        assert not any(mci("run", "--study", self.root)["computed"].values())
        assert not list(self.root.glob("results/**/edited"))
        self.unmeasured.clear()
        self.uncut.clear()

    def commit(self, _):
        self.versions[commit(self.root)] = self.data

    def gc(self, _):
        mci("gc", "--study", self.root)

    def forget(self, number):
        assert forget(self.root, person_id(number))["left"] == []
        self.gone.append(number)
        self.unmeasured.discard(number)
        self.uncut.discard(number)

        person = person_id(number)

        def less(files):
            others = {name: rows for name, rows in files.items() if person not in name}
            return {
                name: [row for row in rows if person.encode() not in row] for name, rows in others.items()
            }

        self.data, self.versions = less(self.data), {v: less(files) for v, files in self.versions.items()}

    def take(self, action, who, stop_at):
        present = [number for number in self.editions if number not in self.gone]
        if action == "forget" and len(present) == 1:
            return
        number = present[who % len(present)]
        if stop_at and action in ("run", "gc", "forget"):
            with interrupted(self.root, stop_at):
                invoke(action, *[person_id(number), "--yes"] * (action == "forget"), "--study", self.root)
        # A run that was interrupted may stay so until after a withdrawal.
        if not (stop_at and action == "run"):
            getattr(self, action)(number)
        self.check(with_versions=action in ("forget", "gc"))

    def check(self, with_versions):
        assert lines(self.root / "data") == self.data
        for number in self.gone:
            for trace in (person_id(number), *(secret(number, n) for n in range(self.editions[number] + 1))):
                assert holding(self.root, trace) == []
        for version, files in self.versions.items() if with_versions else ():
            clone = checked_out(self.root, version, next(self.clones))
            assert lines(clone / "data") == files
            shutil.rmtree(clone)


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
    steps = [step for step in steps if step[0] != "run"] + [("forget", *steps[0][1:])]
    assert live(tmp_path_factory.mktemp("life"), 3, ["commit"], steps).gone


@pytest.mark.slow
@sequences(examples=6, shortest=8, longest=12)
def test_long_sequences_with_runs_lose_and_leak_nothing_and_repeat_no_work(tmp_path_factory, steps):
    ending = [("forget", *steps[0][1:]), ("run", 0, 0)]
    assert live(tmp_path_factory.mktemp("life"), 7, ["run", "commit"], [*steps, *ending]).gone
