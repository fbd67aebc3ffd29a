"""A study with something for each kind of correction, `mci review` as a process, and a browser."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, decode
from mci_assets.audio.phrase_bank import Phrase, assemble, read_bank, write_audio
from samples.face_videos import LEFT, MAN, OTHER_MAN, RIGHT, WOMAN, Call, Shot, Tile
from samples.interviews import interview, utterances
from samples.layouts import write
from samples.studies import QUICK, write_study

QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def reviewing(root: Path, port_of: str | None = None) -> Iterator[str]:
    port = ["--port", str(urlsplit(port_of).port)] if port_of else []
    command = [sys.executable, "-m", "mci_assets", "review", "--study", str(root), "--json", *port]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["review"]
        finally:
            server.terminate()


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)


def mixed_study(root: Path, data: Path) -> Path:
    """Each participant is named after what their recording needs. All are controls, so no model is fitted."""
    folder = root / "data"
    rows = {**_descriptions(folder, data), **_lists(folder, data), **_videos(folder, data)}
    people = [{"participant": person, "diagnosis": "control"} for person in rows]
    recordings = [{"participant": person, **row} for person, row in rows.items()]
    audio = {"whisper": {"model": "openai/whisper-tiny"}}
    return write_study(root, people, recordings, QUICK | {"audio": audio})


def _descriptions(folder: Path, data: Path) -> dict[str, dict]:
    (answer,) = utterances("en", "mfa/61", data)
    asker = decode(Clip(data / "speech/en/librispeech/1998-15444-0000.flac", 0.5))
    write_audio(folder / "VOICE.wav", interview([answer.sound()] * 2, [asker], 2, 2.5).samples)
    for person, name in (("TURN", "2033-164914-0000"), ("EDGE", "2609-156975-0003")):
        write_audio(folder / f"{person}.m4a", decode(Clip(data / f"speech/en/librispeech/{name}.flac")))
    write(folder, {"CHINESE.txt": "男孩站在凳子上。\n妈妈在洗盘子。\n"})
    speech = {"task": "speech", "language": "en", "prompt": "cookie"}
    return {
        "VOICE": speech | {"file": "VOICE.wav"},
        "TURN": speech | {"file": "TURN.m4a", "speaker": "only"},
        "EDGE": speech | {"file": "EDGE.m4a", "speaker": "only"},
        "CHINESE": speech | {"transcript": "CHINESE.txt", "language": "zh"},
    }


def _lists(folder: Path, data: Path) -> dict[str, dict]:
    random, bank, words = np.random.default_rng(0), read_bank("fluency"), ["กาแฟ", "กระต่าย", "ขนม", "กางเกง"]
    sounds = [(303 + 9 * place, bank[Phrase("espeak:th+m3", word)]) for place, word in enumerate(words)]
    write_audio(folder / "THAI.opus", assemble(sounds, 400, random))
    coffee = decode(Clip(data / "speech/th/words/coffee-01.wav"))
    write_audio(folder / "DRAFT.wav", assemble([(3, coffee)], 3 + len(coffee) / RATE + 57, random))
    typed = {
        "NAME": "fig, Fiona, fox, phone",
        "OUT": "fan fat",
        "BACK": "fry fly",
        "SAME": "far fur",
        "LEFT": "fee",
    }
    write(folder, {"THAI.txt": "\n".join(words)} | {f"{person}.txt": text for person, text in typed.items()})
    rows = {p: {"task": "fluency", "prompt": "F", "language": "en", "transcript": f"{p}.txt"} for p in typed}
    rows["BACK"]["exclude"] = "noisy"
    thai = {"task": "fluency", "prompt": "ก", "language": "th", "speaker": "only"}
    return rows | {
        "THAI": thai | {"file": "THAI.opus", "transcript": "THAI.txt", "start_s": 300, "end_s": 360},
        "DRAFT": thai | {"file": "DRAFT.wav"},
    }


def _videos(folder: Path, data: Path) -> dict[str, dict]:
    tiles = {"FACE": [Tile(MAN, area=LEFT), Tile(OTHER_MAN, area=RIGHT)], "GRADE": [Tile(WOMAN)]}
    for person, own in tiles.items():
        Call([Shot(3, own, rate_hz=10)], size=(854, 480)).write(folder / f"{person}.mp4", data)
    return {person: {"task": "face", "file": f"{person}.mp4"} for person in tiles}
