"""How a fluency test is found in a battery: the examiner's wordings, and whether the answers fit."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from mci_assets.audio.battery.cues import NEVER, Answers, Cues, any_of
from mci_assets.audio.words import THAI, one_script
from mci_assets.core.text import code_page_of
from mci_assets.tasks.fluency.measures.asides import is_talk
from mci_assets.tasks.fluency.measures.scheme import Scheme, built_in_scheme, read_scheme
from mci_assets.tasks.fluency.measures.tokens import (
    Token,
    cut_by_dictionary,
    is_no_word,
    is_unspaced,
    split_list,
)
from mci_assets.tasks.fluency.prompts import ANIMALS, begins_with, is_letter, is_thai, prompt_of, scheme_file
from mci_assets.tasks.fluency.settings import FluencySettings

ASKS = (
    r"\bas many\b|\b(?:one|a|1) minute\b|\b(?:sixty|60) seconds"
    r"|\b(?:name|list|say|tell me|give me) all (?:of )?the\b"
    r"|\bwords (?:\w+ ){0,4}(?:begin|start)|\b(?:next|another|new|last|different) (?:letter|category)\b"
    r"|\bthe same (?:\w+ ){0,2}(?:with|for|but)\b|\b(?:you can|as you) think of\b"
    r"|\bhow fast\b|\bas (?:fast|quickly) as\b|\bbe quick\b|\btime you\b(?=[.,!])"
    r"|[尽盡儘](?:可能|量)|越多越好|[一1]分[钟鐘]|(?:60|六十)秒|[说說讲講]出.{0,12}名[字称稱]"
    r"|มากที่สุด|เยอะที่สุด|(?:1|๑|หนึ่ง) ?นาที|คำที่(?:ขึ้น|เริ่ม)ต้น|บอกชื่อ"
)
NAMES = {ANIMALS: r"\banimals?\b|[动動]物|สัตว์"}
# Naming pictured animals, a narrower category, and switching. Each runs on past the name of the prompt.
LOOKALIKES = (
    r"\b(?:these|this) animals?\b|\bas many (?:farm|zoo|wild|sea|jungle|four.legged) animals"
    r"|\banimals (?:[\w']+ ){0,7}(?:begin|start)\w* with (?:the letter |an? )?[b-hj-z]\b(?!')"
    r"|\b(?:switch|alternat)\w* (?:back and forth )?between\b[^.?!]*"
    r"|[这這](?:些|[个個只隻]|是什[么麼])[动動]物|交替[^.?!]*|สัตว์(?:เหล่านี้|ตัวนี้|ใน(?:ภาพ|รูป))|สลับ[^.?!]*"
)
CATEGORIES = (
    r"\b(?:fruits?|vegetables?|cloth(?:es|ing)|furniture|supermarket|tools|vehicles|countries|cities|colou?rs)\b"
    r"|水果|蔬菜|衣服|超市|城市|ผลไม้|ผัก|เสื้อผ้า|จังหวัด"
)
# As a recogniser may spell them after "the letter".
SPOKEN_LETTERS = {
    "b": "bee?",
    "c": "see|sea",
    "f": "eff?",
    "l": "ell?",
    "m": "em",
    "p": "pea|pee",
    "r": "are",
}
SPOKEN_LETTERS |= {"s": "ess?", "t": "tea|tee", "w": "double u"}
THAI_LETTER_WORDS = (
    "กไก่ ขไข่ คควาย งงู จจาน ฉฉิ่ง ชช้าง ซโซ่ ดเด็ก ตเต่า ถถุง ททหาร นหนู บใบไม้ ปปลา ผผึ้ง ฝฝา พพาน ฟฟัน มม้า "
    "ยยักษ์ รเรือ ลลิง วแหวน สเสือ หหีบ ออ่าง ฮนกฮูก"
)


def battery_cues(
    prompt: str, language: str | None, settings: FluencySettings, prompts: Path, code_page: str | None
) -> Cues:
    written, prompt, scheme = prompt, prompt_of(prompt), None
    if is_letter(prompt):
        names = _thai_letter(prompt) if is_thai(prompt) else _letter(prompt)
    else:
        names = NAMES.get(prompt) or any_of([prompt, prompt.removesuffix("s")])
        if file := scheme_file(prompts, written, language):
            scheme = read_scheme(file, language, code_page or code_page_of(language))
        else:
            scheme = built_in_scheme(prompt, language)
    return Cues(
        asks=ASKS,
        names=names,
        names_any="|".join([CATEGORIES, *NAMES.values(), _letter(None), _thai_letter(None)]),
        lookalikes=LOOKALIKES if prompt in NAMES or is_letter(prompt) else NEVER,
        is_misheard=is_letter(prompt),
        count=_counter(prompt, scheme, language) if scheme or is_letter(prompt) else None,
        length_s=settings.task_length_s,
    )


def _letter(letter: str | None) -> str:
    """Any letter on its own is named, but for those that are also words."""
    alone = r"(?<![a-z\d'-])(?<![a-z]\.){}(?![a-z\d'-])"
    if letter is None:
        return f"{alone.format('[b-hj-z]')}|{_letter('a')}"
    if letter in "aieoy":
        ends = r"(?=[.,?!]|$| as in\b| for\b| please\b| now\b| this time\b)"
        after_letter = r"|\bletter,? a\b" if letter == "a" else ""
        return rf"\b(?:letter|with|is|be|now|time|to),? {letter}{ends}{after_letter}"
    spoken = rf"|\bthe letter,? (?:{SPOKEN_LETTERS[letter]})\b" if letter in SPOKEN_LETTERS else ""
    return alone.format(re.escape(letter)) + spoken


def _thai_letter(letter: str | None) -> str:
    """A Thai letter is named with its own word, as ก is with ไก่, or stands alone."""
    words = [word for word in THAI_LETTER_WORDS.split() if letter in (None, word[0])]
    named = [rf"{word[0]}อ?\.? ?{word[1:]}" for word in words]
    return "|".join([*named, rf"(?:(?<![{THAI}])|อักษร|พยัญชนะ|ด้วย){letter or '[ก-ฮ]'}(?![{THAI}])"])


def _counter(letter: str, scheme: Scheme | None, language: str | None) -> Callable[[str], Answers]:
    def pieces(token: Token) -> list[str]:
        if scheme and is_unspaced(token.word):
            return scheme.cut(token.word)
        return [piece.word for piece in cut_by_dictionary(token)]

    @cache
    def words_of(line: str) -> set[str]:
        tokens = split_list(one_script(line, language))
        return {word for token in tokens if not is_no_word(token) for word in pieces(token)}

    def count(text: str) -> Answers:
        said = {word for line in text.splitlines() for word in words_of(line)}
        words = [word for word in said if not is_talk(word, language)]
        fitting = sum(bool(scheme.find(word)) if scheme else begins_with(word, letter) for word in words)
        return Answers(fitting, len(words) - fitting)

    return count
