"""The four phonemic clusters of Thai words in ก, and a respelling under which homophones are equal."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum

from mci_assets.tasks.fluency.settings import BlendRule

CLUSTERED_LETTER = "ก"


class Cluster(IntEnum):
    PREFIX = 1
    BLEND = 2
    HOMOPHONE = 3
    OTHER = 4


_LEADING = "[เ-ไ]"
_CONSONANT = "[ก-ฮ]"
_SIGN = "[\u0e30-\u0e3a\u0e47-\u0e4e]"  # Vowels and marks that belong to the consonant before them.
_TONE = "[\u0e48-\u0e4b]"

_PREFIX = {"spoken": re.compile(f"กะ|กระ|การ(?!{_SIGN})"), "spelling": re.compile("กะ|กระ|การ")}
_WRITTEN_BLEND = re.compile(f"{_LEADING}?ก[รลว]")
_FALSE_BLEND = re.compile(
    "|".join(
        [
            "กรร",  # รร is a vowel.
            f"กว(?!{_SIGN})",  # So is ว between consonants: กวน.
            "[เแโ]?ก[รลว]$",  # The second letter closes the syllable: กร, แกว.
            f"ก[รล](?:{_LEADING}|{_CONSONANT}{_SIGN})",  # A new syllable follows: กลไก, กรณี, กลยุทธ์.
            f"{_LEADING}ก[รลว]{_CONSONANT}?\u0e4c",  # Only a silent letter follows: โกลด์.
            # A vowel is spoken between the two letters, though nothing in the spelling shows it.
            "กวี|กวิน|กรุณ|กรก[ฎฏ]|กรัณ|กริน(?:ทร|ี)|กลบท|กลาโหม|กลี(?:$|ยุค)|เกว[ลั]|แกลเ?ล|โกลาหล|โกว[ิา]",
        ]
    )
)

_IRREGULAR = {
    "เก้า(?!อี้)": "ก้าว",
    "^กร(?:ณ์)?$": "กอน",
    "^กล$": "กน",
    "^ก็$": "ก้อ",
    "^กฤ": "กริ",
    "เกียรติ์?": "เกียด",
    "เกตุ$": "เกด",
}
_FINALS = {"ก": "ขคฆ", "ด": "จชซฎฏฐฑฒตถทธศษส", "น": "ญณรลฬ", "บ": "ปพฟภ"}
_SAME_SOUND = str.maketrans("ใศษณญฎฏฐธฑฒฆภฬ", "ไสสนยดตถทททคพล")
# A consonant closes a syllable unless a vowel belongs to it, written or implied (the จ of กระจก).
_AFTER_ONSET = f"(?<=[^ะเ-ไ])(?!(?<=^ก)[รล])(?!(?<={_LEADING}[กขคตปพ])[รล])"
_NO_VOWEL_FOLLOWS = f"(?!{_SIGN}|[รลว]{_SIGN}|[อว](?!{_SIGN})|{_CONSONANT}$)"
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        *_IRREGULAR.items(),
        (f"(?:[ตทด]ร|(?<=ญ)จน|{_CONSONANT}[ิุ]?)\u0e4c", ""),  # Letters under the silencing mark.
        (f"รร(?={_CONSONANT}(?!{_SIGN}|[รลว]{_SIGN}))", "ั"),
        ("รร", "ัน"),
        (f"({_TONE}?)ำ", r"ั\1ม"),
        (f"({_CONSONANT}[รล]?)ั({_TONE}?)ย(?!{_SIGN})", r"ไ\1\2"),
        ("(?<=..[ตทชคป])[รธ]$", ""),  # Silent without a mark: เกษตร.
        *((f"{_AFTER_ONSET}[{letters}]{_NO_VOWEL_FOLLOWS}", sound) for sound, letters in _FINALS.items()),
    ]
]


def sound_key(word: str) -> str:
    """Respell a Thai word by its sound, keeping tone marks. Homophones share a key."""
    for pattern, replacement in _RESPELLINGS:
        word = pattern.sub(replacement, word)
    return word.translate(_SAME_SOUND)


def assign_clusters(words: Sequence[str], rule: BlendRule = "spoken") -> list[Cluster]:
    """File each word under the first cluster that fits. Its homophone may stand anywhere in the list."""
    keys = {word: sound_key(word) for word in set(words)}
    spellings = Counter(keys.values())

    def cluster_of(word: str) -> Cluster:
        if _PREFIX[rule].match(word):
            return Cluster.PREFIX
        if _WRITTEN_BLEND.match(word) and (rule == "spelling" or not _FALSE_BLEND.match(word)):
            return Cluster.BLEND
        return Cluster.HOMOPHONE if spellings[keys[word]] > 1 else Cluster.OTHER

    return [cluster_of(word) for word in words]
