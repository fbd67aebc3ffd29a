"""Write the speaker encoder that the package ships, from its makers' wheel.

pip download --no-deps Resemblyzer==0.1.4
python scripts/make_speaker_model.py Resemblyzer-0.1.4-py3-none-any.whl
"""

import hashlib
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from mci_assets.audio.voiceprints import WEIGHTS

WHEEL_SHA256 = "8f12eb2f1a9982d32e8db7856de754709b59c93a77bcf0ff536584b619a9dd1f"
LAYERS = 3


def network(state: dict[str, np.ndarray]) -> onnx.ModelProto:
    """From mel power by frame, window and band, give a voiceprint after each frame."""
    nodes, constants = [], [numpy_helper.from_array(np.array([1]), "direction")]

    def node(operator: str, *inputs: str, **attributes: int) -> str:
        nodes.append(helper.make_node(operator, inputs, [output := f"value_{len(nodes)}"], **attributes))
        return output

    def weight(values: np.ndarray) -> str:
        constants.append(numpy_helper.from_array(values, f"weight_{len(constants)}"))
        return node("Cast", constants[-1].name, to=TensorProto.FLOAT)

    def gates(*names: str) -> str:
        """ONNX orders them input, output, forget, candidate."""
        return weight(np.concatenate([np.split(state[n], 4)[g] for n in names for g in (0, 3, 1, 2)])[None])

    states, width = "power", len(state["linear.bias"])
    for n in range(LAYERS):
        weights = gates(f"lstm.weight_ih_l{n}"), gates(f"lstm.weight_hh_l{n}")
        biases = gates(f"lstm.bias_ih_l{n}", f"lstm.bias_hh_l{n}")
        states = node("Squeeze", node("LSTM", states, *weights, biases, hidden_size=width), "direction")
    product = node("MatMul", states, weight(state["linear.weight"].T))
    prints = node("Relu", node("Add", product, weight(state["linear.bias"])))
    taken, given = ([helper.make_tensor_value_info(n, TensorProto.FLOAT, None)] for n in ("power", prints))
    graph = helper.make_graph(nodes, "resemblyzer", taken, given, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)


def main(wheel: Path) -> None:
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != WHEEL_SHA256:
        sys.exit(f"{wheel} is not the wheel of Resemblyzer 0.1.4.")
    with zipfile.ZipFile(wheel) as archive, archive.open("resemblyzer/pretrained.pt") as checkpoint:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)["model_state"]
        licence = archive.read("Resemblyzer-0.1.4.dist-info/LICENSE")
    onnx.save(network({name: weight.half().numpy() for name, weight in state.items()}), WEIGHTS)
    notice = b"The weights are Resemblyzer 0.1.4's (Resemble AI), rounded to 16 bits.\n\n"
    WEIGHTS.with_suffix(".LICENSE").write_bytes(notice + licence)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
