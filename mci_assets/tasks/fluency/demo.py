"""The demo's fluency tasks: Thai words in ก, recorded and typed, and typed lists of animals in English.

People with MCI tend to start later, pause longer as the minute passes, and stay within one cluster.
They name fewer animals, and repeat more of them.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from mci_assets.audio.decode import RATE, Samples
from mci_assets.audio.phrase_bank import Phrase, assemble, change_speed, read_bank, write_audio
from mci_assets.core.csv_files import write_records
from mci_assets.core.files import write_text
from mci_assets.core.hardware import thread_count
from mci_assets.task.demo_people import Person, Row

THEME = "letter-k"
LENGTH_S = 60.0
GAIN_DB = (-14, 0)
LANGUAGES = {"th", "en"}
PARAMS = {"fluency": {"models": {"trees": 32}}}
VOICES = {"F": "espeak:th+f3", "M": "espeak:th+m3"}
WORDS_BY_KIND = [
    "การบ้าน การเรียน การเงิน กระต่าย กระโดด กระรอก กระดาษ กระจก กระทะ กระดุม กะทิ กะปิ กะลา กระถาง กระบอก",
    "กลาง กราบ กวาด กล้วย กลอง กรอบ กวาง กว้าง กล่อง กลับ กรง กลัว กล้า กลม กลิ่น",
    "กิน กบ กาแฟ กุ้ง กางเกง กำแพง กุญแจ กีฬา ก้อน กอด กัด กุหลาบ ก้าว เก้า ไก่ แก้ว เกาะ เก็บ",
]
ANIMALS_BY_KIND = [
    "dog, cat, hamster, rabbit, goldfish, guinea pig, gerbil",
    "cow, pig, sheep, horse, goat, chicken, duck, donkey",
    "lion, tiger, elephant, giraffe, zebra, monkey, hippo, rhino, cheetah, gazelle",
    "whale, dolphin, shark, seal, octopus, sea lion, salmon",
    "eagle, robin, sparrow, owl, crow, heron",
    "bear, wolf, fox, deer, squirrel, badger, moose",
]
ANIMAL_SLIPS = ["um", "what else is there", "carrot"]
SLIPS = ["เอ่อ", "ขนม"]
SLIP_CHANCE = 0.06
PHRASES = [
    Phrase(voice, word) for voice in VOICES.values() for word in " ".join(WORDS_BY_KIND + SLIPS).split()
]


def write_recordings(data: Path, people: Sequence[Person]) -> list[Row]:
    """Write a recording and a typed list for each Thai speaker, and animals for each English speaker."""
    with ThreadPoolExecutor(thread_count()) as pool:  # The encoder releases the interpreter's lock.
        rows = list(pool.map(partial(_record, data), (one for one in people if one.language == "th")))
    return rows + [_type_animals(data, one) for one in people if one.language == "en"]


def write_practice_files(folder: Path, people: Sequence[Person]) -> None:
    """Write one spreadsheet of everyone's animals, with a typing slip for the tutorial to correct."""
    rows = [{"participant": person.id, "animals": ", ".join(_name_animals(person))} for person in people]
    rows[0]["animals"] = rows[0]["animals"].replace("crow", "crew")
    write_records(folder / "animals.csv", rows)


def _name_animals(person: Person) -> list[str]:
    random = np.random.default_rng([person.number, ord("a")])
    count = max(3, round(random.normal(13 if person.has_mci else 20, 3)))
    kinds = [kind.split(", ") for kind in ANIMALS_BY_KIND]
    words = list(islice(_choose_words(kinds, ANIMAL_SLIPS, 0.35, random), count))
    for _ in range(random.poisson(1.5 if person.has_mci else 0.4)):
        place = int(random.integers(2, len(words) + 1))
        words.insert(place, words[int(random.integers(place - 1))])
    return words


def _type_animals(data: Path, person: Person) -> Row:
    transcript = f"animals/{person.id}.txt"
    write_text(data / transcript, "".join(f"{word}\n" for word in _name_animals(person)))
    return {
        "participant": person.id,
        "task": "fluency",
        "theme": "animals",
        "language": "en",
        "prompt": "animals",
        "transcript": transcript,
    }


def _record(data: Path, person: Person) -> Row:
    random = np.random.default_rng([person.number, ord("ก")])
    spoken = list(_speak(person, random))
    file, transcript = (f"{THEME}/{person.id}{suffix}" for suffix in (".m4a", ".txt"))
    track = assemble(((at_s, sound) for at_s, _, sound in spoken), LENGTH_S, random)
    write_audio(data / file, track * np.float32(10 ** (random.uniform(*GAIN_DB) / 20)))
    (data / transcript).write_bytes("".join(f"{word}\n" for _, word, _ in spoken).encode())
    return {
        "file": file,
        "participant": person.id,
        "task": "fluency",
        "theme": THEME,
        "language": "th",
        "prompt": "ก",
        "transcript": transcript,
        "speaker": "only",
    }


def _speak(person: Person, random: np.random.Generator) -> Iterator[tuple[float, str, Samples]]:
    impairment = person.has_mci + random.normal(0, 0.3)  # The groups overlap, as real ones do.
    speed = random.uniform(0.92, 1.08)
    at_s = random.uniform(0.8, 2) * 1.8**impairment
    switch_chance = float(np.clip(0.65 - 0.35 * impairment, 0.1, 0.9))
    for word in _choose_words([kind.split() for kind in WORDS_BY_KIND], SLIPS, switch_chance, random):
        sound = change_speed(read_bank("fluency")[Phrase(VOICES[person.sex], word)], speed)
        end_s = at_s + len(sound) / RATE
        if end_s > LENGTH_S:
            return
        yield at_s, word, sound
        usual_pause_s = (1.5 + 2.5 * at_s / LENGTH_S) * 1.6**impairment
        at_s = end_s + 0.4 + random.gamma(4, usual_pause_s / 4)


def _choose_words(
    kinds: Sequence[list[str]], slips: list[str], switch_chance: float, random: np.random.Generator
) -> Iterator[str]:
    unsaid = [random.permutation(kind).tolist() for kind in kinds]
    kind = int(random.integers(len(unsaid)))
    while any(unsaid):
        if random.random() < SLIP_CHANCE:
            yield str(random.choice(slips))
        if random.random() < switch_chance:
            kind = (kind + int(random.integers(1, len(unsaid)))) % len(unsaid)
        if unsaid[kind]:
            yield unsaid[kind].pop()
