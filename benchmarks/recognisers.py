"""Our recogniser and its peers, each as a function from sound to text."""

from collections.abc import Callable

import numpy as np

from benchmarks.timing import timed
from mci_assets.audio.activity import silero_voice
from mci_assets.audio.decode import RATE, Samples
from mci_assets.audio.recognition.choice import Recognisers
from mci_assets.audio.recognition.transcribe import recognise
from mci_assets.audio.settings import AudioSettings
from mci_assets.audio.whisper.files import model_files
from mci_assets.core.hardware import Hardware, thread_count
from mci_assets.core.hub import converted_models_folder, fetch_model

Transcriber = Callable[[Samples], str]
PEER_WHISPER = "openai/whisper-small"


def ours(language: str, whisper: str | None = None) -> Transcriber:
    """As for a row without a language: its time includes voice activity, detection and word times."""
    settings = AudioSettings(whisper={"model": whisper})
    models = Recognisers.of(settings, Hardware("cpu"))
    models.load_small(), models.load(language)

    def transcribe(samples: Samples) -> str:
        speech = silero_voice(samples, settings.activity)
        return recognise(models, samples, speech, candidates=settings.languages).transcript.text

    return transcribe


def faster_whisper(compute_type: str = "default", word_timestamps: bool = False) -> Transcriber:
    """Its defaults, on 16-bit weights like those it publishes."""
    from faster_whisper import WhisperModel

    folder = converted_models_folder() / "benchmark-whisper-small"
    if not folder.exists():
        from ctranslate2.converters import TransformersConverter

        converter = TransformersConverter(str(model_files(PEER_WHISPER)[0]), copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="float16")
    peer = WhisperModel(str(folder), "cpu", compute_type=compute_type, cpu_threads=thread_count())
    return lambda samples: "".join(
        s.text for s in peer.transcribe(samples, word_timestamps=word_timestamps)[0]
    )


def plain_parakeet() -> Transcriber:
    """As its model card runs it, in whichever of float32 and bfloat16 is faster on this processor."""
    import torch
    from transformers import AutoProcessor, ParakeetForTDT

    files = ["config.json", "generation_config.json", "processor_config.json", "tokenizer_config.json"]
    folder = fetch_model(
        AudioSettings().recognisers.european, [*files, "tokenizer.json", "model.safetensors"]
    )
    torch.set_num_threads(thread_count())
    processor, network = AutoProcessor.from_pretrained(folder), ParakeetForTDT.from_pretrained(folder)

    def transcribe(samples: Samples) -> str:
        inputs = processor(samples, sampling_rate=RATE).to(dtype=network.dtype)
        tokens = network.generate(**inputs, max_new_tokens=10_000).sequences
        return processor.batch_decode(tokens, skip_special_tokens=True)[0]

    trial = np.random.default_rng(0).normal(0, 0.1, 5 * RATE).astype(np.float32)
    fastest_s = []
    for precision in torch.float32, torch.bfloat16:
        network.to(precision)
        fastest_s.append(min(timed(lambda: transcribe(trial)).cpu_s for _ in range(2)))
    if fastest_s[0] < fastest_s[1]:
        network = ParakeetForTDT.from_pretrained(folder)
    return transcribe
