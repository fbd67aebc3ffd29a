"""A category's members and their subcategories: built in for animals, or from a study's own table."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from mci_assets.audio.word_frequency import word_shares
from mci_assets.audio.words import one_script
from mci_assets.core.errors import InputError
from mci_assets.study.tables.headers import Columns
from mci_assets.study.tables.sheets import read_sheet
from mci_assets.tasks.fluency.measures.asides import is_talk
from mci_assets.tasks.fluency.measures.english_clusters import Phones, sounds
from mci_assets.tasks.fluency.measures.spelling import (
    EVERYDAY_ZIPF,
    answer_zipf,
    is_english,
    is_made_up,
    nearest_spellings,
)
from mci_assets.tasks.fluency.measures.tokens import is_unspaced, joined, split_list, squashed
from mci_assets.tasks.fluency.prompts import ANIMALS, is_thai

BUILT_IN = Path(__file__).with_name("schemes")
RARE_ANIMALS = Path(__file__).with_name("rare_animals.txt")
NOT_MEMBERS = "intrusion"
"""The subcategory under which a study's table may list words that do not count."""
MOST_ENTRIES = 20_000
LONGEST_PIECE = 24
LISTED_SURPRISE, UNKNOWN_SURPRISE = 2.0, 9.0
SPELT_RIGHT_ZIPF = 2.5
VERY_COMMON_ZIPF = 4.5
"""As "orange" is. A study's own list is likelier to lack a member than a built-in one."""
_PLURALS = [("s$", ""), ("(?<=[sxzho])es$", ""), ("ies$", "y"), ("ves$", "f"), ("(?<=...[^s])$", "s")]


@dataclass(frozen=True, eq=False)
class Scheme:
    language: str | None
    members: Mapping[str, str]
    """The member that each listed form names: a hippo is a hippopotamus."""
    subcategories: Mapping[str, frozenset[str]]
    """By member."""
    everyday_zipf: float
    """A word this common would be listed if it were a member."""
    rare: frozenset[str] = frozenset()
    """Further members, `squashed`, whose subcategories are not known."""

    def find(self, word: str) -> str | None:
        """Give the listed form of a word, whatever its number, spaces and hyphens."""
        return next((self._forms[one] for one in _singulars(word) if one in self._forms), None)

    def is_rare_member(self, word: str) -> bool:
        return not self.rare.isdisjoint(_singulars(word))

    def mend(self, word: str) -> str | None:
        """Give the form that an unlisted word sounds like, or plainly misspells."""
        if self.is_rare_member(word):
            return None
        if self.language == "en" and (alike := sorted(sounds(word) & self._by_sound.keys())):
            return self._by_sound[alike[0]]
        if self.language == "zh" or answer_zipf(word, self.language) >= SPELT_RIGHT_ZIPF:
            return None
        near = [self._forms[one] for one in nearest_spellings(squashed(word), self._forms)]
        if len({self.members[form] for form in near}) == 1:
            return near[0]
        return min(nearest_spellings(squashed(word), self.rare), default=None) if is_made_up(word) else None

    def subcategories_of(self, word: str) -> frozenset[str]:
        """An unlisted kind, such as "grey seal", has those of the member that it names."""
        pieces = self.cut(word) if is_unspaced(word) else word.split()
        head_first = pieces if is_thai(word) else pieces[::-1]
        form = next(filter(None, map(self.find, [word, *head_first])), None)
        return self.subcategories[self.members[form]] if form else frozenset()

    def may_count(self, word: str) -> bool:
        """Say whether a word is a member, or rare enough to be one that the scheme lacks."""
        if subcategories := self.subcategories_of(word):
            return NOT_MEMBERS not in subcategories
        if self.rare:  # With these, the scheme holds nearly every member that a dictionary does.
            return self.is_rare_member(word) or not is_english(word)
        return answer_zipf(word, self.language) < self.everyday_zipf

    def cut(self, text: str) -> list[str]:
        """Cut Thai or Chinese into its likeliest words. Other words compete, so 马上 holds no horse."""
        best: list[tuple[float, list[str]]] = [(0, [])]
        for end in range(1, len(text) + 1):
            starts = range(max(0, end - LONGEST_PIECE), end)
            cost, start = min((best[at][0] + self._surprise(text[at:end]), at) for at in starts)
            best.append((cost, [*best[start][1], text[start:end]]))
        return best[-1][1]

    def _surprise(self, piece: str) -> float:
        """Give -log10 of a piece's chance in a list, where members and talk are likelier than usual."""
        if piece in self._forms or is_talk(piece, self.language):
            return LISTED_SURPRISE
        share = word_shares(self.language).get(piece)
        return -math.log10(share) if share else UNKNOWN_SURPRISE * len(piece)

    @cached_property
    def _forms(self) -> dict[str, str]:
        return {squashed(form): form for form in self.members}

    @cached_property
    def _by_sound(self) -> dict[Phones, str]:
        return {sound: form for form in self.members for sound in sounds(form)}


def _singulars(word: str) -> list[str]:
    key = squashed(word)
    return [key, *(re.sub(ending, other, key) for ending, other in _PLURALS)]


@cache
def built_in_scheme(prompt: str, language: str | None) -> Scheme | None:
    file = next((file for file in BUILT_IN.iterdir() if file.name == f"{prompt}.{language}.txt"), None)
    if not file:
        return None
    sections = re.findall(r"^\[(.+)\]\n([^\[]+)", file.read_text("utf-8"), re.MULTILINE)
    entries = ((name, entry) for name, listed in sections for entry in listed.split(","))
    scheme = _scheme(entries, language, EVERYDAY_ZIPF)
    if (prompt, language) != (ANIMALS, "en"):
        return scheme
    rare = squashed(re.sub("#.*|\n", "", RARE_ANIMALS.read_text("utf-8")))
    return replace(scheme, rare=frozenset(rare.split(",")))


def read_scheme(file: Path, language: str | None, code_page: str) -> Scheme:
    """Read a table with a row for each `word` and `category`."""
    return _read_scheme(file, file.stat().st_mtime_ns, language, code_page)


@cache
def _read_scheme(file: Path, modified_ns: int, language: str | None, code_page: str) -> Scheme:
    name, problems = f"prompts/{file.name}", list[str]()
    columns = Columns(["category", "word"], {"word": "item"}, typos=False, renamable=False)
    layout = f"{name} needs the columns `category` and `word`, and a row for each member."
    try:
        rows = read_sheet(file, name, columns, code_page, problems).rows
    except InputError as error:
        raise InputError(str(error), layout) from error
    if len(rows) > MOST_ENTRIES:
        raise InputError(f"{name} is over the limit of {MOST_ENTRIES:,} rows.")
    if not any("word" in row.cells for row in rows):
        raise InputError(layout)
    problems += [f"{row.place}: fill in both `category` and `word`." for row in rows if len(row.cells) < 2]
    if problems:
        raise InputError(*problems)
    entries = ((row.cells["category"], entry) for row in rows for entry in row.cells["word"].split(","))
    return _scheme(entries, language, VERY_COMMON_ZIPF)


def _scheme(entries: Iterable[tuple[str, str]], language: str | None, everyday_zipf: float) -> Scheme:
    """Each entry is a subcategory, and a member's forms with slashes between."""
    members: dict[str, str] = {}
    by_key: dict[str, str] = {}
    subcategories = defaultdict(set)
    for subcategory, entry in entries:
        written = (split_list(one_script(form, language)) for form in entry.split("/"))
        if forms := [joined(tokens).word for tokens in written if tokens]:
            member = next((by_key[key] for key in map(squashed, forms) if key in by_key), forms[0])
            members |= {form: by_key.setdefault(squashed(form), member) for form in forms}
            subcategories[member].add(subcategory.lower())
    return Scheme(language, members, {m: frozenset(s) for m, s in subcategories.items()}, everyday_zipf)
