"""A study as one run sees it: its inputs read once, and which of its results are stale.

This imports neither Dagster nor pandas, so that finding nothing to do is quick.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import ValidationError

from mci_assets.analysis.summary import ThemeSummary
from mci_assets.core.errors import InputError
from mci_assets.core.files import read_json, write_json
from mci_assets.core.recording import Recording
from mci_assets.core.text import listed
from mci_assets.store.assistant import HandedOver, hand_over
from mci_assets.store.code_version import remembered_fingerprint
from mci_assets.store.digests import Digests
from mci_assets.store.runner import Count, Runner
from mci_assets.store.tracking import Tracker, chosen_tracking_uri, with_tracker
from mci_assets.store.versioning import dvc_data_version
from mci_assets.study.findings import NO_RECORDINGS
from mci_assets.study.folder import Study
from mci_assets.study.inputs import Inputs, Theme
from mci_assets.study.person_visits import diagnoses_of
from mci_assets.study.reading import read_inputs
from mci_assets.study.result_files import ResultFiles
from mci_assets.study.store_use import StoreUse
from mci_assets.study.tables.recordings import FILE_COLUMNS
from mci_assets.task.registry import declaration_of

if TYPE_CHECKING:
    from mci_assets.analysis.theme_run import ThemeRun
    from mci_assets.audio.conversation import Conversation

T = TypeVar("T")
Output = Literal["evaluation_reports", "final_model"]
OUTPUTS: tuple[Output, ...] = ("evaluation_reports", "final_model")
WRITERS = [f"mci_assets.report.theme_outputs:publish_{what}" for what in ("evaluation", "model")]
OTHER_VOICES = "the recordings of other themes"


class OpenStudy:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.digests = Digests(study.private)
        self.results = ResultFiles(study)
        self.failure: Exception | None = None
        """What stopped an asset. Dagster is told only its kind, since the message may name a patient."""
        self._runs: dict[Theme, ThemeRun] = {}
        self._sought_staff: set[Theme] = set()
        self._cutting: dict[str, Count] = {}
        self._code_versions: dict[str, str] = {}
        self._data_versions: dict[Theme, str] = {}

    @cached_property
    def inputs(self) -> Inputs:
        try:
            return read_inputs(self.study, self.digests)
        finally:
            self.digests.save()

    def track(self, job: Callable[[Tracker], T]) -> HandedOver[T]:
        """Begin a job on the study's MLflow. Wait for its result, or it may never be done."""
        return hand_over(with_tracker, self.study.private, self.study.root.name, job)

    def themes(self, task: str | None = None, name: str | None = None) -> list[Theme]:
        """Pick themes by task and name, and refuse a choice that matches none."""
        chosen = [
            theme
            for theme in self.inputs.themes
            if task in (None, theme.task) and (name or theme.name).casefold() == theme.name.casefold()
        ]
        if not self.inputs.themes:
            raise InputError(NO_RECORDINGS)
        if not chosen:
            known = ", ".join(theme.full_name for theme in self.inputs.themes)
            raise InputError(f"No theme is {task or '*'}/{name or '*'}. This study has: {known}.")
        return chosen

    def cut_batteries(
        self, themes: Sequence[Theme], announce: Callable[[str], None] = lambda _: None
    ) -> None:
        """Cut the batteries if these themes await it. The inputs and themes are then read anew."""
        if any(theme.awaits_cut for theme in themes):
            from mci_assets.study.battery.cutting import cut_batteries

            announce("battery: transcribe, and find each test")
            batteries = self.inputs.batteries
            runner = self.runner([*batteries.recordings.values()])
            batteries.save(cut_batteries(batteries, batteries.recordings, runner))
            self._cutting = runner.counts()
            del self.inputs

    def runner(self, recordings: Sequence[Recording]) -> Runner:
        """Make a runner that notes whose recordings its entries come from."""
        runner = Runner(self.study.private, self.inputs.params.compute, self.digests)
        runner.note_use = StoreUse.of(self.study, recordings, self.digests).add
        return runner

    def run(self, theme: Theme) -> "ThemeRun":
        from mci_assets.analysis.theme_run import ThemeRun

        if theme not in self._runs:
            runner = self.runner([entry.recording for entry in theme.entries])
            self._runs[theme] = ThemeRun(
                theme, self.inputs, runner, self.data_version(theme), partial(self._elsewhere, theme)
            )
        return self._runs[theme]

    def data_version(self, theme: Theme) -> str:
        """Hash a theme's recordings, people and labels."""
        if theme not in self._data_versions:
            names = [
                [self.study.name_of(getattr(e.recording, c)) for c in FILE_COLUMNS] for e in theme.entries
            ]
            prompts = self.study.prompts if declaration_of(theme.task).reads_prompts else None
            follow_up = diagnoses_of(theme.entries, self.inputs.visits)
            self._data_versions[theme] = self.digests.of([theme, names, prompts, follow_up])
        return self._data_versions[theme]

    def code_version(self, task: str) -> str:
        """Hash all the code and libraries behind a task's results."""
        declared = declaration_of(task)
        assets = [f"{declared.implementation}.{asset.name}" for asset in declared.assets]
        return self.digests.of(
            [self._code(task, [declared.implementation, *assets, *WRITERS]), declared.meanings]
        )

    def why_stale(self, theme: Theme, outputs: Sequence[Output] = OUTPUTS) -> str | None:
        if theme.awaits_cut:
            return "its batteries have to be cut"
        reasons = (
            self._outdated(self._stamp_file(theme, output), lambda: self._fingerprint(theme))
            for output in outputs
        )
        return next(filter(None, reasons), None)

    def is_current(self, theme: Theme, outputs: Sequence[Output] = OUTPUTS) -> bool:
        return self.why_stale(theme, outputs) is None

    def report_is_current(self) -> bool:
        return self._outdated(self._report_stamp, self._report_fingerprint) is None

    def stamp(self, theme: Theme, output: Output, files: Iterable[Path]) -> None:
        """Record that an output now reflects the inputs, and what it took from the store."""
        runner = self.run(theme).runner
        used = {
            "counts": {asset: sum(count) for asset, count in runner.counts().items()},
            "entries": runner.entries(),
        }
        self._write_stamp(self._stamp_file(theme, output), self._fingerprint(theme), files, used)

    def stamped_entries(self, theme: Theme, outputs: Sequence[Output] = OUTPUTS) -> set[str]:
        stamps = [read_json(self._stamp_file(theme, output), {}) for output in outputs]
        return {entry for stamp in stamps for entry in stamp.get("entries", [])}

    def finished_at(self, theme: Theme) -> float:
        """When the theme was last brought up to date, or 0."""
        stamps = [self._stamp_file(theme, output) for output in OUTPUTS]
        return min(stamp.stat().st_mtime if stamp.exists() else 0 for stamp in stamps)

    def stamp_report(self, files: Iterable[Path]) -> None:
        self._write_stamp(self._report_stamp, self._report_fingerprint(), files, {})

    def counts(self, themes: Sequence[Theme]) -> dict[str, Count]:
        """Count per asset what was computed, and what stood already."""
        totals = dict(self._cutting)
        for theme in themes:
            run = self._runs.get(theme)
            counts = run.runner.counts() if run else {}
            stamped = [read_json(self._stamp_file(theme, output), {}).get("counts", {}) for output in OUTPUTS]
            standing = {asset: Count(0, total) for stamp in stamped for asset, total in stamp.items()}
            for asset, (computed, reused) in (standing | counts).items():
                before = totals.get(asset, Count())
                totals[asset] = Count(before.computed + computed, before.reused + reused)
        return dict(sorted(totals.items()))

    def summary_file(self, theme: Theme) -> Path:
        return self.records_of(theme) / "summary.json"

    def summary(self, theme: Theme) -> ThemeSummary | None:
        """Give a theme's last evaluation, current or not."""
        try:
            return ThemeSummary.model_validate_json(self.summary_file(theme).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def records_of(self, theme: Theme) -> Path:
        return self.study.theme_records / theme.task / theme.key

    def _elsewhere(self, theme: Theme) -> list["Conversation"]:
        """Find the voices of the other themes, each through its own runner, which notes whose they are."""
        self._sought_staff.add(theme)
        return [one for other in self._other_sound(theme) for one in self.run(other).task.conversations()]

    def _other_sound(self, theme: Theme) -> list[Theme]:
        with_sound = (one for one in self.inputs.themes if declaration_of(one.task).media == "sound")
        return [one for one in with_sound if (one.task, one.key) != (theme.task, theme.key)]

    def _other_voices(self, theme: Theme) -> dict[str, str]:
        """A theme depends on the others only once it has had to seek the staff among their voices."""
        stamp = read_json(self._stamp_file(theme, OUTPUTS[0]), {})
        if theme not in self._sought_staff and OTHER_VOICES not in stamp.get("fingerprint", {}):
            return {}
        heard = [[e.recording for e in one.entries if not e.left_out] for one in self._other_sound(theme)]
        return {OTHER_VOICES: self.digests.of(heard)}

    def _fingerprint(self, theme: Theme) -> dict[str, str]:
        """Hash all that a theme's results depend on, under names that can say what changed."""
        params = self.inputs.params
        return {
            "recordings or labels": self.data_version(theme),
            "settings": self.digests.of([params.for_task(theme.task), params.labels, chosen_tracking_uri()]),
            "the code": self.code_version(theme.task),
            "the number of themes": str(self.inputs.themes_tested(theme)),
        } | self._other_voices(theme)

    def _report_fingerprint(self) -> dict[str, str]:
        themes = [[self._fingerprint(theme), self.summary_file(theme)] for theme in self.inputs.themes]
        marks = [self.study.synthetic_mark.exists(), dvc_data_version(self.study.root)]
        code = self._code("report", ["mci_assets.report.study_outputs:publish_report"])
        visits = self.inputs.visits.items()
        unrecorded = {person: [visit for visit in each if not visit.entries] for person, each in visits}
        return {"themes": self.digests.of([themes, marks, code, unrecorded])}

    def _code(self, name: str, roots: Sequence[str]) -> str:
        if name not in self._code_versions:
            self._code_versions[name] = remembered_fingerprint(
                self.study.private / f"code/{name}.json", roots
            )
        return self._code_versions[name]

    def _stamp_file(self, theme: Theme, output: Output) -> Path:
        return self.records_of(theme) / f"{output}.json"

    @property
    def _report_stamp(self) -> Path:
        return self.study.private / "study_report.json"

    def _write_stamp(
        self, stamp: Path, fingerprint: dict[str, str], files: Iterable[Path], more: dict[str, Any]
    ) -> None:
        written = {file.relative_to(self.study.root).as_posix(): self.digests.of(file) for file in files}
        write_json(stamp, {"fingerprint": fingerprint, "files": written} | more)

    def _outdated(self, stamp_file: Path, fingerprint: Callable[[], dict[str, str]]) -> str | None:
        stamp = read_json(stamp_file, None)
        if stamp is None:
            return "not run yet"
        if "mci-assets" in stamp["fingerprint"]:  # Its hashes all differ, whatever the data and settings.
            return "made by release 0.1.0"
        if changed := [
            part for part, digest in fingerprint().items() if stamp["fingerprint"].get(part) != digest
        ]:
            return f"{listed(changed)} changed"
        intact = all(
            self.digests.of(self.study.root / name) == digest for name, digest in stamp["files"].items()
        )
        return None if intact else "its results were changed or removed"
