"""The paper's five grades, which it gives by eye, from a few measures. It is a heuristic."""

from dataclasses import dataclass
from typing import get_args

from mci_assets.tasks.face.settings import Grade

GRADES: tuple[Grade, ...] = get_args(Grade)
"""From best to worst."""


@dataclass(frozen=True)
class Criterion:
    measure: str
    fault: str
    floors: tuple[float, float, float, float]
    """The least value for each grade but the worst."""

    def grade(self, value: float) -> Grade:
        return GRADES[sum(value < floor for floor in self.floors)]


CRITERIA = (
    Criterion("exposure_percent", "too dark", (50, 30, 22, 15)),
    # Only a silhouette against a window is this dark. The darkest skin in good light is twice as bright.
    Criterion("brightness_percent", "lost in shadow", (6, 6, 4, 3)),
    Criterion("unclipped_percent", "overexposed", (90, 70, 55, 40)),
    Criterion("sharpness_percent", "blurred", (14, 8, 6, 4)),
    Criterion("face_height_px", "too small", (96, 64, 48, 32)),
    Criterion("visibility_percent", "partly hidden or turned away", (90, 70, 50, 30)),
)


def grade_of(measures: dict[str, float]) -> Grade:
    """Give the grade of the weakest measure."""
    return max((c.grade(measures[c.measure]) for c in CRITERIA), key=GRADES.index)


def is_below(grade: Grade, lowest: Grade) -> bool:
    return GRADES.index(grade) > GRADES.index(lowest)


def faults(measures: dict[str, float], lowest: Grade) -> list[str]:
    return [c.fault for c in CRITERIA if is_below(c.grade(measures[c.measure]), lowest)]
