"""Token states from a frozen BERT."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from mci_assets.core.errors import Unusable
from mci_assets.core.hardware import Hardware
from mci_assets.core.hub import fetch_model
from mci_assets.core.loaded import kept_loaded

States = NDArray[np.float32]
"""One row per token."""

MODEL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
WINDOW_TOKENS = 510


def embed_tokens(text: str, model: str, hardware: Hardware) -> States:
    """Give the last layer's state for every token. A long text goes through in equal windows."""
    import torch

    tokenizer, bert = _load(model, hardware.torch_device())
    tokens = np.array(tokenizer.backend_tokenizer.encode(text, add_special_tokens=False).ids)
    if not len(tokens):
        raise Unusable("the text holds nothing that BERT can read")
    states = []
    with torch.inference_mode():
        for window in np.array_split(tokens, -(-len(tokens) // WINDOW_TOKENS)):
            framed = torch.tensor([[tokenizer.cls_token_id, *window, tokenizer.sep_token_id]])
            states.append(bert(framed.to(bert.device)).last_hidden_state[0, 1:-1].cpu().numpy())
    return np.concatenate(states)


def write_states(states: States, file: Path) -> None:
    save_file({"states": states.astype(np.float16)}, file)


def read_states(file: Path) -> States:
    return load_file(file)["states"].astype(np.float32)


@kept_loaded(most=3)  # A study's languages come in any order.
def _load(model: str, device: str) -> tuple[Any, Any]:
    import torch
    from huggingface_hub.utils.tqdm import enable_progress_bars
    from transformers import AutoModel, AutoTokenizer, logging

    folder = fetch_model(model, MODEL_FILES)
    # Loading would otherwise list the pretraining heads that it leaves behind.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    enable_progress_bars()  # That also hid the hub's, which later downloads need.
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.backend_tokenizer.no_truncation()
    tokenizer.backend_tokenizer.no_padding()
    return tokenizer, AutoModel.from_pretrained(folder, dtype=torch.float32).to(device).eval()
