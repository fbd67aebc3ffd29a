"""Whisper on CTranslate2: 8-bit weights, greedy decoding, and one encoder pass for every use."""

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from mci_assets.audio.decode import RATE, Samples
from mci_assets.audio.recognition.engine import STATE_S, Encoded, Piece, Reading
from mci_assets.audio.spectra import HOP, HOP_S, mel_power
from mci_assets.audio.whisper.files import MODEL_FILES, alignment_heads, model_files
from mci_assets.core.errors import InputError
from mci_assets.core.hardware import Device, load_cublas_12, thread_count
from mci_assets.core.hub import converted_model
from mci_assets.core.progress import notify

WINDOW_FRAMES = 3000
MOST_TOKENS = 224
# Whisper's own test for a window without speech.
NO_SPEECH_CHANCE = 0.6
LOWEST_LOG_CHANCE = -1.0
RESUMED_S = 2.0
BROKEN_CHARACTER = "\ufffd"
LANGUAGE_MARK = re.compile(r"<\|[a-z]{2,3}\|>")


def converted(model: str) -> Path:
    """Give the model in CTranslate2's format, converting it on first use."""
    source, weights = model_files(model)
    return converted_model(model, [*(source / file for file in MODEL_FILES), *weights], _convert)


def _convert(source: Path, target: Path) -> None:
    # Another process does it, so that this one keeps neither torch nor the full weights.
    command = [sys.executable, "-m", "ctranslate2.converters.transformers", "--quantization", "int8"]
    command += ["--model", str(source), "--output_dir", str(target), "--copy_files", "tokenizer.json"]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if run.returncode:
        raise ValueError(run.stderr.strip().rpartition("\n")[2] or "It may have run out of memory.")
    # The converter copies these from the model unchecked, and the runtime crashes on a wrong or missing one.
    config = json.loads((target / "config.json").read_bytes())
    marks = Tokenizer.from_file(str(target / "tokenizer.json")).get_vocab()
    config["lang_ids"] = sorted(token for mark, token in marks.items() if LANGUAGE_MARK.fullmatch(mark))
    config["alignment_heads"] = alignment_heads(source)
    config |= {name: config.get(name) or [] for name in ("suppress_ids", "suppress_ids_begin")}
    (target / "config.json").write_text(json.dumps(config))


def log_mel(samples: Samples, bands: int) -> Samples:
    """Give Whisper's input for at most 30 s of sound, padded with silence."""
    power = mel_power(np.pad(samples, (0, WINDOW_FRAMES * HOP - len(samples))), bands)
    level = np.log10(np.maximum(power.T, 1e-10))
    return np.ascontiguousarray((np.maximum(level, level.max() - 8) + 4) / 4, np.float32)


class FastEngine:
    def __init__(self, model: str, device: Device) -> None:
        folder = converted(model)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._end_of_text = self._token("endoftext")
        self._first_time = self._token("notimestamps") + 1
        self._model = _load(folder, device)
        first = self._token("startoftranscript") + 1
        marks = [str(self._tokenizer.id_to_token(first + i)) for i in range(self._model.num_languages)]
        self.languages: Sequence[str] = (
            [m.strip("<|>") for m in marks] if self._model.is_multilingual else ["en"]
        )

    def encode(self, samples: Samples) -> Encoded:
        mel = ctranslate2.StorageView.from_array(log_mel(samples, self._model.n_mels)[None])
        states = self._model.encode(mel, to_cpu=True).to(ctranslate2.DataType.float32)
        return Encoded(samples, np.array(states)[0])

    def language_probabilities(self, states: Samples) -> dict[str, float]:
        if not self._model.is_multilingual:
            return {"en": 1.0}
        (probabilities,) = self._model.detect_language(ctranslate2.StorageView.from_array(states[None]))
        return {mark.strip("<|>"): chance for mark, chance in probabilities}

    def read(
        self, windows: Sequence[Encoded], language: str, prompt: str, is_list: bool = False
    ) -> list[Reading]:
        start = [self._token("startoftranscript")]
        if self._model.is_multilingual:
            start += [self._token(language), self._token("transcribe")]
        earlier = self._tokenizer.encode(f" {prompt}", add_special_tokens=False).ids[-MOST_TOKENS // 2 :]
        opening = [self._token("startofprev"), *earlier, *start] if prompt else start
        decoded = zip(windows, self._decode(windows, opening), strict=True)
        return [self._reading(window, tokens, opening, start) for window, tokens in decoded]

    def _decode(
        self, windows: Sequence[Encoded], opening: list[int], resumed: bool = False
    ) -> list[list[int]]:
        # Time tokens stay on: without them Whisper skips whole turns.
        results = self._model.generate(
            _batch(windows),
            [opening] * len(windows),
            beam_size=1,
            return_scores=True,
            return_no_speech_prob=True,
            max_initial_timestamp_index=WINDOW_FRAMES // 2 if resumed else 50,
        )
        return [
            []
            if result.scores[0] < LOWEST_LOG_CHANCE and (resumed or result.no_speech_prob > NO_SPEECH_CHANCE)
            else result.sequences_ids[0]
            for result in results
        ]

    def _reading(self, window: Encoded, tokens: list[int], opening: list[int], start: list[int]) -> Reading:
        finished, length_s = len(tokens) < MOST_TOKENS - 1, len(window.samples) / RATE
        # Whisper often stops at a change of voice. Going on from there needs no second encoder pass.
        while len(tokens) < MOST_TOKENS - 1 and self._reached_s(tokens, length_s) < length_s - RESUMED_S:
            (more,) = self._decode([window], [*opening, tokens[-1]], resumed=True)
            if not more or more[-1] <= tokens[-1] or len(more) >= MOST_TOKENS - 2:
                break
            tokens = tokens + more
        if not (text := [token for token in tokens if token < self._end_of_text]):
            return Reading([])
        if finished:
            length_s = max(0.5, self._reached_s(tokens, length_s))
        (aligned,) = self._model.align(_batch([window]), start, [text], max(16, round(length_s / HOP_S)))
        indices, frames = np.array(aligned.alignments).T
        times = frames[np.searchsorted(indices, np.arange(len(text) + 1)).clip(max=len(frames) - 1)] * STATE_S
        return Reading(self._pieces(text, times.tolist()), finished)

    def _reached_s(self, tokens: list[int], length_s: float) -> float:
        """Give the time up to which Whisper says it has read."""
        timed = tokens and tokens[-1] >= self._first_time
        return min(length_s, (tokens[-1] - self._first_time) * STATE_S) if timed else length_s

    def _pieces(self, tokens: list[int], times: list[float]) -> list[Piece]:
        """Join the tokens that share a character, as those of Chinese and Thai often do."""
        pieces, first = [], 0
        for last in range(1, len(tokens) + 1):
            text = self._tokenizer.decode(tokens[first:last])
            if not text.endswith(BROKEN_CHARACTER):
                pieces.append(Piece(text.replace(BROKEN_CHARACTER, ""), times[first], times[last]))
                first = last
        return pieces

    def _token(self, name: str) -> int:
        return self._tokenizer.encode(f"<|{name}|>", add_special_tokens=False).ids[0]


def _batch(windows: Sequence[Encoded]) -> Any:
    return ctranslate2.StorageView.from_array(np.stack([window.states for window in windows]))


def _load(folder: Path, device: Device) -> Any:
    # CTranslate2 calls its support for a Mac's GPU experimental, so `auto` leaves that alone.
    card = "cuda" if device == "auto" and ctranslate2.get_cuda_device_count() else device
    if card not in ("auto", "cpu"):
        try:
            if card == "cuda":
                load_cublas_12()
            model = ctranslate2.models.Whisper(str(folder), card, compute_type="auto")
            # A card's libraries load at first use.
            model.encode(ctranslate2.StorageView.from_array(np.zeros((1, model.n_mels, WINDOW_FRAMES), "f4")))
        except (RuntimeError, ValueError, OSError) as error:
            if device != "auto":
                raise InputError(
                    f"compute.device is {device}, but Whisper cannot run there: {error}"
                ) from error
            notify(f"Whisper runs on the processor, since it cannot use the GPU: {error}")
        else:
            return model
    return ctranslate2.models.Whisper(str(folder), "cpu", compute_type="int8", intra_threads=thread_count())
