"""Synthetic speech cohorts, each with an effect planted in one place only."""

import csv
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.ndimage import uniform_filter1d

from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, Samples, decode
from mci_assets.audio.phrase_bank import write_audio
from mci_assets.core.recording import Recording
from mci_assets.tasks.speech.demo_scenes import SCENES

Effect = Literal["wording", "voice", "coverage"]

SCENE = SCENES["en"]
FACTS = [exact for exact, _ in SCENE.facts]
PLAIN_OPENINGS = ["And then", "Over here", "Next to that", "In the middle", "You can see"]
HEDGED_OPENINGS = ["I guess", "Maybe perhaps", "It sort of seems", "I am not sure", "Could it be"]


def describe_picture(effect: Effect | None, random: np.random.Generator, sentences: int = 8) -> str:
    """Hedge more often, or go round fewer facts. The latter leaves every word as likely as before."""
    known = random.integers(3, 6) if effect == "coverage" else random.integers(6, 9)
    facts = np.resize(random.permutation(FACTS)[:known], sentences)
    hedging = 0.65 if effect == "wording" else 0.15
    return "\n".join(
        f"{random.choice(HEDGED_OPENINGS if random.random() < hedging else PLAIN_OPENINGS)} {fact.lower()}"
        for fact in random.permutation(facts)
    )


def roughen(samples: Samples, random: np.random.Generator) -> Samples:
    """Add a tremor, and breath noise that follows the voice and so leaves the background as it was."""
    places = np.arange(len(samples))
    tremor = 0.03 * np.sin(2 * np.pi * random.uniform(5, 7) * places / RATE)
    shaken = np.interp(places + np.cumsum(tremor), places, samples)
    envelope = np.sqrt(uniform_filter1d(shaken**2, RATE // 50).clip(0))
    breath = random.uniform(0.2, 0.4) * envelope * random.standard_normal(len(samples))
    return (shaken + breath).astype(np.float32)


def read_speakers(data: Path) -> list[dict[str, str]]:
    """List LibriSpeech's 48 readers, women first."""
    folder = data / "cohort/librispeech_sex"
    rows = csv.DictReader((folder / "labels.csv").read_text().splitlines())
    return sorted((row | {"file": str(folder / row["file"])} for row in rows), key=lambda row: row["sex"])


def write_reference(folder: Path) -> Path:
    (folder / "prompts").mkdir(parents=True, exist_ok=True)
    (folder / "prompts" / f"{SCENE.prompt}.en.txt").write_text("\n".join(FACTS))
    return folder / "prompts"


def plant(effect: Effect, data: Path, folder: Path) -> tuple[list[Recording], list[int]]:
    """Give each real reader a typed description. Every other one has the effect, so sex is balanced."""
    recordings, labels = [], []
    folder.mkdir(parents=True, exist_ok=True)
    for number, speaker in enumerate(read_speakers(data)):
        random, affected = np.random.default_rng(number), number % 2
        file, transcript = Path(speaker["file"]), folder / f"{effect}-{number}.txt"
        transcript.write_text(describe_picture(effect if affected else None, random))
        if affected and effect == "voice":
            file = folder / f"{number}.flac"
            write_audio(file, roughen(decode(Clip(Path(speaker["file"]))), random))
        columns = {"language": "en", "prompt": SCENE.prompt, "speaker": "only"}
        recordings.append(Recording(task="speech", file=file, transcript=transcript, **columns))
        labels.append(affected)
    return recordings, labels
