"""The files of a Whisper model in Transformers format, however its weights were saved."""

import json
from pathlib import Path

from mci_assets.core.errors import InputError
from mci_assets.core.hub import fetch_model, first_present

MODEL_FILES = ("config.json", "generation_config.json", "tokenizer_config.json", "tokenizer.json")
INDEX = ".index.json"
# In the order in which Transformers looks for them.
WEIGHTS = ("model.safetensors", f"model.safetensors{INDEX}", "pytorch_model.bin", f"pytorch_model.bin{INDEX}")


def model_files(model: str) -> tuple[Path, list[Path]]:
    """Give a model's folder and its files of weights, downloading what is missing."""
    weights = [first_present(model, WEIGHTS)]
    folder = fetch_model(model, [*MODEL_FILES, *weights])
    if weights[0].endswith(INDEX):
        try:
            weights = sorted(set(json.loads((folder / weights[0]).read_bytes())["weight_map"].values()))
        except (ValueError, KeyError) as error:
            raise InputError(f"The {weights[0]} of the model {model} is damaged.") from error
        fetch_model(model, weights)
    return folder, [folder / name for name in weights]


def alignment_heads(folder: Path) -> list[list[int]]:
    """Give the layer and head of each attention that times the words.

    A distilled model lists its teacher's, beyond its own layers. OpenAI's default is the upper half.
    """
    config = json.loads((folder / "config.json").read_bytes())
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    listed: list[list[int]] = json.loads((folder / "generation_config.json").read_bytes()).get(
        "alignment_heads"
    )
    if listed and all(layer < layers and head < heads for layer, head in listed):
        return listed
    return [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
