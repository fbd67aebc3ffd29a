"""model.json: all that a model's folder says about itself. Its format is stable across releases."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from mci_assets.core.errors import InputError
from mci_assets.evaluation.calibration import Calibration
from mci_assets.evaluation.risk import RiskScale
from mci_assets.evaluation.training_range import Spread
from mci_assets.evaluation.verdict import Verdict

CARD = "model.json"
FORMAT = 2
FIRST_RELEASE = "0.1.0"


class SavedLearner(BaseModel):
    name: str
    kind: str
    version: str
    """Of the code that predicts with it."""
    fields: dict[str, Any]


class ModelCard(BaseModel):
    format: Literal[2] = 2
    notice: str = "Derived from patient data: handle it as such. For research, not diagnosis."
    task: str
    theme: str
    class_names: tuple[str, str]
    languages: list[str]
    prompts: list[str]
    verdict: Verdict
    cross_validated: dict[str, float | None]
    cross_validated_mmse: dict[str, float | None]
    calibration: Calibration
    """Of the mean of all a person's recordings."""
    risk_scales: list[RiskScale] = Field(min_length=1)
    """For one recording, for two, and so on."""
    spreads: dict[str, dict[str, Spread]]
    """Of the training measures, by language."""
    learners: dict[str, SavedLearner]
    """By target. Each one's weights are in a folder of that name."""
    settings: dict[str, Any]
    measures: dict[str, str]
    """The version of each measure's code. Another version would give the model other inputs."""
    pretrained: dict[str, str | None]
    """The revision of each pretrained model behind the measures."""
    code_version: str
    data_version: str
    people: list[str]
    files: list[str]
    """This and `people` are salted hashes, by which the model recognises what it was trained on."""

    def risk_scale(self, recordings: int) -> RiskScale:
        return self.risk_scales[min(recordings, len(self.risk_scales)) - 1]

    @classmethod
    def read(cls, folder: Path) -> "ModelCard":
        file = folder / CARD
        try:
            content = json.loads(file.read_bytes())
            if isinstance(content, dict) and content.get("format", 1) == 1:
                content = _from_format_1(content)
            if isinstance(content, dict) and content["format"] != FORMAT:
                raise InputError(
                    f"{file} has format {content['format']}, from a later release. Upgrade mci-assets."
                )
            return cls.model_validate(content)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise InputError(f"{folder} is not a model: it has no {CARD}.") from error
        except (ValidationError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{file} is damaged. Copy the model's folder again.") from error


def _from_format_1(card: dict[str, Any]) -> dict[str, Any]:
    """That format names no code, since all of it is the first release's, and keeps less of the training."""
    return card | {
        "format": 2,
        "measures": dict.fromkeys(card["features"], FIRST_RELEASE),
        "pretrained": {},
        "cross_validated_mmse": {},
        "risk_scales": [{"calibration": card["calibration"], "normal": [], "impaired": []}],
        "spreads": {},
        "learners": {
            target: saved | {"version": FIRST_RELEASE} for target, saved in card["learners"].items()
        },
    }


def salted(text: str, data_version: str) -> str:
    """Hash an id slowly, so that trying every likely id against a shared model is costly."""
    return hashlib.pbkdf2_hmac("sha256", text.encode(), data_version.encode(), 2000).hex()[:24]
