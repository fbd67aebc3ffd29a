"""norms.json, in a model's folder: what the study's controls score, by language and prompt."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from mci_assets.core.errors import InputError
from mci_assets.core.files import write_text
from mci_assets.evaluation.statistics.norms import Norms

NORMS = "norms.json"
_FORMAT = TypeAdapter(dict[str, Norms])


def write_norms(norms: dict[str, Norms], folder: Path) -> None:
    if norms:
        write_text(folder / NORMS, _FORMAT.dump_json(norms, indent=1).decode() + "\n")


def read_norms(folder: Path) -> dict[str, Norms]:
    """A model has none if its study had too few controls, or if release 0.1.0 saved it."""
    try:
        return _FORMAT.validate_json((folder / NORMS).read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError as error:
        raise InputError(f"{folder / NORMS} is damaged. Copy the model's folder again.") from error
