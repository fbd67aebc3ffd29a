"""The ways in which a line can open with its speaker, and what can be a speaker's name."""

import re
from dataclasses import dataclass

from mci_assets.audio.formats.stamps import STAMP
from mci_assets.audio.roles import role_of
from mci_assets.audio.words import HAN, THAI

# Line numbers, bullets and bold type.
_LEAD = r"\s*+(?:\d{1,4}[.)]?\s++(?=[^\W\d])|[-–•>#]{1,3}\s*+)?[*_\"]{0,2}"
_NAME = r"(?P<name>\w[^:：\t?!？！。，;\"“…\[\]]{0,79}?(?:(?<=peaker )\?)?)"
_STAMP = rf"(?P<stamp>{STAMP})"
_AFTER = rf"[*_]{{0,2}}\s*+(?:(?P<after>(?=[\[(（#]|\d+:\d\d:|[\d:]+\s*$){STAMP})\s*+)?"

COLON = re.compile(
    rf"{_LEAD}[\[【]?{_NAME}[\]】]?[*_]{{0,2}}\s*(?:[-,|@] ?)?{_STAMP}?\s*"
    rf"(?:(?<!\d):++|:++(?!\d)|：)(?!/){_AFTER}"
)
TIMED = re.compile(
    rf"{_LEAD}[\[【]?{_NAME}[\]】]?[*_]{{0,2}}\s*(?:[-–|•·,@]\s*)?(?<![\d:]){_STAMP}(?![\da-z])[\s:|-]*"
)
BRACKETED = re.compile(rf"{_LEAD}[\[【(（<]{_NAME}(?:[\]】）>]|\)(?![\])>]))\s*:?{_AFTER}")
PARTED = re.compile(rf"{_LEAD}{_NAME}(?:\t|  +| ?[–—] ?| -+ |- | ?(?:[>|=;]+|/ )){_AFTER}")
DOTTED = re.compile(rf"{_LEAD}{_NAME}(?<!Dr|Mr|Ms|Sr)(?<!Mrs|Sra|Dra) ?(?:(?<=\b\w)[.)-]|[.)] ){_AFTER}")
SPACED = re.compile(rf"{_LEAD}(?P<name>\w\S{{0,30}}(?: \d\d?)?)\s++(?![a-z\d]){_AFTER}")
ALONE = re.compile(rf"{_LEAD}{_NAME}[*_]{{0,2}}\s*$")
INITIALS = re.compile(r"(?!OK|TV)[A-Z]{1,3}\d{0,3}")

_GENERIC = re.compile(
    r"(?:(?:unknown|unidentified|male|female|other) )?"
    r"(?:speaker|spk|spkr|voice|falante|locutora?|orador|[说說讲講][话話][人者]|[发發]言[人者]|ผู้พูด(?:คนที่)?)"
    r"[ _#-]*(?:\d{1,3}|[a-z?])?|unknown|[sl]\d\d?",
    re.IGNORECASE,
)
# The words that make a sentence, which no name has.
_GRAMMAR = re.compile(
    r"\b(?:the|is|are|was|were|and|you|she|he|it|they|that|this|there|what|to|at|said|says|asked|mean|like"
    r"|que|não|uma|ela|ele|está|é|disse|falou|assim)\b"
    r"|[的了个個吗嗎我你您他她这這那嘅佢]|ที่|กำลัง|ครับ|ค่ะ|นะคะ|แล้ว|อยู่|ไหม"
)
_OPENS_A_CLAUSE = re.compile(
    r"well|so|then|and|but|also|now|ok(?:ay)?|yes|yeah|no|oh|um+|uh+|m+h*m+|first|second|third|next|finally"
    r"|at|about|around|by|before|after|until|i [a-z].*|inaudible|unintelligible|unclear|crosstalk|noise"
    r"|(?:long )?(?:pause|silence)|laugh(?:s|ing|ter)?|cough(?:s|ing)?|sighs?|music|applause|blank_audio"
    r"|example|wait|look|então|aí|depois|sim|não|然[后後]|比如|例如|首先|第[一二三]|[嗯呃啊哦好对對]+"
    r"|.+[说說道问問是有]|.*(?:ว่า|คือ|ได้แก่|เช่น)|(?:letter|trial|list|task|letra)\b.*",
    re.IGNORECASE,
)
_PARTICLES = {"da", "de", "do", "das", "dos", "van", "von", "der", "bin", "al"}
_REMARK = re.compile(r"\s*[(（][^()（）]*[)）]")


@dataclass(frozen=True)
class Label:
    name: str
    text: str
    """The rest of the line."""
    stamp: str | None


def match_label(layout: re.Pattern[str], text: str) -> Label | None:
    if not (match := layout.match(text)):
        return None
    found = match.groupdict()
    return Label(
        " ".join(match["name"].split()), text[match.end() :], found.get("stamp") or found.get("after")
    )


def is_generic(name: str) -> bool:
    """Know the names that software gives, such as SPEAKER_01."""
    return bool(_GENERIC.fullmatch(without_remark(name)))


def is_unidentified(name: str) -> bool:
    """Know the label for lines whose speaker the software could not tell."""
    return bool(re.fullmatch(r"(?:unknown|unidentified)(?: speaker)?|speaker \?", name, re.IGNORECASE))


def may_be_name(name: str) -> bool:
    """Tell a label from the start of a sentence, such as "She said"."""
    bare = without_remark(name)
    if role_of(name) or is_generic(name):  # "Patient - The boy said" runs on into the speech.
        return not re.search(r"[():]| - (?:[A-Z]\w*,? [a-z]|[a-z]+ )", bare)
    if len(bare) > (10 if re.search(f"[{HAN}]", bare) else 40) or not 0 < len(bare.split()) <= 5:
        return False
    is_date_or_span = re.search(r"\b(?:19|20)\d\d\b|^\d+ ?(?:[-–]|s\b|sec)|[,(（]$", bare)
    return not (is_date_or_span or _GRAMMAR.search(bare) or _OPENS_A_CLAUSE.fullmatch(bare))


def looks_like_name(name: str) -> bool:
    """Know a label that needs no second use to be believed."""
    if role_of(name) or is_generic(name):
        return True
    words = without_remark(name).split()
    in_capitals = not any(word.islower() and word.isalpha() and word not in _PARTICLES for word in words)
    return may_be_name(name) and in_capitals and not re.fullmatch(rf"\d\d?|[{HAN}]{{6,}}", name)


def is_talk(text: str) -> bool:
    """Tell a sentence from a list of words or a row of cells."""
    if "\t" in text.strip():
        return False
    if re.search(f"[{HAN}{THAI}]", text):
        return len(text) >= 4 and bool(
            _GRAMMAR.search(text) or re.search(f"[{HAN}]{{4}}[。？！]|[{HAN}]{{6}}|[{THAI}]{{20}}", text)
        )
    clauses = [clause for clause in re.split("[,;]", text.lower()) if len(clause.split()) >= 2]
    is_sentence = len(text.split()) >= 2 * text.count(",") + 4 and text.rstrip().endswith((".", "?", "!"))
    return is_sentence or any(map(_GRAMMAR.search, clauses))


def without_remark(name: str) -> str:
    return _REMARK.sub("", name).strip()
