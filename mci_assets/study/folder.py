"""Where things are in a study."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import overload

from mci_assets.core.errors import InputError

# What a file system or a Dagster partition key would read as more than text.
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*,\[\]%]|^\.|\.(?=\.|$)')


def safe_name(name: str) -> str:
    """Turn a theme into one path component and partition key. Different themes stay different."""
    return _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", name)


@dataclass(frozen=True)
class Study:
    root: Path

    @classmethod
    def at(cls, folder: Path | str) -> "Study":
        study = cls(Path(folder).resolve())
        if not study.params_file.is_file():
            raise InputError(
                f"{study.root} is not a study: it has no params.yaml. "
                "Name one with --study, or make one with `mci init DIR`."
            )
        return study

    @property
    def params_file(self) -> Path:
        return self.root / "params.yaml"

    @cached_property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def prompts(self) -> Path:
        return self.data / "prompts"

    @property
    def corrections(self) -> Path:
        return self.data / "corrections"

    @property
    def import_marks(self) -> Path:
        return self.data / "imported.txt"

    @property
    def withdrawal_marks(self) -> Path:
        """A copy of those marks that outlasts the deletion of imported.txt, or a checkout of an older one."""
        return self.private / "withdrawn.txt"

    @property
    def synthetic_mark(self) -> Path:
        """Present in the demo's data, so that its results say what they are."""
        return self.data / "SYNTHETIC.txt"

    @property
    def is_source(self) -> bool:
        """Whether this is the product's own source folder, which holds the demo."""
        return (self.root / "mci_assets" / "version.py").exists()

    @property
    def is_demo(self) -> bool:
        return self.synthetic_mark.exists() or (self.is_source and not self.data.exists())

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def report(self) -> Path:
        return self.results / "report.html"

    @property
    def review(self) -> Path:
        return self.results / "review"

    @property
    def private(self) -> Path:
        """The store and the records of Dagster and MLflow. Git ignores it."""
        return self.root / ".mci"

    @property
    def dagster_home(self) -> Path:
        return self.private / "dagster"

    @property
    def last_failure(self) -> Path:
        return self.private / "last_failure.txt"

    @property
    def theme_records(self) -> Path:
        return self.private / "themes"

    def theme_results(self, task: str, theme: str) -> Path:
        return self.results / task / safe_name(theme)

    @overload
    def name_of(self, file: Path) -> str: ...
    @overload
    def name_of(self, file: None) -> None: ...
    def name_of(self, file: Path | None) -> str | None:
        """Name a file as recordings.csv does."""
        return file.as_posix()[len(self.data.as_posix()) + 1 :] if file else None
