"""BERT (Devlin et al., 2019) in NumPy, since importing Transformers takes longer than most studies' words."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from scipy.special import softmax
from tokenizers import Tokenizer

States = NDArray[np.float32]

TOKEN_TABLE = "embeddings.word_embeddings.weight"
# Half the log-odds of the normal distribution, fitted up to 6 as a polynomial in x^13, x^11 and so on to x.
HALF_LOGIT = (
    1.8093656e-9,
    -1.3364697e-7,
    3.9731148e-6,
    -5.5277953e-5,
    -3.2954725e-5,
    0.036333911,
    0.79788449,
)


def gelu(values: States) -> States:
    """Give x times its normal probability, to single precision. SciPy's `ndtr` takes ten times as long."""
    clipped = values.clip(-6, 6)
    squares, result = clipped * clipped, np.full_like(values, HALF_LOGIT[0])
    for coefficient in HALF_LOGIT[1:]:
        result *= squares
        result += coefficient
    result *= clipped
    np.tanh(result, out=result)
    result += 1
    result *= values
    result /= 2
    return result


def is_plain_bert(folder: Path) -> bool:
    config = json.loads((folder / "config.json").read_bytes())
    kind = [config.get(name) for name in ("model_type", "hidden_act")]
    is_usual = config.get("position_embedding_type", "absolute") == "absolute" and not config.get(
        "is_decoder"
    )
    if not (kind == ["bert", "gelu"] and is_usual):
        return False
    with safe_open(folder / "model.safetensors", "numpy") as file:
        table = _stored_names(file.keys()).get(TOKEN_TABLE)
        return bool(table) and file.get_slice(table).get_dtype() in ("F16", "F32")


def read_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    return tokenizer


def _stored_names(names: Sequence[str]) -> dict[str, str]:
    """Give each weight's name in the file by its usual one. Google's files have older names."""
    return {n.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): n for n in names}


class Bert:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        file = safe_open(folder / "model.safetensors", "numpy")
        names = _stored_names(file.keys())
        self._token_table = file.get_slice(names.pop(TOKEN_TABLE))  # Large; only the rows in use are read.
        self._weights = {name: np.asarray(file.get_tensor(stored), "f4") for name, stored in names.items()}

    def encode(self, texts: Sequence[Sequence[int]]) -> list[States]:
        """Give each text's last states. All their tokens run as the rows of one matrix, with no padding."""
        ends = np.cumsum([len(tokens) for tokens in texts])
        rows_by_length = defaultdict(list)
        for tokens, end in zip(texts, ends, strict=True):
            rows_by_length[len(tokens)].append(range(end - len(tokens), end))
        groups = [np.array(rows) for rows in rows_by_length.values()]

        places = [place for tokens in texts for place in range(len(tokens))]
        states = np.concatenate([self._token_table[t : t + 1] for tokens in texts for t in tokens]).astype(
            "f4"
        )
        states += self._weights["embeddings.position_embeddings.weight"][places]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalise(states, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attend(states, groups, f"{layer}.attention.self")
            states = self._add(states, attended, f"{layer}.attention.output")
            widened = self._dense(states, f"{layer}.intermediate.dense")
            states = self._add(states, gelu(widened), f"{layer}.output")
        return np.split(states, ends[:-1])

    def _attend(self, states: States, groups: list[NDArray[np.int64]], name: str) -> States:
        projections = [self._dense(states, f"{name}.{part}") for part in ("query", "key", "value")]
        attended = np.empty_like(states)
        for rows in groups:
            by_head = (*rows.shape, self._config["num_attention_heads"], -1)
            query, key, value = (part[rows].reshape(by_head).swapaxes(1, 2) for part in projections)
            attention = softmax(query @ key.swapaxes(2, 3) / key.shape[-1] ** 0.5, axis=-1)
            attended[rows] = (attention @ value).swapaxes(1, 2).reshape(*rows.shape, -1)
        return attended

    def _add(self, states: States, update: States, name: str) -> States:
        return self._normalise(states + self._dense(update, f"{name}.dense"), name)

    def _dense(self, states: States, name: str) -> States:
        result: States = states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return result

    def _normalise(self, states: States, name: str) -> States:
        spread = np.sqrt(states.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        standard = (states - states.mean(axis=1, keepdims=True)) / spread
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        result: States = standard * gain + bias
        return result
