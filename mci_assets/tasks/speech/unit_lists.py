"""Lists of content units: the study's own in data/prompts/, or the built-in one for the Cookie Theft."""

import re
from pathlib import Path

from mci_assets.audio.words import one_script
from mci_assets.core.cells import folded
from mci_assets.core.errors import InputError
from mci_assets.core.text import code_page_of
from mci_assets.study.tables.headers import Columns
from mci_assets.study.tables.sheets import clean, read_sheet
from mci_assets.task.base import Task
from mci_assets.task.prompt_files import find_prompt_file
from mci_assets.tasks.speech.measures.content_units import Phrase, UnitList
from mci_assets.tasks.speech.measures.content_words import split_words
from mci_assets.tasks.speech.measures.lexical import units_in
from mci_assets.tasks.speech.settings import SpeechSettings

COOKIE_THEFT_LISTS = {
    "en": Path(__file__).with_name("cookie-theft.en.units.csv"),
    "zh": Path(__file__).with_name("cookie-theft.zh.units.csv"),
}
COOKIE_THEFT = re.compile(r"(the )?cookie([ -]?theft)?")
COLUMNS = Columns(("unit", "words"), {}, renamable=False)
MOST_PHRASES = 5000
MOST_WORDS_IN_A_PHRASE = 8


def unit_list_file(prompts: Path | None, prompt: str, language: str) -> Path | None:
    built_in = COOKIE_THEFT_LISTS.get(language) if COOKIE_THEFT.fullmatch(folded(prompt)) else None
    return find_prompt_file(prompts, f"{prompt}.{language}.units.csv") or built_in


def find_unit_list(task: Task[SpeechSettings], prompt: str | None, language: str | None) -> UnitList | None:
    if prompt and language and (file := unit_list_file(task.prompts, prompt, language)):
        return read_unit_list(file, language, task.audio.code_page)
    return None


def read_unit_list(file: Path, language: str, code_page: str | None = None) -> UnitList:
    """A unit may have several rows. In a cell, semicolons, commas, slashes or lines part the phrases."""
    name, problems = f"prompts/{file.name}", list[str]()
    sheet = read_sheet(file, name, COLUMNS, code_page or code_page_of(language), problems)
    units: dict[str, list[Phrase]] = {}
    spellings: dict[str, str] = {}
    for row in sheet.rows:
        # The raw cell still has the line breaks that were typed in it.
        cell = row.raw[sheet.grid.places["words"]] if "words" in row.cells else ""
        texts = re.split(r"[;,|/；，、\r\n\t]", one_script(cell, language))
        phrases = [phrase for text in texts if (phrase := _phrase(clean(text), language))]
        if not (phrases and (unit := row.cells.get("unit"))):
            problems.append(f"{row.place}: it needs a `unit`, and the `words` that show it.")
        elif max(map(len, phrases)) > MOST_WORDS_IN_A_PHRASE:
            problems.append(
                f"{row.place}: a phrase has over {MOST_WORDS_IN_A_PHRASE} words. Part phrases by semicolons."
            )
        else:
            units.setdefault(spellings.setdefault(folded(unit), unit), []).extend(phrases)
        if problems:
            break
    if problems:
        raise InputError(problems[0])
    if not 0 < (count := sum(map(len, units.values()))) <= MOST_PHRASES:
        raise InputError(f"{name} holds {count:,} words and phrases. It must hold 1 to {MOST_PHRASES:,}.")
    return units


def _phrase(text: str, language: str) -> Phrase:
    words = (units_in(word) for word in text.split())
    return [parts for word in words if (parts := split_words(word, language))]
