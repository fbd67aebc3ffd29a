"""How a description or a story is found in a battery. The lists of words here are model-labelled."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from mci_assets.audio.battery.cues import WORDS_PER_STRAY, Answers, Cues, any_of, count_phrases, count_words
from mci_assets.audio.words import one_script
from mci_assets.core.cells import folded
from mci_assets.tasks.speech.measures.content_units import find_units, words_and_stops
from mci_assets.tasks.speech.settings import SpeechSettings
from mci_assets.tasks.speech.unit_lists import COOKIE_THEFT, read_unit_list, unit_list_file

PICTURE = (
    r"\b(?:this|the|a|that|another|next) (?:\w+ )?(?:picture|drawing|scene|image|photo\w*|illustration)\b"
    r"|\b(?:everything|what|all) (?:that )?you (?:can )?see\b|\bwhat(?:'s| is) (?:going on|happening)\b"
    r"|[这這那一][张張幅个個][图圖画畫]|[图圖][片画畫里裡中上]|(?:ภาพ|รูป)(?:นี้|วาด)|(?:ดู|ใน|บรรยาย|จาก)(?:ภาพ|รูป)"
)
TELLING = (
    r"\b(?:re)?tell (?:me|us|the)\b|\b(?:describe|explain|talk (?:to me )?about|the story)\b"
    r"|[讲講说說](?:一?[讲講说說]|一下)|告[诉訴]我|描述|故事|介[绍紹]|เล่า|บรรยาย|อธิบาย"
)
NAMES = {
    "cookie": r"\bcookie theft\b|偷[饼餅][干乾]",
    "cinderella": r"\bcinderella\b|灰姑娘|ซินเดอเรลล่?า",
}
# Other pictures have a boy, a mother and a garden too.
ONLY_IN_THE_KITCHEN = re.compile(
    r"cookie|biscuit|stool|\bsink\b|dishes|washing up|overflow"
    r"|[饼餅]|曲奇|[点點]心|凳|[水洗碗][池槽]|洗[碗盘盤]|คุกกี้|ขนม|อ่าง|ล้างจาน",
    re.IGNORECASE,
)
# What a telling holds, where the task has no content units for it. Semicolons part the things.
TOLD = {
    ("cookie", "th"): (
        "เด็กผู้ชาย, เด็กชาย, ลูกชาย; เด็กผู้หญิง, เด็กหญิง, ลูกสาว, น้องสาว; แม่; ครัว; คุกกี้, ขนม; โหล, กระปุก; เก้าอี้, ม้านั่ง; "
        "อ่าง; จาน; ล้น; หน้าต่าง; ตู้; ม่าน; ล้าง, เช็ด; ปีน, ขโมย, หยิบ; ล้ม, จะตก"
    ),
    ("cinderella", "en"): (
        "cinderella; stepmother; stepsister, sister; prince; ball, dance; fairy, godmother; pumpkin; "
        "slipper, shoe; midnight, twelve; carriage, coach; dress, gown; palace, castle; married, marry"
    ),
    (
        "cinderella",
        "zh",
    ): "灰姑娘; 继母, 后妈; 姐姐; 王子; 舞会; 仙女; 南瓜; 鞋; 十二点, 午夜; 马车; 裙子, 礼服; 宫; 结婚",
    ("cinderella", "th"): (
        "ซินเดอเรลล่า, ซินเดอเรลลา; แม่เลี้ยง; พี่สาว; เจ้าชาย; เต้นรำ; นางฟ้า; ฟักทอง; รองเท้า; เที่ยงคืน; รถม้า; วัง; แต่งงาน"
    ),
}


def battery_cues(
    prompt: str, language: str | None, settings: SpeechSettings, prompts: Path, code_page: str | None
) -> Cues:
    known = "cookie" if COOKIE_THEFT.fullmatch(folded(prompt)) else folded(prompt)
    count = _counter(prompt, known, language or "", prompts, code_page)

    def count_in_kitchen(text: str) -> Answers:
        assert count
        return replace(count(text), are_common=not ONLY_IN_THE_KITCHEN.search(text))

    is_kitchen = count and known == "cookie" and language in ("en", "zh", "th")
    return Cues(
        asks={"cookie": PICTURE, "cinderella": TELLING}.get(known, f"{PICTURE}|{TELLING}"),
        names=NAMES.get(known) or any_of([re.sub(r"[-_]", " ", prompt)]),
        names_any="|".join(NAMES.values()),
        count=count_in_kitchen if is_kitchen else count,
    )


def _counter(
    prompt: str, known: str, language: str, prompts: Path, code_page: str | None
) -> Callable[[str], Answers] | None:
    if not (file := unit_list_file(prompts, prompt, language)):
        told = TOLD.get((known, language))
        return count_phrases(any_of(one.split(",")) for one in told.split(";")) if told else None
    units = read_unit_list(file, language, code_page)

    def count(text: str) -> Answers:
        words = words_and_stops(one_script(text, language), language)
        earned = sum(found is not None for found in find_units(words, units, language).values())
        return Answers(earned, count_words(text) // WORDS_PER_STRAY)

    return count
