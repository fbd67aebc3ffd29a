"""Whisper on the openai-whisper package, as in the paper."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file

from mci_assets.audio.decode import Samples
from mci_assets.audio.recognition.engine import Encoded, Piece, Reading
from mci_assets.audio.whisper.files import alignment_heads, model_files
from mci_assets.core.errors import InputError

try:
    import whisper
except ImportError as error:
    raise InputError(
        "openai-whisper is not installed. Install this package with its `paper` extra."
    ) from error

# From Transformers' names for the weights to OpenAI's, applied in order.
RENAMES = {
    r"^model\.": "",
    r"\.layers\.": ".blocks.",
    r"\.self_attn": ".attn",
    r"\.encoder_attn": ".cross_attn",
    r"\.final_layer_norm": ".mlp_ln",
    r"_layer_norm": "_ln",
    r"\.q_proj": ".query",
    r"\.k_proj": ".key",
    r"\.v_proj": ".value",
    r"\.out_proj": ".out",
    r"\.fc1": ".mlp.0",
    r"\.fc2": ".mlp.2",
    r"embed_positions\.weight": "positional_embedding",
    r"embed_tokens": "token_embedding",
    r"^encoder\.layer_norm": "encoder.ln_post",
    r"^decoder\.layer_norm": "decoder.ln",
}


def load_original(model: str, device: str) -> Any:
    """Load weights in Transformers format into openai-whisper, so both engines take the same models."""
    folder, files = model_files(model)
    config = json.loads((folder / "config.json").read_bytes())
    sizes = whisper.model.ModelDimensions(
        n_mels=config["num_mel_bins"],
        n_vocab=config["vocab_size"],
        n_audio_ctx=config["max_source_positions"],
        n_audio_state=config["d_model"],
        n_audio_head=config["encoder_attention_heads"],
        n_audio_layer=config["encoder_layers"],
        n_text_ctx=config["max_target_positions"],
        n_text_state=config["d_model"],
        n_text_head=config["decoder_attention_heads"],
        n_text_layer=config["decoder_layers"],
    )
    network = whisper.model.Whisper(sizes)
    weights = {name: weight for file in files for name, weight in _read_weights(file).items()}
    network.load_state_dict({_renamed(name): w for name, w in weights.items() if name != "proj_out.weight"})
    aligning = torch.zeros(sizes.n_text_layer, sizes.n_text_head, dtype=torch.bool)
    aligning[tuple(torch.tensor(alignment_heads(folder)).T)] = True
    network.alignment_heads = aligning.to_sparse()
    return network.to(device).eval()


class OriginalEngine:
    def __init__(self, model: str, device: str) -> None:
        # A Mac's GPU has neither the sparse nor the 64-bit tensors that time the words.
        self._model = load_original(model, "cpu" if device == "mps" else device)
        known = list(whisper.tokenizer.LANGUAGES)[: self._model.num_languages]
        self.languages: Sequence[str] = known if self._model.is_multilingual else ["en"]

    @torch.no_grad()
    def encode(self, samples: Samples) -> Encoded:
        mel = whisper.log_mel_spectrogram(whisper.pad_or_trim(samples), self._model.dims.n_mels)
        return Encoded(samples, self._model.embed_audio(mel[None].to(self._model.device))[0].cpu().numpy())

    def language_probabilities(self, states: Samples) -> dict[str, float]:
        if not self._model.is_multilingual:
            return {"en": 1.0}
        # It knows states from sound by their number, and attention is the same over states repeated.
        filled = np.resize(states, (self._model.dims.n_audio_ctx, states.shape[1]))
        return dict(self._model.detect_language(torch.from_numpy(filled).to(self._model.device))[1])

    def read(
        self, windows: Sequence[Encoded], language: str, prompt: str, is_list: bool = False
    ) -> list[Reading]:
        return [self._read(window.samples, language, prompt) for window in windows]

    def _read(self, samples: Samples, language: str, prompt: str) -> Reading:
        with torch.random.fork_rng():
            torch.manual_seed(0)  # A doubtful passage is sampled again, which must give the same words.
            result = self._model.transcribe(
                samples,
                language=language,
                initial_prompt=prompt or None,
                word_timestamps=True,
                fp16=self._model.device.type == "cuda",
            )
        words = (word for segment in result["segments"] for word in segment["words"])
        return Reading([Piece(word["word"], float(word["start"]), float(word["end"])) for word in words])


def _read_weights(file: Path) -> dict[str, torch.Tensor]:
    return load_file(file) if file.suffix == ".safetensors" else torch.load(file, "cpu", weights_only=True)


def _renamed(name: str) -> str:
    for theirs, ours in RENAMES.items():
        name = re.sub(theirs, ours, name)
    return name
