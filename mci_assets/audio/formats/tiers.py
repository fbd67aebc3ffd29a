"""Choosing each speaker's words from the tiers of a TextGrid or an ELAN file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mci_assets.audio.formats.document import Document
from mci_assets.audio.roles import role_of
from mci_assets.audio.transcript import Line
from mci_assets.core.errors import Unusable

NOT_WORDS = re.compile(
    r"phon(?:e|eme|etic)?s?|syllables?|pitch|tones?|notes?|comments?|pos|mau|ref|ft|gloss(?:es)?|gls|mor|gra"
    r"|translations?|gestures?|gaze|events?|noises?|pauses?|silences?|tradução|comentários?|翻[译譯]|[备備][注註]"
)
SECTIONS = re.compile(r"tasks?|sections?|gems?|tarefas?|任[务務]")
# What a tier holds, in order of choice, as opposed to who speaks in it.
LEVELS = (
    "word",
    "phrase",
    "utterance",
    "sentence",
    "transcript",
    "transcription",
    "text",
    "tx",
    "speech",
    "default",
)
UNNAMED = "words"


@dataclass(frozen=True)
class Tier:
    name: str
    lines: list[Line]
    participant: str = ""


def tier_kind(name: str) -> tuple[str, str]:
    """Give the speaker and the content that a name such as `Ann - words` or `tx@Ann` stands for."""
    kind, at, speaker = name.partition("@")
    if not at and (match := re.fullmatch(r"(?:(.*?)(?: - |[_ -]))?([^\W_]+)", name)):
        speaker, kind = match[1] or "", match[2]
    kind = kind.lower()
    if kind.removesuffix("s") in LEVELS:
        return speaker, kind.removesuffix("s")
    return (speaker, kind) if NOT_WORDS.fullmatch(kind) or SECTIONS.fullmatch(kind) else (name, "")


def read_tiers(tiers: Sequence[Tier], format_name: str) -> Document:
    by_speaker: dict[str, list[tuple[int, Tier]]] = {}
    sections: list[Line] = []
    aliases = {}
    for tier in tiers:
        speaker, kind = tier_kind(tier.name)
        if SECTIONS.fullmatch(kind):
            sections += tier.lines
        elif not NOT_WORDS.fullmatch(kind):
            # A template often gives every tier the id of the person tested.
            name = speaker if role_of(speaker) else tier.participant or speaker or UNNAMED
            aliases[name] = tier.participant if name == speaker else tier.name
            by_speaker.setdefault(name, []).append((LEVELS.index(kind) if kind else len(LEVELS), tier))
    if not by_speaker:
        raise Unusable(f"the {format_name} has no tier of words: only phones, points or notes")
    lines = []
    for speaker, ranked in by_speaker.items():
        filled = [(rank, tier) for rank, tier in ranked if tier.lines] or ranked
        best = [tier for rank, tier in filled if rank == min(rank for rank, _ in filled)]
        if len(best) > 1:
            raise Unusable(
                f"several tiers of the {format_name} have the same name or speaker; give each speaker one"
            )
        lines += [
            replace(
                line, text=" ".join(line.text.split()), speaker=speaker, sections=_sections_of(line, sections)
            )
            for line in best[0].lines
        ]
    lines.sort(key=lambda line: line.start_s or 0)
    return Document(lines, aliases=aliases)


def _sections_of(line: Line, sections: Sequence[Line]) -> tuple[str, ...]:
    middle_s = ((line.start_s or 0) + (line.end_s or 0)) / 2
    return tuple(one.text for one in sections if (one.start_s or 0) <= middle_s <= (one.end_s or 0))
