"""The sections of params.yaml that describe a study's inputs."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from mci_assets.core.settings import Names, Settings
from mci_assets.task.registry import row_tasks

NORMAL_NAMES = ("NC", "HC", "control", "normal")


def _installed(task: str) -> str:
    if task not in row_tasks():
        raise ValueError(f"it should be one of: {', '.join(row_tasks())}")
    return task


class LabelSettings(Settings):
    positive: Names = ("MCI",)
    """Diagnoses that count as impaired, in any letter case."""
    negative: Names = NORMAL_NAMES
    """Diagnoses that count as normal."""
    ignore: Names = ()
    """Diagnoses to leave out, such as AD."""
    from_score: Literal["moca", "mmse"] | None = None
    """Take labels from this score instead of `diagnosis`."""
    below: float = Field(25, gt=0, le=30)
    """With `from_score`, a score under this counts as impaired."""
    max_gap_months: float = Field(12, gt=0)
    """An assessment further than this from a recording gives it no label."""

    @model_validator(mode="after")
    def _each_name_once(self) -> Self:
        groups = [
            {name.casefold() for name in names} for names in (self.positive, self.negative, self.ignore)
        ]
        if twice := (groups[0] & groups[1]) | (groups[2] & (groups[0] | groups[1])):
            raise ValueError(f"'{min(twice)}' stands in more than one of positive, negative and ignore")
        return self


class TableSettings(Settings):
    columns: dict[str, str] = Field(default_factory=dict)
    """Your own column names, such as `{participant: record_id, diagnosis: dx}`."""
    date_order: Literal["day_first", "month_first"] | None = None
    """How to read 01/02/2024. Needed only where a column's other dates do not settle it."""
    missing: Names = ()
    """Your codes for an unknown value, such as `[99, -4]`, in participants.csv and imported measures."""


class FilePattern(Settings):
    pattern: str
    """Relative to data/. `{participant}` and any other column fill that column, and `*` matches anything."""
    task: Annotated[str, AfterValidator(_installed)] | None = None
    theme: str | None = None
    language: str | None = None
    prompt: str | None = None
    transcript: str | None = None
    """Where the transcript is, if there is one, with the same `{columns}` or `{stem}`."""


class AutomationSettings(Settings):
    sensor: bool = False
    """While `mci ui` is open, update the results on any change. Hours of training wait for the schedule."""
    schedule: bool = False
    """While `mci ui` is open, update all results every night."""
    schedule_hour: int = Field(2, ge=0, le=23)
    """The hour of the nightly update, in this machine's time zone."""
    settle_s: float = Field(30, ge=0, le=3600)
    """Both wait until no file has changed for this long, so that none is read while it is being copied."""
    version_data: bool = True
    """Run `dvc add data` when a run finds new inputs. This keeps a copy of them in DVC's cache."""
