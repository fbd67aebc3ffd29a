"""Synthesise a phrase bank for the demo: `python scripts/make_phrase_bank.py NAME`. Needs espeak-ng.

The bank NAME holds the `PHRASES` of mci_assets/demo/NAME.py. A voice is written `engine:name`.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
import onnxruntime
from scipy.signal import resample_poly

from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, Samples, decode
from mci_assets.audio.phrase_bank import BANKS, Phrase, write_audio
from mci_assets.core.hub import fetch_model

PEAK = 0.5
PIPER_LENGTH_SCALE = 0.9
GAP = np.zeros(RATE // 20, np.float32)  # Keeps the codec from smearing one phrase into the next.


def speak_with_espeak(voice: str, text: str) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "phrase.wav")
        subprocess.run(["espeak-ng", "-v", voice, "-s", "140", "-w", file, text], check=True)
        return decode(Clip(file))


def speak_with_piper(voice: str, text: str) -> Samples:
    """Run a Piper voice on espeak-ng's phonemes. Without noise, the same text gives the same sound."""
    session, config = load_piper(voice)
    phonemes = ""
    for clause, mark in re.findall(r"([^,.?]+)([,.?])", text):
        command = ["espeak-ng", "-q", "--ipa", "-v", config["espeak"]["voice"], clause]
        phonemes += f"{subprocess.check_output(command).decode().strip()}{mark} "
    ids = config["phoneme_id_map"]
    padded = [ids[symbol] + ids["_"] for symbol in f"^{phonemes.strip()}"]
    symbols = np.concatenate([*padded, ids["$"]])[None]
    scales = np.array([0, PIPER_LENGTH_SCALE, 0], np.float32)
    (sound,) = session.run(None, {"input": symbols, "input_lengths": [symbols.size], "scales": scales})
    return resample_poly(sound.ravel(), RATE, config["audio"]["sample_rate"])


@cache
def load_piper(voice: str) -> tuple[onnxruntime.InferenceSession, dict]:
    """Load a voice such as en_US-ljspeech-medium, whose training data are in the public domain."""
    file = f"{voice[:2]}/{voice.replace('-', '/')}/{voice}.onnx"
    folder = fetch_model("rhasspy/piper-voices", [file, f"{file}.json"])
    return onnxruntime.InferenceSession(folder / file), json.loads((folder / f"{file}.json").read_bytes())


ENGINES = {"espeak": speak_with_espeak, "piper": speak_with_piper}


def speak(phrase: Phrase) -> Samples:
    """Give a phrase at a fixed peak, with the silence round it cut off."""
    engine, voice = phrase.voice.split(":", 1)
    samples = ENGINES[engine](voice, phrase.text)
    samples = samples * np.float32(PEAK / np.abs(samples).max())
    audible = np.flatnonzero(np.abs(samples) > PEAK / 100)
    return samples[audible[0] : audible[-1] + 1]


def make_bank(name: str) -> None:
    index: dict[str, dict[str, list[int]]] = defaultdict(dict)
    pieces, length = [], 0
    for phrase in import_module(f"mci_assets.demo.{name}").PHRASES:
        sound = speak(phrase)
        index[phrase.voice][phrase.text] = [length, length + len(sound)]
        pieces += [sound, GAP]
        length += len(sound) + len(GAP)
    write_audio(BANKS / f"{name}.opus", np.concatenate(pieces))
    (BANKS / f"{name}.json").write_text(json.dumps(index, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    make_bank(sys.argv[1])
