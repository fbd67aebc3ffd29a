"""Rows with `task: battery`, and the parts into which a run has cut them.

Every command needs the parts, and only a run may listen. So a run writes down what it found, with hashes of
what it found it from.
"""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from mci_assets.audio.battery.part import Part
from mci_assets.core.files import write_text
from mci_assets.core.recording import Recording
from mci_assets.store.code_version import remembered_fingerprint
from mci_assets.store.digests import Digests
from mci_assets.study.battery.settings import BatteryTest
from mci_assets.study.findings import Findings
from mci_assets.study.folder import Study
from mci_assets.study.params import Params
from mci_assets.study.tables.recordings import recording_id
from mci_assets.task.registry import declaration_of

if TYPE_CHECKING:
    from mci_assets.study.inputs import Entry

NOT_CUT = "the battery has not been cut yet; `mci run` does that"
CUTTING_CODE = "mci_assets.study.battery.cutting:cut_batteries"


class Cut(BaseModel):
    source: str
    """The hash of the battery's files, and of what its row and the settings say about hearing them."""
    voice: int | None
    parts: dict[str, Part]
    """By each test's key."""


class Cuts(BaseModel):
    rules: str = ""
    """The hash of all else that can move an edge. That includes the other batteries, which show the staff."""
    by_id: dict[str, Cut] = {}


@dataclass(frozen=True)
class Batteries:
    """A study's batteries, with the parts that the last run found in them."""

    study: Study
    params: Params
    digests: Digests
    recordings: Mapping[str, Recording]
    """By the `recording_id` of their row. Excluded rows are not among them."""

    @cached_property
    def are_cut(self) -> bool:
        """Say whether cutting again would change nothing. No file is hashed before its first run."""
        if not self.recordings:
            return True
        if not all(map(self._current, self.recordings)):
            return False
        return self._cuts.rules == self.rules({name: self._cuts.by_id[name] for name in self.recordings})

    def part_entries(self, wholes: Mapping[str, "Entry"], findings: Findings) -> dict[str, "Entry"]:
        """Give an entry for each test of each battery, by its place as messages name it."""
        if wholes and not self.params.battery:
            findings.tables.append(
                f"{next(iter(wholes))}: the task is battery, but params.yaml lists no tests under `battery`. "
                "List them, each with its `task` and `prompt`."
            )
        return {
            f"{place}, {recording.task} {recording.prompt}": replace(
                entry, recording=recording, recording_id=name, left_out=entry.left_out or doubt, doubt=doubt
            )
            for place, entry in wholes.items()
            for name, (recording, doubt) in self.parts(entry.recording_id, entry.recording).items()
        }

    def parts(self, battery_id: str, whole: Recording) -> dict[str, tuple[Recording, str | None]]:
        """Give each test's recording by its `recording_id`, and any reason to exclude it."""
        cut, parts = self._current(battery_id), {}
        whole = replace(whole, voice=cut.voice) if cut else whole
        for test in self.params.battery:
            part = (cut and cut.parts.get(test.key)) or Part(doubt=NOT_CUT)
            recording = replace(
                whole,
                task=test.task,
                theme=test.theme or test.prompt,
                prompt=test.prompt,
                start_s=part.start_s,
                end_s=part.end_s,
                whole=whole,
                voice=None,
            )
            parts[recording_id(battery_id, test.key)] = recording, part.doubt
        return parts

    def source(self, battery_id: str) -> str:
        r = self.recordings[battery_id]
        row = [r.file, r.transcript, r.turns, r.language, r.speaker, r.track, r.start_s, r.end_s]
        return self.digests.of([row, self.params.audio.model_dump(mode="json")])

    def rules(self, cuts: Mapping[str, Cut]) -> str:
        roots = [CUTTING_CODE, *self.cue_functions]
        code = remembered_fingerprint(self.study.private / "code/battery.json", roots)
        sources = {name: cut.source for name, cut in cuts.items()}
        return self.digests.of([self.tests, self.params.audio, self.study.prompts, code, sources])

    @property
    def cue_functions(self) -> list[str]:
        return sorted(filter(None, {declaration_of(test.task).battery_cues for test in self.params.battery}))

    @property
    def tests(self) -> list[tuple[BatteryTest, BaseModel]]:
        return [(test, self._task_settings(test.task)) for test in self.params.battery]

    def _task_settings(self, task: str) -> BaseModel:
        """Give a task's settings with those of its models at their defaults, since they move no edge."""
        declared, settings = declaration_of(task), getattr(self.params, task)
        defaults = {
            name: value for name, value in declared.settings() if name in ("folds", *declared.model_settings)
        }
        measuring: BaseModel = settings.model_copy(update=defaults)
        return measuring

    def save(self, cuts: Mapping[str, Cut]) -> None:
        write_text(_cuts_file(self.study), Cuts(rules=self.rules(cuts), by_id=dict(cuts)).model_dump_json())

    def _current(self, battery_id: str) -> Cut | None:
        cut = self._cuts.by_id.get(battery_id) if battery_id in self.recordings else None
        return cut if cut and cut.source == self.source(battery_id) else None

    @cached_property
    def _cuts(self) -> Cuts:
        return _read_cuts(self.study)


def battery_records(study: Study) -> Path:
    return study.private / "battery"


def keep_cuts(study: Study, battery_ids: Collection[str]) -> None:
    """Erase what was found in every other battery."""
    if (cuts := _read_cuts(study)).by_id.keys() - battery_ids:
        kept = {name: cut for name, cut in cuts.by_id.items() if name in battery_ids}
        write_text(_cuts_file(study), Cuts(by_id=kept).model_dump_json())


def _cuts_file(study: Study) -> Path:
    return battery_records(study) / "cuts.json"


def _read_cuts(study: Study) -> Cuts:
    with suppress(FileNotFoundError, ValidationError):  # The next run writes it again, from the store.
        return Cuts.model_validate_json(_cuts_file(study).read_bytes())
    return Cuts()
