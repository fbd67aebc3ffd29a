"""The study's own descriptions of its pictures, in data/prompts/."""

from collections.abc import Sequence
from pathlib import Path

from mci_assets.audio.words import one_script
from mci_assets.core.errors import InputError, Unusable
from mci_assets.core.text import code_page_of, read_text
from mci_assets.store.steps import OUTPUT
from mci_assets.task.base import Task
from mci_assets.tasks.speech.measures.lexical import units_in
from mci_assets.tasks.speech.settings import SpeechSettings
from mci_assets.tasks.speech.steps import EMBED_REFERENCE, STATES

Picture = tuple[str | None, str | None]
"""A prompt and a language."""


def embed_references(
    task: Task[SpeechSettings], pictures: Sequence[Picture | None], asset: str
) -> list[Path | None]:
    """Give the file of BERT's states for each picture that the study describes."""
    calls = {}
    for prompt, language in filter(None, dict.fromkeys(pictures)):
        if file := task.prompt_file(f"{prompt}.{language}.txt"):
            words = _read_words(file, language, task.audio.code_page)
            model = task.settings.bert.model_for(language)
            calls[prompt, language] = EMBED_REFERENCE(words, model, task.hardware, folder=OUTPUT)
    stored = dict(zip(calls, task.runner.require(asset, calls.values()), strict=True))
    return [stored[picture].folder / STATES if picture in stored else None for picture in pictures]


def _read_words(file: Path, language: str | None, code_page: str | None) -> list[str]:
    try:
        text = one_script(read_text(file, code_page or code_page_of(language)), language)
    except Unusable as unusable:
        raise InputError(f"prompts/{file.name}: {unusable}.") from unusable
    if not (words := units_in(text)):
        raise InputError(f"prompts/{file.name} holds no words. Describe the picture in it, or remove it.")
    return words
