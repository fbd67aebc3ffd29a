"""Pretrained models, from the Hugging Face hub or a folder."""

from collections.abc import Sequence
from pathlib import Path

from mci_assets.core.errors import InputError

# A model on the hub can be replaced under its name, and would then give other numbers.
REVISIONS = {
    "google-bert/bert-base-chinese": "8f23c25b06e129b6c986331a13d8d025a92cf0ea",
    "google-bert/bert-base-multilingual-cased": "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
CONFIG = "config.json"


def fetch_model(name: str, files: Sequence[str]) -> Path:
    """Give the folder of a model that holds these exact files, downloading only what is missing."""
    folder = Path(name) if Path(name).is_dir() else _from_hub(name, files)
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise InputError(f"The model {name} lacks {', '.join(missing)}. Name another in params.yaml.")
    return folder


def revision_of(name: str, download: bool = False) -> str | None:
    """Give a model's revision: the one after `@` in its name, ours, or else the one on this machine."""
    repository, revision = _pinned(name)
    if revision:
        return revision
    if download:
        return fetch_model(name, [CONFIG]).name
    from huggingface_hub.constants import HF_HUB_CACHE

    main = Path(HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "refs", "main")
    return main.read_text() if main.is_file() else None


def public_name(model: str) -> str:
    """Name a pretrained model without its folder, since the report is shared."""
    return model.replace("\\", "/").rpartition("/")[2].partition("@")[0]


def _pinned(name: str) -> tuple[str, str | None]:
    repository, _, revision = name.partition("@")
    return repository, revision or REVISIONS.get(repository)


def _from_hub(name: str, files: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]  # Exported lazily.

    repository, pinned = _pinned(name)
    try:
        for file in files:  # The first download settles the revision for the others.
            revision = revision_of(name)
            cached = try_to_load_from_cache(repository, file, revision=revision)
            found = (
                cached if isinstance(cached, str) else hf_hub_download(repository, file, revision=revision)
            )
    except RemoteEntryNotFoundError as error:
        raise InputError(
            f"The model {name} lacks one of {', '.join(files)}. Name another in params.yaml."
        ) from error
    except (OSError, ValueError, httpx.HTTPError) as error:
        command = " ".join(["hf download", repository, *files, *(["--revision", pinned] if pinned else [])])
        raise InputError(
            f"The model {name} is not on this machine and could not be downloaded ({type(error).__name__}). "
            f"Check its name and run `{command}` with a network, "
            "or name a folder that holds the model in params.yaml."
        ) from error
    return Path(found).parents[files[-1].count("/")]


def converted_models_folder() -> Path:
    """Where models converted for a faster runtime are kept, beside the hub's own cache."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE) / "mci-assets"
