"""The base of every group of settings in params.yaml."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo


class Settings(BaseModel):
    """Frozen values with defaults. The docstring under a field is its line in the manual."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )


class FolderName(str):
    """A model's name that is a folder, whose content then decides whether results are stale."""


class HubName(str):
    """A model's name on the hub, whose revision then decides whether results are stale."""


def _within_study(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or "", path.expanduser()).absolute()


def _existing(path: Path, info: ValidationInfo) -> Path:
    if not (found := _within_study(path, info)).exists():
        raise ValueError(f"there is nothing at {found}")
    return found


def _folder_or_name(name: str, info: ValidationInfo) -> str:
    folder = _within_study(Path(name), info)
    return FolderName(folder) if folder.is_dir() else HubName(name)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
"""A list of names, or a single one."""

LocalPath = Annotated[Path, AfterValidator(_existing)]
"""A file or folder, relative to the study. Its content decides whether results are stale."""

ModelName = Annotated[str, AfterValidator(_folder_or_name)]
"""A model's name on the Hugging Face hub, perhaps with `@revision`, or its folder, relative to the study."""
