"""The setting `battery`: the tests that a row with `task: battery` holds."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from mci_assets.core.recording import Recording
from mci_assets.core.settings import Names, Settings
from mci_assets.study.tables.recordings import LONGEST_THEME_BYTES
from mci_assets.task.registry import declaration_of, declarations

MOST_TESTS = 40
MOST_PHRASES = 1000


def _task_with_sound(task: str) -> str:
    with_sound = [name for name, declared in declarations().items() if declared.media == "sound"]
    if task.lower() not in with_sound:
        raise ValueError(f"it should be one of: {', '.join(with_sound)}")
    return task.lower()


def _name(text: str) -> str:
    if not 0 < len(text.strip().encode()) <= LONGEST_THEME_BYTES:
        raise ValueError("it should be a short name, since it may name a folder")
    return text.strip()


class BatteryTest(Settings):
    task: Annotated[str, AfterValidator(_task_with_sound)]
    prompt: Annotated[str, AfterValidator(_name)]
    theme: Annotated[str, AfterValidator(_name)] | None = None
    cues: Names = Field((), max_length=MOST_PHRASES)
    """Phrases that the examiner says when setting this test, and no other."""
    answers: Names = Field((), max_length=MOST_PHRASES)
    """Words that a participant is likely to say in it."""

    @property
    def key(self) -> str:
        """What a part's id rests on: neither the theme, nor the place in the list, nor the spelling."""
        return f"{self.task}/{declaration_of(self.task).prompt_key(self.prompt)}"

    @model_validator(mode="after")
    def _suits_its_task(self) -> Self:
        if problem := declaration_of(self.task).row_problem(Recording(task=self.task, prompt=self.prompt)):
            raise ValueError(problem)
        return self


def _each_once(tests: tuple[BatteryTest, ...]) -> tuple[BatteryTest, ...]:
    keys = [test.key for test in tests]
    if twice := next((key for key in keys if keys.count(key) > 1), None):
        raise ValueError(f"it lists {twice} twice; give a repeated test a row of its own in recordings.csv")
    return tests


BatteryTests = Annotated[tuple[BatteryTest, ...], Field(max_length=MOST_TESTS), AfterValidator(_each_once)]
