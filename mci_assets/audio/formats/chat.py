"""TalkBank's CHAT format."""

import re

import pylangacq

from mci_assets.audio.formats.document import Document
from mci_assets.audio.transcript import Line
from mci_assets.core.errors import Unusable

LANGUAGES = {
    "cmn": "zh",
    "deu": "de",
    "ell": "el",
    "eng": "en",
    "fra": "fr",
    "ita": "it",
    "jpn": "ja",
    "kor": "ko",
    "nld": "nl",
    "por": "pt",
    "spa": "es",
    "tha": "th",
    "zho": "zh",
}
UNINTELLIGIBLE = {"xxx", "yyy", "www"}
# A tier runs on over any lines that begin with white space.
TIER = re.compile(r"^\S.*(?:\n[ \t].*)*", re.MULTILINE)
SHORTENING = re.compile(r"\(([^\W\d]+)\)")
OVERLAP_MARK_OR_CODE = re.compile(r"\+<|\[[^\[\]]*\]")


def read_chat(text: str) -> Document:
    """Give the words as spoken, with fillers, repeats and fragments. Dependent tiers are ignored."""
    _check(text)
    text = re.sub(
        r"^[*].*(?:\n[ \t].*)*", lambda tier: SHORTENING.sub(r"\1", tier[0]), text, flags=re.MULTILINE
    )
    # Strict parsing would refuse the old &uh, which most of DementiaBank was first written with.
    chat = pylangacq.CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    lines = []
    for utterance in chat.utterances():
        if utterance.participant:
            times = [mark / 1000 for mark in utterance.time_marks] if utterance.time_marks else [None, None]
            lines.append(Line(_spoken(utterance.audible or ""), times[0], times[1], utterance.participant))
    languages = [LANGUAGES.get(code, code) for code in chat.headers()[0].languages]
    return Document(lines, languages[0] if languages else None, verbatim=True, segmented=True)


def _spoken(audible: str) -> str:
    spoken = ""
    for token in audible.split():
        if not re.search(r"\w", token):
            spoken += token[-1] if spoken and token[-1] in ".?!," else ""
        elif token not in UNINTELLIGIBLE and not token.startswith(("&=", "&*")):
            spoken += " " + re.sub(r"[+_]", "-", token.replace(":", "")).strip("-")
    return spoken.strip()


def _check(text: str) -> None:
    """Name the faults over which the parser would drop or misread words without a sign."""
    if not re.search(r"^@(Begin|Participants)", text, re.MULTILINE):
        raise Unusable("the transcript is not CHAT: it has no @Begin or @Participants line")
    declared: set[str] = set()
    for tier in TIER.finditer(text):
        if tier[0].startswith("@Participants"):
            declared = set(re.findall(r"[:,]\s*([^\s,]+)", tier[0]))
        if fault := _fault(tier[0], declared):
            number = text.count("\n", 0, tier.start()) + 1
            raise Unusable(f"line {number} of the CHAT transcript {fault}")
    if not re.search(r"^@End", text, re.MULTILINE):
        raise Unusable("the CHAT transcript has no @End line, so it may be cut short")


def _fault(tier: str, declared: set[str]) -> str | None:
    if tier[0] in "@%":
        return None
    if not (main := re.match(r"\*([^\s:]+):(.*)", tier, re.DOTALL)):
        return "begins with neither @, %, a tab, nor a speaker such as *PAR:"
    if declared and main[1] not in declared:
        return "has a speaker who is not in @Participants"
    words = OVERLAP_MARK_OR_CODE.sub("", main[2])
    if "[" in words or "]" in words or words.count("<") != words.count(">"):
        return "has a bracket without its pair"
    return None
