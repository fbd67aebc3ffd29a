"""What every model of every task looks like to the code that evaluates it.

Inputs are a table with one row per recording. A column holds a number, a short text such as the
language, or the path of something bulky such as latents.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Final, Literal

import pandas as pd

from mci_assets.core.arrays import Floats
from mci_assets.core.hardware import Hardware
from mci_assets.evaluation.cohort import Cohort

Target = Literal["diagnosis", "mmse"]
OUTCOME: Final = "mmse"
"""The target of a model of `Cohort.outcome`, whichever number that is. Saved models hold this spelling."""


@dataclass(frozen=True)
class Fitting:
    """The circumstances of one fit."""

    seed: int = 0
    epochs: int | None = None
    """For a final model: train on everyone for just this long, with no early stopping."""
    checkpoints: Path | None = None
    """A folder from which an interrupted fit resumes."""
    hardware: Hardware = field(default_factory=Hardware)


@dataclass(frozen=True)
class History:
    """How a fit went."""

    epochs: int | None = None
    """The epochs behind the weights that were kept."""
    curves: dict[str, list[float]] = field(default_factory=dict)
    choices: dict[str, float] = field(default_factory=dict)
    """What inner folds chose, such as the number of features."""


@dataclass(frozen=True, eq=False)
class Prediction:
    """One value per recording."""

    scores: Floats
    """Class-weighted, uncalibrated log-odds of MCI (or a margin like them), or the predicted outcome."""
    votes: Floats | None = None
    """Where parts of a recording vote on its class: the share for MCI less the share against."""


class Model(ABC):
    """A fitted model. A row's prediction never depends on the other rows given with it."""

    history = History()

    @abstractmethod
    def predict(self, inputs: pd.DataFrame) -> Prediction: ...

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the model into an existing folder, with no pickle, id or transcript text."""

    def reason_to_decline(self, row: pd.DataFrame) -> str | None:
        """Say why one new recording cannot be judged, such as lacking all that the model uses."""
        return None

    def explain(self, inputs: pd.DataFrame) -> pd.DataFrame | None:
        """Give each named measure's contribution to each row's score, where the model has such measures."""
        return None


@dataclass(frozen=True, kw_only=True)
class Learner(ABC):
    """A recipe for a model. Its fields and its code are all that decide whether a stored fit is reused."""

    id: ClassVar[str]
    """Names it in a saved model's folder, so it stays when the class is renamed."""
    target: Target = "diagnosis"

    @property
    def cheap(self) -> bool:
        """Whether a fit takes milliseconds, so that repeats and permutations are affordable."""
        return False

    @property
    def model_bytes(self) -> int:
        """The memory that fitting takes on a GPU, which limits the workers. 0 if it never uses one."""
        return 0

    @abstractmethod
    def fit(self, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> Model:
        """Fit on these rows alone. For an outcome, every row given has a value."""

    @abstractmethod
    def load(self, folder: Path) -> Model: ...
