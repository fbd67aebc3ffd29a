"""Time and peak memory of measuring, at a usual size, and with ten times the recordings or their length.

python -m benchmarks.scaling [face | speech | fluency | hour]...

`hour` transcribes and measures an hour of unbroken speech, with the default settings, from a cold start.
"""

import sys
import wave
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import print_table
from mci_assets.audio.decode import RATE
from mci_assets.core.recording import Recording
from mci_assets.study.params import Params
from samples import DATA
from samples.face_videos import DECOY, TAG, WARM_MAN, WOMAN, Call, Tile, repeat_video, speaker_view
from samples.interviews import in_turn, utterances
from samples.memory import measure_apart

QUICK_WHISPER = {"whisper": {"model": "openai/whisper-tiny"}}
Sample = tuple[Recording, Params]


def write_speech(file: Path, minutes: int) -> Path:
    """Repeat a minute of one reader."""
    minute = np.resize(in_turn([u.sound() for u in utterances("en", "librispeech/1998")])[0], 60 * RATE)
    with wave.open(str(file), "wb") as output:
        output.setparams((1, 2, RATE, 0, "NONE", ""))
        for _ in range(minutes):
            output.writeframes((minute.clip(-1, 1) * 32767).astype("<i2"))
    return file


def face(folder: Path, times: int) -> Sample:
    """Three minutes of a call, or thirty."""
    shots = speaker_view(Tile(WOMAN, TAG), Tile(WARM_MAN, DECOY), 5, 15, rates_hz=[10])
    short = Call(shots, size=(640, 360)).write(folder / "short.mp4", DATA)
    file = repeat_video(short, 9 * times, folder / f"{times}.mp4")
    return Recording(task="face", file=file, columns={"name_tag": TAG}), Params()


def speech(folder: Path, times: int) -> Sample:
    """A minute of speech, or ten."""
    file = write_speech(folder / f"{times}.wav", times)
    return Recording(task="speech", file=file), Params(audio=QUICK_WHISPER)


def fluency(folder: Path, times: int) -> Sample:
    """A minute of sound with a typed list, or ten."""
    (words := folder / f"{times}.txt").write_text("fish fox flag farm fence\n" * 3 * times)
    file = write_speech(folder / f"{times}.wav", times)
    recording = Recording(task="fluency", file=file, transcript=words, prompt="F", language="en")
    return recording, Params(fluency={"task_length_s": 60 * times})


def tenfold(make: Callable[[Path, int], Sample], folder: Path) -> Iterator[list[object]]:
    usual = make(folder, 1)
    cpu_s, peak_mb = measure_apart(*usual)
    yield [make.__name__, "usual", cpu_s, round(peak_mb), "", ""]
    for size, grown in (("10x recordings", (*usual, 10)), ("10x length", make(folder, 10))):
        more_s, more_mb = measure_apart(*grown)
        yield [make.__name__, size, more_s, round(more_mb), more_s / cpu_s, more_mb / peak_mb]


def rows(names: Sequence[str], folder: Path) -> Iterator[list[object]]:
    for make in (face, speech, fluency):
        if not names or make.__name__ in names:
            yield from tenfold(make, folder)
    if "hour" in names:
        cpu_s, peak_mb = measure_apart(speech(folder, 60)[0], Params(), warm=False)
        yield ["speech", "an hour", round(cpu_s), round(peak_mb), "", ""]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        columns = ["Task", "Size", "CPU s", "Peak, MB", "Time ratio", "Memory ratio"]
        print_table(columns, rows(sys.argv[1:], Path(scratch)))
