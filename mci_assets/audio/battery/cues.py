"""What shows that a test is being given. Each task supplies the cues of its own tests."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from mci_assets.audio.words import HAN, THAI, find_words

NEVER = "(?!)"
CLEAR_ANSWERS = 4
MOST_STRAY_ANSWERS = 3
THAI_LETTERS_PER_WORD = 4
# A telling is expected to hold one known thing in this many words.
WORDS_PER_STRAY = 20


@dataclass(frozen=True)
class Answers:
    """How many different things that the participant said belong to a test, and how many do not."""

    fitting: int = 0
    stray: int = 0
    are_common: bool = False
    """Whether those that fit would suit other tests too, as "boy" and "mother" suit many pictures."""

    @property
    def identify(self) -> bool:
        return self.fitting > 0 and not self.are_common

    @property
    def are_clear(self) -> bool:
        return self.identify and self.fitting >= max(CLEAR_ANSWERS, self.stray)

    @property
    def contradict(self) -> bool:
        """A poor attempt does not. It takes much that belongs to something else."""
        return self.stray > max(MOST_STRAY_ANSWERS, 2 * self.fitting)


@dataclass(frozen=True, kw_only=True)
class Cues:
    """The texts are regular expressions, which are sought in the examiner's words once `folded`."""

    asks: str = NEVER
    """Sets a test of this kind, whatever its prompt: "as many as you can"."""
    names: str = NEVER
    """Names this prompt: "the letter F"."""
    names_any: str = NEVER
    """Names any prompt of this kind: "the letter B"."""
    lookalikes: str = NEVER
    """Sets another test in this one's words: "name these animals", or "as many farm animals"."""
    is_misheard: bool = False
    """Whether a recogniser often writes another prompt's name for this one's, as it does with letters."""
    count: Callable[[str], Answers] | None = None
    """Judges the participant's words, which are not folded. None where nothing is known of them."""
    length_s: float | None = None
    """The time allowed, if the test is timed."""


def folded(text: str) -> str:
    """Give small letters without quotation marks, and no spaces within Chinese or between Thai words."""
    text = unicodedata.normalize("NFKC", text).replace("\u0e4d\u0e32", "ำ").replace("。", ".").casefold()
    text = re.sub(r"[\"“”‘「」]|(?<!\w)'|'(?!\w)", "", text.replace("’", "'"))
    # The name of a Thai letter would be lost in its neighbours.
    words = (f" {word} " if re.fullmatch(r"[ก-ฮ]อ?\.?", word) else word for word in text.split())
    return " ".join(re.sub(f"(?<=[{HAN}{THAI}]) (?=[{HAN}{THAI}])", "", " ".join(words)).split())


def any_of(phrases: Iterable[str]) -> str:
    """Make an expression that finds any of these phrases as whole words, whatever their punctuation."""
    patterns = (r"\W*".join(map(re.escape, words)) for p in phrases if (words := _pieces(folded(p))))
    letter = rf"[^\W{HAN}{THAI}]"
    return "|".join(rf"(?<!{letter}){pattern}(?:e?s)?(?!{letter})" for pattern in patterns) or NEVER


def count_words(text: str) -> int:
    """Count roughly, and alike in each script."""
    thai, han = (len(re.findall(f"[{script}]", text)) for script in (THAI, HAN))
    spelt = len(find_words(re.sub(f"[{THAI}{HAN}]", " ", text)))
    return spelt + round(thai / THAI_LETTERS_PER_WORD + han / 1.5)


def count_phrases(groups: Iterable[str]) -> Callable[[str], Answers]:
    """Judge connected speech by how many of these expressions it holds. Few of its words are telling."""
    patterns = [re.compile(group) for group in groups]

    def count(text: str) -> Answers:
        said = folded(text)
        return Answers(
            sum(bool(pattern.search(said)) for pattern in patterns), count_words(said) // WORDS_PER_STRAY
        )

    return count


def _pieces(phrase: str) -> list[str]:
    return [match[0] for match in find_words(phrase)]
