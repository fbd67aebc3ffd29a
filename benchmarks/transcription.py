"""Speed and errors of recognition beside its peers: `python -m benchmarks.transcription --help`.

With OMP_NUM_THREADS=1, compare CPU seconds. On an idle machine without it, compare wall seconds.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import jiwer
import numpy as np

from benchmarks import fluency_recognition
from benchmarks.recognisers import Transcriber, faster_whisper, ours, plain_parakeet
from benchmarks.timing import print_table, timed
from mci_assets.audio.decode import RATE, Samples
from mci_assets.audio.phrase_bank import write_audio
from mci_assets.audio.recognition.choice import Recognisers
from mci_assets.audio.words import one_script
from mci_assets.core.hardware import Hardware, thread_count
from mci_assets.core.recording import Recording
from mci_assets.study.params import Params
from samples.interviews import Utterance, in_turn, utterances
from samples.memory import measure_apart
from samples.scoring import fillers
from samples.studies import rows, write_study

# The decoder was tuned on these, so they are left out.
DEVELOPMENT = ("1688", "S0765", "S0766", "acoustic_corpus")
COLUMNS = ["Runner", "Audio, s", "Wall, s", "CPU, s", "Wall, times ours", "CPU, times ours", "Errors"]
WHISPERS = ("openai/whisper-small", "openai/whisper-large-v3-turbo")
Runners = Mapping[str, Callable[[], Transcriber]]


@dataclass(frozen=True)
class Passage:
    samples: Samples
    text: str

    @classmethod
    def of(cls, spoken: Sequence[Utterance]) -> "Passage":
        return cls(in_turn([u.sound() for u in spoken])[0], " ".join(u.text for u in spoken))


def set_aside(language: str, corpus: str) -> list[Utterance]:
    return [u for u in utterances(language, corpus) if not {u.speaker, u.file.stem} & {*DEVELOPMENT}]


def readers(first: int = 0) -> dict[str, Passage]:
    """Give a recording of each English reader, starting at their `first` sentence."""
    spoken = set_aside("en", "librispeech")
    own = {name: [u for u in spoken if u.speaker == name] for name in sorted({u.speaker for u in spoken})}
    return {name: Passage.of(said[first:] + said[:first]) for name, said in own.items()}


def units(text: str, language: str) -> list[str]:
    """Give English words after Whisper's normaliser, or else characters, with Chinese numbers as digits."""
    from whisper.normalizers import EnglishTextNormalizer

    if language == "en":
        return EnglishTextNormalizer()(text).split()
    # 一百一十一点二七 and 111.27 both become 11127.
    plain = re.sub(r"(?<![一二两三四五六七八九])十", "一十", one_script(text, language))
    plain = plain.translate(str.maketrans("一二两三四五六七八九", "1223456789", "零〇0十百千点"))
    return re.findall(r"[\w\u0e00-\u0e7f]", plain)


def errors(passages: Sequence[Passage], texts: Sequence[str], language: str) -> str:
    said, written = (
        [" ".join(units(t, language)) for t in side] for side in ([p.text for p in passages], texts)
    )
    rate, count = jiwer.wer(said, written), len(" ".join(said).split())
    return f"{rate * count:.0f} of {count}, {rate:.1%}"


def compare(passages: Sequence[Passage], runners: Runners, language: str) -> Iterator[list]:
    """Models are loaded before the clock starts."""
    length_s, first = sum(len(one.samples) for one in passages) / RATE, None
    for name, load in runners.items():
        run = timed(partial(list, map(load(), [one.samples for one in passages])))
        first = first or run
        ratios = run.wall_s / first.wall_s, run.cpu_s / first.cpu_s
        yield [name, length_s, run.wall_s, run.cpu_s, *ratios, errors(passages, run.value, language)]


def english(options: argparse.Namespace) -> None:
    peers = {"faster-whisper's defaults": faster_whisper, "Parakeet in Transformers": plain_parakeet}
    runners = {"mci-assets": partial(ours, "en")} | ({} if options.ours else peers)
    print_table(COLUMNS, compare(list(readers().values()), runners, "en"))


def other_language(language: str, corpora: Sequence[str], options: argparse.Namespace) -> None:
    passage = Passage.of([u for corpus in corpora for u in set_aside(language, corpus)])
    default = Recognisers.of(Params().audio, Hardware()).model_for(language)
    others = [] if options.ours or options.quick else [model for model in WHISPERS if model != default]
    runners = {f"mci-assets ({default})": partial(ours, language)}
    runners |= {f"with {model}": partial(ours, language, model) for model in others}
    print_table(COLUMNS, compare([passage], runners, language))


def whole_path(options: argparse.Namespace) -> None:
    """From start-up to the report, with every measure and embedding. There are too few people to train."""
    recordings = [pair for first in range(2 if options.quick else 5) for pair in readers(first).items()]
    passages = [passage for _, passage in recordings]
    with TemporaryDirectory() as folder:
        root, listed = Path(folder), []
        (root / "data").mkdir()
        for number, (reader, passage) in enumerate(recordings):
            write_audio(root / "data" / f"{number}.m4a", passage.samples)
            listed.append(
                {"participant": reader, "task": "speech", "file": f"{number}.m4a", "language": "en"}
            )
        people = [
            {"participant": name, "diagnosis": ["control", "MCI"][n % 2]} for n, name in enumerate(readers())
        ]
        write_study(root, people, listed, {"compute": {"workers": thread_count(), "device": "cpu"}})
        command = [sys.executable, "-m", "mci_assets"]
        subprocess.run([*command, "fetch", "--study", root], check=True, capture_output=True)
        before = sum(os.times()[2:4])
        run = timed(
            partial(subprocess.run, [*command, "run", "--study", root], check=True, stdout=sys.stderr)
        )
        cpu_s = sum(os.times()[2:4]) - before
        (features,) = root.glob("results/speech/*/features.csv")
        counted = sum(float(row["word_count"]) for row in rows(features))
    words = f"counts {counted:.0f} words of {sum(len(passage.text.split()) for passage in passages)}"
    table = [["mci run", sum(len(p.samples) for p in passages) / RATE, run.wall_s, cpu_s, 1.0, 1.0, words]]
    peer = {
        "faster-whisper at 8 bits, with word times": partial(faster_whisper, "int8", word_timestamps=True)
    }
    for row in () if options.ours else compare(passages, peer, "en"):
        table.append([*row[:4], row[2] / run.wall_s, row[3] / cpu_s, row[-1]])
    print_table(COLUMNS, table)


def count_fillers(_: argparse.Namespace) -> None:
    transcribe, spoken = ours("en"), [u for u in utterances("en", "mfa") if u.file.suffix == ".wav"]
    counts = (
        [u.file.stem, u.file.stem in DEVELOPMENT, *fillers(u.text, transcribe(u.sound()))] for u in spoken
    )
    print_table(["Recording", "Tuned on", "Fillers", "Kept in place", "Invented"], counts)


def silence(_: argparse.Namespace) -> None:
    white, transcribe = np.random.default_rng(1).normal(0, 0.05, 60 * RATE), ours("en")
    sounds = {
        "Silence": white * 0,
        "Hiss": white,
        "Rumble": np.convolve(white, np.ones(80) / 10, "same"),
        "Hum and knocks": 0.05 * np.sin(np.arange(len(white)) / 25)
        + 4 * white * (np.arange(len(white)) % 20000 < 900),
    }
    print_table(
        ["A minute of", "Words"], ([n, len(transcribe(s.astype("f4")).split())] for n, s in sounds.items())
    )


def hour(_: argparse.Namespace) -> None:
    with TemporaryDirectory() as folder:
        reader = next(iter(readers().values()))
        write_audio(file := Path(folder, "hour.m4a"), np.resize(reader.samples, 3600 * RATE))
        measured = measure_apart(Recording(task="speech", file=file, speaker="only"), Params(), warm=False)
    print_table(["CPU, s", "Peak, MB"], [[round(value) for value in measured]])


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    "english": english,
    "path": whole_path,
    "fillers": count_fillers,
    "lists": lambda options: fluency_recognition.main(thai=not options.quick),
    "mandarin": partial(other_language, "zh", ["aishell", "fleurs"]),
    "silence": silence,
    "thai": partial(other_language, "th", ["commonvoice", "fleurs"]),
    "hour": hour,
}
SLOW_PARTS = ("thai", "hour")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--ours", action="store_true", help="leave out the peers")
    parser.add_argument("--quick", action="store_true", help="a smaller study, and neither Thai nor the hour")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {', '.join(sorted(unknown))}")
    for name in options.parts or [part for part in PARTS if not (options.quick and part in SLOW_PARTS)]:
        print(f"\n### {name}\n", flush=True)
        PARTS[name](options)


if __name__ == "__main__":
    main()
