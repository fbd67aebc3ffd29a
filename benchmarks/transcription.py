"""Speed and error rate beside other Whisper runners: `python -m benchmarks.transcription --help`."""

import argparse
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import jiwer
import numpy as np

from benchmarks.timing import print_table, timed
from mci_assets.audio.activity import silero_voice
from mci_assets.audio.decode import RATE, Samples
from mci_assets.audio.settings import AudioSettings
from mci_assets.audio.whisper.engine import model_folder
from mci_assets.audio.whisper.recognition import load_engine, recognise
from mci_assets.audio.words import one_script
from mci_assets.core.hardware import Hardware, thread_count
from mci_assets.core.hub import converted_models_folder
from samples.interviews import Utterance, in_turn, utterances
from samples.scoring import fillers

Transcriber = Callable[[Samples], str]
CORPORA = {"en": "librispeech", "zh": "aishell"}


@dataclass(frozen=True)
class Passage:
    """Utterances by different speakers in turn, as one recording."""

    language: str
    samples: Samples
    turns: list[str]


def ours(model: str) -> Transcriber:
    settings, engine = AudioSettings(), load_engine("ctranslate2", model, Hardware("cpu"))

    def transcribe(samples: Samples) -> str:
        speech = silero_voice(samples, settings.activity)
        return recognise(engine, samples, speech, candidates=settings.languages).transcript.text

    return transcribe


def faster_whisper(model: str, batched: bool = False) -> Transcriber:
    """Its defaults, on 16-bit weights like those it publishes. The batched pipeline also gets 8-bit ones."""
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    folder = converted_models_folder() / f"benchmark-{model.rpartition('/')[2]}"
    if not folder.exists():
        from ctranslate2.converters import TransformersConverter

        converter = TransformersConverter(str(model_folder(model)), copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="float16")
    peer = WhisperModel(
        str(folder), "cpu", compute_type="int8" if batched else "default", cpu_threads=thread_count()
    )
    runner = BatchedInferencePipeline(peer) if batched else peer
    return lambda samples: "".join(segment.text for segment in runner.transcribe(samples)[0])


def openai_whisper(model: str) -> Transcriber:
    from mci_assets.audio.whisper.original import load_original

    peer = load_original(model, "cpu")
    return lambda samples: peer.transcribe(samples, fp16=False)["text"]


RUNNERS: dict[str, Callable[[str], Transcriber]] = {
    "mci-assets": ours,
    "faster-whisper": faster_whisper,
    "faster-whisper-batched": lambda model: faster_whisper(model, batched=True),
    "openai-whisper": openai_whisper,
}


def passage(language: str, most_s: float) -> Passage:
    spoken = utterances(language, CORPORA[language])
    speakers = [[u for u in spoken if u.speaker == name] for name in sorted({u.speaker for u in spoken})]
    chosen: list[Utterance] = []
    length_s = 0.5
    for utterance in (u for round_ in zip_longest(*speakers) for u in round_ if u):
        if length_s + (added_s := len(utterance.sound()) / RATE + 0.5) <= most_s:
            chosen.append(utterance)
            length_s += added_s
    return Passage(language, in_turn([u.sound() for u in chosen])[0], [u.text for u in chosen])


def short_passages(count: int) -> list[Passage]:
    """Give single sentences, spread over the readers."""
    spoken = utterances("en", CORPORA["en"])
    chosen = (spoken[index] for index in np.linspace(0, len(spoken) - 1, count).astype(int))
    return [Passage("en", utterance.sound(), [utterance.text]) for utterance in chosen]


def units(text: str, language: str) -> list[str]:
    """Give English words after Whisper's own normaliser, or Chinese characters."""
    from whisper.normalizers import EnglishTextNormalizer

    return (
        EnglishTextNormalizer()(text).split()
        if language == "en"
        else re.findall(r"\w", one_script(text, "zh"))
    )


def errors(spoken: Passage, text: str) -> tuple[float, int, int]:
    """Count the errors, the units spoken, and the turns of which over half is missing."""
    turns = [units(turn, spoken.language) for turn in spoken.turns]
    reference = [unit for turn in turns for unit in turn]
    result = jiwer.process_words(" ".join(reference), " ".join(units(text, spoken.language)))
    deleted = np.zeros(len(reference), bool)
    for chunk in result.alignments[0]:
        deleted[chunk.ref_start_idx : chunk.ref_end_idx] = chunk.type == "delete"
    by_turn = np.split(deleted, np.cumsum([len(turn) for turn in turns])[:-1])
    return result.wer * len(reference), len(reference), sum(turn.mean() > 0.5 for turn in by_turn)


def compare(name: str, spoken: Sequence[Passage], runners: Mapping[str, Transcriber]) -> Iterator[list]:
    """The speed-up is that of the first runner."""
    length_s, first_s = sum(len(one.samples) for one in spoken) / RATE, None
    for runner, transcribe in runners.items() if length_s > 1 else ():
        run = timed(partial(list, map(transcribe, [one.samples for one in spoken])))
        wrong, said, skipped = np.sum(list(map(errors, spoken, run.value)), axis=0)
        first_s = first_s or run.wall_s
        yield [name, length_s, runner, run.wall_s, run.wall_s / first_s, 100 * wrong / said, int(skipped)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=AudioSettings().whisper.model)
    parser.add_argument("--runners", nargs="+", choices=RUNNERS, default=list(RUNNERS))
    parser.add_argument("--en", type=float, default=999, help="most seconds of English; by default all")
    parser.add_argument("--zh", type=float, default=999, help="most seconds of Mandarin; by default all")
    parser.add_argument("--short", type=int, default=6, help="how many sentences, each as a recording")
    parser.add_argument("--fillers", action="store_true", help="count fillers in spontaneous speech instead")
    options = parser.parse_args()

    if options.fillers:
        spoken = [u for u in utterances("en", "mfa") if u.file.suffix == ".wav"]
        runners = ((name, RUNNERS[name](options.model)) for name in options.runners)
        counts = (
            (name, np.sum([fillers(u.text, run(u.sound())) for u in spoken], axis=0)) for name, run in runners
        )
        print_table(["Runner", "Fillers", "Kept in place", "Invented"], ((name, *n) for name, n in counts))
        return
    inputs = {
        "English, one long recording": [passage("en", options.en)],
        "Mandarin, one long recording": [passage("zh", options.zh)],
        "English, short recordings": short_passages(options.short),
    }
    columns = ["Input", "Audio, s", "Runner", "Wall, s", "Our speed-up", "Errors, %", "Turns skipped"]
    runners = {name: RUNNERS[name](options.model) for name in options.runners}
    print_table(columns, (row for name, spoken in inputs.items() for row in compare(name, spoken, runners)))


if __name__ == "__main__":
    main()
