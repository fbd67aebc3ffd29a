"""TalkBank's CHAT format."""

import re
from collections.abc import Iterator
from dataclasses import replace

import pylangacq

from mci_assets.audio.formats.document import Document
from mci_assets.audio.formats.markup import with_pieces
from mci_assets.audio.languages import SCRIPTS
from mci_assets.audio.transcript import Kind, Line, Piece
from mci_assets.audio.words import is_filler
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
MAIN_TIER = re.compile(r"^[*].*(?:\n[ \t].*)*", re.MULTILINE)
SHORTENING = re.compile(r"\(([^\W\d]+)\)")
OVERLAP_MARK_OR_CODE = re.compile(r"\+<|\[[^\[\]]*\]")
BULLET = re.compile(r"\x15[^\x15]*?(\d+)_(\d+)-?\x15")
# A bullet loses its control characters when it is copied from CLAN's window.
PASTED_BULLET = re.compile(r"(?<!\S)[•·]?(\d+_\d+)[•·]?(?!\S)")
GEM = re.compile(r"@(G|Bg|Eg)(?::\s*(.*?))?\s*", re.IGNORECASE | re.DOTALL)
EXCLUDED_UTTERANCE = re.compile(r"\[\+\s*exc\s*\]")
EXCLUDED_WORDS = re.compile(r"(<[^<>]*>|[^\s<>\[\]]+)\s*\[e\]")
PREFIXED = re.compile(r"(?<![^\s<])&(?!=)([-+~*]?)([^\s>]+)")
# pylangacq takes the prefix off a filler or a fragment. These characters, which no text has, survive it.
FILLER, FRAGMENT, ASIDE = "\ue000", "\ue001", "\ue002"
KINDS: dict[str, Kind] = {FILLER: "filler", FRAGMENT: "fragment", ASIDE: "aside"}


def read_chat(text: str) -> Document:
    """Give the words as spoken, with fillers and fragments marked. Dependent tiers are ignored."""
    _check(text)
    text = MAIN_TIER.sub(lambda tier: PASTED_BULLET.sub("\x15\\1\x15", tier[0]), text)
    prepared = MAIN_TIER.sub(lambda tier: _with_kinds(tier[0]), text)
    # Strict parsing would refuse much of what older versions of CLAN wrote.
    chat = pylangacq.CHAT.from_strs([prepared], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    utterances = [utterance for utterance in chat.utterances() if utterance.participant]
    tiers = list(_main_tiers(text))
    if len(tiers) != len(utterances):
        raise Unusable("some lines of the CHAT transcript cannot be read; run CLAN's CHECK on it")
    lines = []
    for utterance, (tier, gems) in zip(utterances, tiers, strict=True):
        marks = [int(mark) / 1000 for bullet in BULLET.findall(tier) for mark in bullet]
        start_s, end_s = (min(marks), max(marks)) if marks else (None, None)
        pieces = _pieces(utterance.audible or "", is_aside=bool(EXCLUDED_UTTERANCE.search(tier)))
        lines.append(with_pieces(Line("", start_s, end_s, utterance.participant, sections=gems), pieces))
    header = chat.headers()[0]
    languages = [LANGUAGES.get(code, code) for code in header.languages]
    if len(languages) > 1 and set(languages) & set(SCRIPTS):  # The script will tell which is spoken.
        languages = []
    roles = {person.code: person.role for person in header.participants}
    return Document(lines, next(iter(languages), None), verbatim=True, segmented=True, aliases=roles)


def _main_tiers(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Give each with its gems. One opened by @G lasts until the next, and one opened by @Bg until its @Eg."""
    lazy: list[str] = []
    opened: list[str] = []
    for tier in TIER.findall(text):
        if tier[0] == "*":
            yield tier, tuple(name for name in (*lazy, *opened) if name)
        elif gem := GEM.fullmatch(tier):
            kind, name = gem[1].lower(), gem[2] or ""
            if kind == "g":
                lazy = [name]
            elif kind == "bg":
                lazy, opened = [], [*opened, name]
            else:
                opened = [other for other in opened if other != name] if name in opened else opened[:-1]


def _with_kinds(tier: str) -> str:
    def prefixed(match: re.Match[str]) -> str:
        prefix, word = match.groups()
        if prefix == "*":  # Somebody else's word, said meanwhile.
            return ""
        # Most of DementiaBank was first written with a bare & for both.
        return (FILLER if prefix == "-" or (not prefix and is_filler(word)) else FRAGMENT) + word

    tier = PREFIXED.sub(prefixed, SHORTENING.sub(r"\1", tier))
    tier = re.sub(r"([^\s<]+)@fp\b", rf"{FILLER}\1", tier)
    return EXCLUDED_WORDS.sub(lambda m: re.sub(r"(?<![^\s<])(?=[^\W\d])", ASIDE, m[1]), tier)


def _pieces(audible: str, is_aside: bool) -> list[Piece]:
    pieces: list[Piece] = []
    for token in audible.split():
        kind, token = "aside" if is_aside else KINDS.get(token[0], "speech"), token.lstrip("".join(KINDS))
        if not re.search(r"\w", token):
            if pieces and token.endswith((".", "?", "!", ",")):
                pieces[-1] = replace(pieces[-1], text=pieces[-1].text + token[-1])
        elif token not in UNINTELLIGIBLE and not token.startswith("&="):
            word = re.sub(r"[+_]", "-", token.replace(":", "")).strip("-")
            pieces.append(Piece(f" {word}" if pieces else word, kind))
    return pieces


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
