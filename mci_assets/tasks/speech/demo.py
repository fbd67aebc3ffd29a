"""The demo's picture descriptions: English to be transcribed, and Mandarin with typed transcripts.

People with MCI tend to name fewer things in the picture, say them more vaguely, and pause longer.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mci_assets.audio.decode import RATE, Samples
from mci_assets.audio.phrase_bank import Phrase, assemble, change_speed, read_bank, write_audio
from mci_assets.task.demo_people import Person, Row
from mci_assets.tasks.speech.demo_scenes import SCENES, Scene

THEME = "pictures"
LANGUAGES = {"en", "zh"}
PARAMS: dict[str, Any] = {
    "audio": {"whisper": {"model": "openai/whisper-tiny"}},
    "speech": {"networks": {"epochs": 30}},
}
# With its last phrase, a description then fits one of Whisper's 30 s windows.
TALK_FOR_S = 21.0
# A voice and the speed it is played at. Slowing LJ Speech's reader lowers her pitch to a man's.
VOICES = {
    ("en", "F"): ("piper:en_US-ljspeech-medium", 1.0),
    ("en", "M"): ("piper:en_US-ljspeech-medium", 0.84),
    ("zh", "F"): ("espeak:cmn-latn-pinyin+f3", 1.1),
    ("zh", "M"): ("espeak:cmn-latn-pinyin+m3", 1.1),
}
PHRASES = sorted(
    {Phrase(voice, text) for (language, _), (voice, _) in VOICES.items() for text in SCENES[language].phrases}
)


def write_recordings(data: Path, people: Sequence[Person]) -> list[Row]:
    """Write each picture's reference description, and a recording for each English or Mandarin speaker."""
    (data / "prompts").mkdir(parents=True, exist_ok=True)
    for language, scene in SCENES.items():
        _write_lines(data / "prompts" / f"{scene.prompt}.{language}.txt", [exact for exact, _ in scene.facts])
    return [_write_recording(data, person) for person in people if person.language in SCENES]


def write_practice_files(folder: Path, people: Sequence[Person]) -> None:
    """Write each person's description alone, as it comes off a recorder."""
    for person in people:
        _write_recording(folder, person)


def _write_recording(data: Path, person: Person) -> Row:
    scene, random = SCENES[person.language], np.random.default_rng([person.number, ord("p")])
    spoken = list(_speak(person, scene, random))
    last_s, _, last = spoken[-1]
    file = f"{THEME}/{person.id}.m4a"
    sounds = ((at_s, sound) for at_s, _, sound in spoken)
    track = assemble(sounds, last_s + len(last) / RATE + 0.5, random)
    write_audio(
        data / file, track * np.float32(random.uniform(0.3, 1.5))
    )  # Gain varies, whatever the diagnosis.
    row = {"file": file, "participant": person.id, "task": "speech", "theme": THEME, "prompt": scene.prompt}
    if person.language == "en":
        return row | {"speaker": "only"}
    transcript = f"{THEME}/{person.id}.txt"
    _write_lines(data / transcript, [text for _, text, _ in spoken])
    return row | {"speaker": "only", "language": person.language, "transcript": transcript}


def _speak(person: Person, scene: Scene, random: np.random.Generator) -> Iterator[tuple[float, str, Samples]]:
    impairment = person.has_mci + random.normal(0, 0.3)  # The groups overlap, as real ones do.
    voice, speed = VOICES[person.language, person.sex]
    speed *= random.uniform(0.95, 1.05)
    at_s = 0.5
    for text in _choose_phrases(scene, impairment, random):
        if at_s > TALK_FOR_S:
            return
        sound = change_speed(read_bank("speech")[Phrase(voice, text)], speed)
        yield at_s, text, sound
        at_s += len(sound) / RATE + random.uniform(0.25, 0.7) * 2**impairment


def _choose_phrases(scene: Scene, impairment: float, random: np.random.Generator) -> Iterator[str]:
    for fact in random.permutation(len(scene.facts)):
        if random.random() < 0.12 + 0.25 * impairment:
            yield scene.hesitations[random.integers(len(scene.hesitations))]
        exact, vague = scene.facts[fact]
        yield vague if random.random() < 0.15 + 0.4 * impairment else exact


def _write_lines(file: Path, lines: Sequence[str]) -> None:
    file.write_bytes("".join(f"{line}\n" for line in lines).encode())
