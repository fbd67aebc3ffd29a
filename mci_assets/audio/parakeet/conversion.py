"""Parakeet's FastConformer encoder (Rekesh et al., 2023) and its decoder, as 8-bit ONNX graphs.

The graphs are written directly from the weights. Exporting them from torch takes 9 GB of memory.
"""

import json
from pathlib import Path

import numpy as np
from safetensors import safe_open

from mci_assets.audio.parakeet.graph import Array, Graph, real, whole

# A 30 s window has this many states.
MOST_STATES = 376
NORM_EPSILON = 1e-5


class Weights:
    def __init__(self, folder: Path, prefix: str = "") -> None:
        self._folder, self._prefix = folder, prefix

    def under(self, name: str) -> "Weights":
        return Weights(self._folder, f"{self._prefix}{name}.")

    def __getitem__(self, name: str) -> Array:
        # Kept open, the file would come to lie in memory whole.
        with safe_open(self._folder / "model.safetensors", "numpy") as file:
            return np.asarray(file.get_tensor(self._prefix + name), np.float32)

    def layer(self, name: str) -> tuple[Array, Array]:
        return self[f"{name}.weight"], self[f"{name}.bias"]


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    sizes = config["encoder_config"]
    if sizes["attention_bias"] or sizes["convolution_bias"] or sizes["subsampling_factor"] != 8:
        raise ValueError("Its layers are not those of parakeet-tdt-0.6b.")
    target.mkdir()
    weights, graph = Weights(source), Graph(target / "encoder.onnx")
    states = _subsample(graph, weights.under("encoder.subsampling"), "features")
    if sizes["scale_input"]:
        states = graph("Mul", states, real(sizes["hidden_size"] ** 0.5))
    for layer in range(sizes["num_hidden_layers"]):
        states = _block(graph, weights.under(f"encoder.layers.{layer}"), states)
    graph.save({"features": np.float32}, [_exact(graph, states, *weights.layer("encoder_projector"))])
    _write_decoder(Graph(target / "decoder.onnx"), weights, config["num_decoder_layers"])
    probe = Graph(target / "probe.onnx")
    probe.save({"rows": np.float32}, [probe.linear("rows", np.ones((16, 64), np.float32))])


def _subsample(graph: Graph, weights: Weights, features: str) -> str:
    """Give a state for every eighth row of the spectrogram."""
    halving = {"strides": [2, 2], "pads": [1] * 4}
    image = graph("Unsqueeze", features, whole(0, 1))
    image = graph("Relu", graph("Conv", image, *weights.layer("layers.0"), **halving))
    for layer in (2, 5):
        kernels, bias = weights.layer(f"layers.{layer}")
        image = graph("Conv", image, kernels, bias, group=len(bias), **halving)
        image = graph("Relu", graph("Conv", image, *weights.layer(f"layers.{layer + 1}")))
    rows = graph("Flatten", graph("Transpose", image, perm=[0, 2, 1, 3]), axis=2)
    return _exact(graph, rows, *weights.layer("linear"))


def _block(graph: Graph, weights: Weights, states: str) -> str:
    for norm, name, module in [
        ("norm_feed_forward1", "feed_forward1", _feed_forward),
        ("norm_self_att", "self_attn", _attention),
        ("norm_conv", "conv", _convolution),
        ("norm_feed_forward2", "feed_forward2", _feed_forward),
    ]:
        normalised = graph("LayerNormalization", states, *weights.layer(norm))
        states = graph("Add", states, module(graph, weights.under(name), normalised))
    return graph("LayerNormalization", states, *weights.layer("norm_out"))


def _feed_forward(graph: Graph, weights: Weights, states: str) -> str:
    hidden = _swish(graph, graph.linear(states, weights["linear1.weight"]))
    return graph.linear(hidden, weights["linear2.weight"] / 2)


def _attention(graph: Graph, weights: Weights, states: str) -> str:
    """Attend by content and by distance (Dai et al., 2019). Values are laid out as head, time, size."""
    heads, size = weights["bias_u"].shape
    scale = size**-0.5
    stacked = np.concatenate(
        [weights["q_proj.weight"] * scale, weights["k_proj.weight"], weights["v_proj.weight"]]
    )
    query, key, value = (
        graph("Transpose", graph("Reshape", part, whole(-1, heads, size)), perm=order)
        for part, order in zip(
            graph.split(graph.linear(states, stacked), 3), [[1, 0, 2], [1, 2, 0], [1, 0, 2]], strict=True
        )
    )
    count = graph("Shape", states, end=1)
    # The keys of distances depend on no sound, so they are worked out here, once.
    distances = (weights["relative_k_proj.weight"] @ _distance_codes(heads * size).T).reshape(heads, size, -1)
    middle = whole(MOST_STATES)
    within = graph("Slice", distances, graph("Sub", middle, count), graph("Add", middle, count), whole(2))
    by_content = graph("MatMul", graph("Add", query, weights["bias_u"][:, None] * scale), key)
    by_distance = graph("MatMul", graph("Add", query, weights["bias_v"][:, None] * scale), within)
    # Read with rows one shorter, each row's distances line up with the keys.
    flat = graph("Slice", graph("Flatten", by_distance), count, whole(2**31), whole(1))
    shifted = graph("Reshape", flat, graph("Concat", whole(heads), count, whole(-1), axis=0))
    scores = graph("Add", by_content, graph("Slice", shifted, whole(0), count, whole(2)))
    attended = graph("Transpose", graph("MatMul", graph("Softmax", scores), value), perm=[1, 0, 2])
    return graph.linear(graph("Flatten", attended), weights["o_proj.weight"])


def _distance_codes(width: int) -> Array:
    """Give the sines and cosines of each distance, from the furthest back to the furthest ahead."""
    angles = np.outer(np.arange(MOST_STATES, -MOST_STATES, -1), 10000 ** (-np.arange(0, width, 2) / width))
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, width).astype(np.float32)


def _convolution(graph: Graph, weights: Weights, states: str) -> str:
    values, gates = graph.split(graph.linear(states, weights["pointwise_conv1.weight"][..., 0]), 2)
    gated = graph("Transpose", graph("Mul", values, graph("Sigmoid", gates)))
    # Batch normalisation is folded into the kernels.
    gain = weights["norm.weight"] / np.sqrt(weights["norm.running_var"] + NORM_EPSILON)
    kernels = (weights["depthwise_conv.weight"] * gain[:, None, None])[..., None]
    bias, reach = weights["norm.bias"] - weights["norm.running_mean"] * gain, kernels.shape[2] // 2
    # As an image one pixel wide, it gets the runtime's vectorised kernel.
    image = graph("Unsqueeze", gated, whole(0, 3))
    image = graph("Conv", image, kernels, bias, group=len(bias), pads=[reach, 0, reach, 0])
    mixed = _swish(graph, graph("Transpose", graph("Squeeze", image, whole(0, 3))))
    return graph.linear(mixed, weights["pointwise_conv2.weight"][..., 0])


def _write_decoder(graph: Graph, weights: Weights, layers: int) -> None:
    """Write one step for several windows: from each one's state, last token and LSTM memory, the logits."""
    output, lstm = (
        graph("Gather", weights["decoder.embedding.weight"], "tokens"),
        weights.under("decoder.lstm"),
    )
    before, after = graph.split("memory", 2 * layers), []
    for n in range(layers):
        weight = np.hstack([lstm[f"weight_ih_l{n}"], lstm[f"weight_hh_l{n}"]])
        inputs = graph("Concat", output, before[2 * n], axis=1)
        gates = graph.linear(inputs, weight, lstm[f"bias_ih_l{n}"] + lstm[f"bias_hh_l{n}"])
        input_gate, forget_gate, candidate, output_gate = graph.split(gates, 4)
        cell = graph(
            "Add",
            graph("Mul", graph("Sigmoid", forget_gate), before[2 * n + 1]),
            graph("Mul", graph("Sigmoid", input_gate), graph("Tanh", candidate)),
        )
        output = graph("Mul", graph("Sigmoid", output_gate), graph("Tanh", cell))
        after += [output, cell]
    predicted = _exact(graph, output, *weights.layer("decoder.decoder_projector"))
    joint = graph("Relu", graph("Add", "states", predicted))
    logits = graph.linear(joint, *weights.layer("joint.head"))
    inputs_by_name = {"states": np.float32, "tokens": np.int64, "memory": np.float32}
    graph.save(inputs_by_name, [logits, graph("Concat", *after, axis=1)])


def _exact(graph: Graph, rows: str, weight: Array, bias: Array) -> str:
    return graph("Gemm", rows, weight, bias, transB=1)


def _swish(graph: Graph, values: str) -> str:
    return graph("QuickGelu", values, alpha=1.0)
