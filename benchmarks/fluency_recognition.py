"""How many words of a fluency list are found, and how many added. Needs espeak-ng for Piper's phonemes.

python -m benchmarks.fluency_recognition [WHISPER_MODEL]

English lists are spoken by two Piper voices that no tuning used. The Thai one is spliced from real speakers'
single words, which begin with various letters, so nothing is snapped to a letter's words.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table, timed
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import Samples, decode
from mci_assets.audio.phrase_bank import Phrase, assemble, write_audio
from mci_assets.core.recording import Recording
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.task.base import Measures
from samples import DATA
from scripts.make_phrase_bank import speak

VOICES = ("en_US-ljspeech-medium", "en_GB-cori-high")
ENGLISH = {
    "F": "fish fox family fire friend forest flower fun fish finger fast frog football farm feather funny",
    "A": "apple ant animal arm answer airplane angry art always autumn apple attic ask avenue able anchor",
    "S": "sun sand sister snake salt simple street soup seven silver sleep summer song sugar stone sand",
}


def thai_words() -> list[tuple[str, Samples]]:
    folder = DATA / "speech" / "th" / "words"
    entries = json.loads((folder / "sources.json").read_bytes())
    files = {folder / Path(entry["localPath"]).name: entry["thai"] for entry in entries}
    sounds = [(word, decode(Clip(file))) for file, word in files.items() if file.exists()]
    return [(word, sound * np.float32(0.5 / np.abs(sound).max())) for word, sound in sounds]


def recognise(folder: Path, letter: str, spoken: list[tuple[str, Samples]], params: Params) -> list[object]:
    starts_s = np.linspace(1, 56, len(spoken))
    sounds = zip(starts_s, (sound for _, sound in spoken), strict=True)
    write_audio(file := folder / "list.m4a", assemble(sounds, 60, np.random.default_rng(0)))
    recording = Recording(task="fluency", file=file, prompt=letter, speaker="only")
    run = timed(params.task("fluency", [recording], Runner(folder, workers=1)).measure)
    (measures,) = run.value
    words = measures.details["words"] if isinstance(measures, Measures) else []
    recognised = Counter(word["raw"].lower() for word in words if word["ruling"] != "filler")
    said = Counter(word for word, _ in spoken)
    return [
        letter,
        said.total(),
        (said & recognised).total(),
        " ".join((recognised - said).elements()),
        run.wall_s,
        run.cpu_s,
    ]


def main(model: str | None = None, thai: bool = True) -> None:
    lists = [
        (voice, letter, [(word, speak(Phrase(f"piper:{voice}", f"{word}."))) for word in words.split()])
        for voice in VOICES
        for letter, words in ENGLISH.items()
    ] + [("People", "ก", thai_words())] * thai
    params = Params.model_validate({"audio": {"whisper": {"model": model}}})
    with tempfile.TemporaryDirectory() as folder:
        rows = ([voice, *recognise(Path(folder), letter, spoken, params)] for voice, letter, spoken in lists)
        print_table(["Voice", "Letter", "Said", "Found", "Written but not said", "Wall, s", "CPU, s"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
