"""The study's own files about its prompts, in data/prompts."""

from pathlib import Path

from mci_assets.core.cells import folded


def find_prompt_file(prompts: Path | None, name: str) -> Path | None:
    """Find a file, whatever its letter case."""
    files = sorted(prompts.glob("*")) if prompts else []
    return next((file for file in files if folded(file.name) == folded(name)), None)
