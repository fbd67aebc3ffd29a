"""A study that things happen to, and what it should hold by our own account."""

import csv
import shutil
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from string import ascii_lowercase

from mci_assets.core.csv_files import write_records
from mci_assets_tests.review.pages import Page
from mci_assets_tests.studies import (
    THEME,
    add_people,
    holding,
    invoke,
    make_study,
    mci,
    person_id,
    rows,
    word_list,
)
from mci_assets_tests.upkeep.helpers import checked_out, commit, contents, forget, interrupted, start_versions
from samples.scripts import add_battery, fluency_visit

CHANGES = ["add", "correct", "battery", "import_answers", "import_measures", "review"]


def lines(folder):
    """Give each file's lines. An import adds columns to the two tables, so theirs are the filled cells."""
    files = {name: content.decode("utf-8-sig").splitlines() for name, content in contents(folder).items()}
    for name in ("participants.csv", "recordings.csv"):
        files[name] = [str(sorted(c for c in row.items() if c[1])) for row in csv.DictReader(files[name])]
    files.pop("imported.txt", None)
    return files


def without(person, files):
    def is_theirs(name):
        return person in name or (name.startswith("corrections/") and person in str(files[name]))

    return {name: [row for row in files[name] if person not in row] for name in files if not is_theirs(name)}


class Life:
    def __init__(self, folder, people):
        self.folder, self.root = folder, folder / "study"
        self.clones = (folder / f"clone-{n}" for n in count())
        start_versions(make_study(self.root, people=0))
        self.data, self.versions, self.gone, self.stop_at = lines(self.root / "data"), {}, [], 0
        self.secrets, self.intrusions = defaultdict(list), Counter()
        # The spreadsheets lie outside the study, and keep those who withdrew.
        self.answers, self.measures = {}, {}
        self.unmeasured, self.uncut = set(), set()
        for _ in range(people):
            self.add(None)
        for number in range(min(people, 4)):
            self.import_measures(number)
        for number in (0, 1):
            for change in (self.battery, self.import_answers, self.review):
                change(number)

    @property
    def present(self):
        return [number for number in self.secrets if number not in self.gone]

    @contextmanager
    def saying(self, number, as_measure=False):
        """Give a word or figure that is only ever this person's. It must arrive, and touch nobody else."""
        edition, person = len(self.secrets[number]), person_id(number)
        word = f"fq{ascii_lowercase[number]}z{ascii_lowercase[edition]}q"
        self.secrets[number].append(secret := f"0.731{number:02}{edition:02}49" if as_measure else word)
        yield secret
        before, self.data = self.data, lines(self.root / "data")
        assert without(person, self.data) == without(person, before)
        assert secret in str(self.data)

    def add(self, _):
        add_people(self.root, [number := len(self.secrets)])
        self.correct(number)

    def correct(self, number):
        with self.saying(number) as word, (self.root / f"data/lists/{person_id(number)}.txt").open("a") as to:
            to.write(f"\n{word}")
        self.intrusions[number] += 1  # It is no English word.
        self.unmeasured.add((number, "list"))

    def battery(self, number):
        with self.saying(number) as word:
            visit = fluency_visit(number)
            visit.lines[3] = replace(visit.lines[3], text=word)
            add_battery(self.root, number, visit)
        self.uncut.add(number)

    def import_answers(self, number):
        with self.saying(number) as word:
            self.answers[number] = {"F": ", ".join([*word_list(number).split()[:4], word])}
            self._import("responses", self.answers, "--theme", "answers", "--language", "en")
        self.unmeasured.add((number, "answers"))

    def import_measures(self, number):
        with self.saying(number, as_measure=True) as figure:
            self.measures[number] = {"pause_s": figure, "speed": 2.5 + number / 7}
            self._import("features", self.measures, "--theme", "gait")

    def review(self, number):
        """Add a word to one of their lists, which may be part of a battery, and tick off the rest."""
        page, person = Page(self.root), person_id(number)
        theirs = [row for row in page.queue()["rows"] if row["participant"] == person]
        lists = [row for row in theirs if row["test"].startswith("Verbal fluency")]
        chosen = lists[(number + len(self.secrets[number])) % len(lists)]
        with self.saying(number) as word:
            for row in theirs:
                saved = page.client.get(path := f"/api/recordings/{row['id']}").json()
                saved["changes"]["words"] += [{"text": word}] * (row is chosen)
                body = {"changes": saved["changes"], "version": saved["version"], "by": "Ann"}
                assert (answer := page.client.put(path, json=body)).status_code == 200, answer.text
        self.intrusions[number] += chosen["file"] == f"{person}.txt"
        self.unmeasured.add((number, chosen["id"]))

    def run(self, _):
        if self._is_interrupted("run"):
            return  # It may stay so until after a withdrawal.
        computed = mci("run", "--study", self.root)["computed"]
        for asset in ("fluency/transcripts", "fluency/pvf_features"):
            assert computed.get(asset, 0) <= len(self.unmeasured) + 2 * len(self.uncut)
        for asset in ("battery/transcripts", "battery/parts"):
            assert computed.get(asset, 0) <= len(self.uncut)
        assert not any(mci("run", "--study", self.root)["computed"].values())
        assert not list(self.root.glob("results/**/edited"))
        assert self._measured(THEME, "intrusion_count") == {
            person_id(n): self.intrusions[n] for n in self.present
        }
        assert self._measured("results/table/gait", "pause_s") == {
            person_id(n): float(self.measures[n]["pause_s"]) for n in self.present if n in self.measures
        }
        self.unmeasured.clear()
        self.uncut.clear()

    def commit(self, _):
        self.versions[commit(self.root)] = self.data

    def gc(self, _):
        self._is_interrupted("gc")
        mci("gc", "--study", self.root)

    def forget(self, number):
        person = person_id(number)
        self._is_interrupted("forget", person, "--yes")
        assert forget(self.root, person)["left"] == []
        self.gone.append(number)
        self.unmeasured = {each for each in self.unmeasured if each[0] != number}
        self.uncut.discard(number)
        self.data = without(person, self.data)
        self.versions = {version: without(person, files) for version, files in self.versions.items()}

    def take(self, action, who, stop_at):
        """`stop_at` is the change to a file at which a command is first interrupted, or 0."""
        if action == "forget" and len(self.present) == 1:
            return
        self.stop_at = stop_at
        getattr(self, action)(self.present[who % len(self.present)])
        assert lines(self.root / "data") == self.data
        for number in self.gone:
            assert holding(self.root, person_id(number), *self.secrets[number]) == []
        for version, files in self.versions.items() if action in ("forget", "gc") else ():
            clone = checked_out(self.root, version, next(self.clones))
            assert lines(clone / "data") == files
            shutil.rmtree(clone)

    def _import(self, kind, by_number, *options):
        table = self.folder / f"{kind}.csv"
        write_records(table, [{"participant": person_id(n)} | cells for n, cells in by_number.items()])
        self.stop_at %= 5  # An import makes few changes.
        self._is_interrupted("import", kind, table, *options)
        mci("import", kind, table, *options, "--study", self.root)

    def _is_interrupted(self, *command):
        if self.stop_at:
            with interrupted(self.root, self.stop_at):
                invoke(*command, "--study", self.root)
        return bool(self.stop_at)

    def _measured(self, theme, column):
        return {row["participant"]: float(row[column]) for row in rows(self.root / theme / "features.csv")}
