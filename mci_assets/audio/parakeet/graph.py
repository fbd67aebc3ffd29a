"""Writing an ONNX graph whose weights go to disk one at a time, so that no whole model is ever in memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]

# ONNX Runtime maps stored weights by the page, and wants small ones, such as shapes, inside the graph.
PAGE = 65536
LARGEST_INLINE = 1024
OPERATORS = {"": 18, "com.microsoft": 1}
RUNTIME_OPERATORS = ("DynamicQuantizeMatMul", "QuickGelu")
IR_VERSION = 9


class Graph:
    """Values are known by name. An array given in place of a name becomes a constant."""

    def __init__(self, file: Path) -> None:
        self._file, self._weights = file, file.with_suffix(".weights")
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def __call__(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        return self._add(operator, inputs, 1, attributes)[0]

    def split(self, value: str, parts: int) -> list[str]:
        return self._add("Split", [value], parts, {"axis": -1, "num_outputs": parts})

    def linear(self, rows: str, weight: Array, bias: Array | None = None) -> str:
        """Multiply at 8 bits, with a scale for each output and for each row.

        The runtime rounds all rows on one scale, on which a few large ones would blur the rest.
        """
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / 127
        rounded = np.rint(weight / scales[:, None]).astype(np.int8).T
        highest, lowest = (self(reduce, rows, whole(-1)) for reduce in ("ReduceMax", "ReduceMin"))
        peaks = self("Max", highest, self("Neg", lowest), real(1e-6))
        product = self("Mul", self("DynamicQuantizeMatMul", self("Div", rows, peaks), rounded, scales), peaks)
        return product if bias is None else self("Add", product, bias)

    def save(self, inputs: Mapping[str, type], outputs: Sequence[str]) -> None:
        def declared(name: str, kind: type = np.float32) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), None)

        taken, given = [declared(*pair) for pair in inputs.items()], [declared(name) for name in outputs]
        graph = helper.make_graph(self._nodes, self._file.stem, taken, given, self._constants)
        operators = [helper.make_opsetid(*pair) for pair in OPERATORS.items()]
        onnx.save(helper.make_model(graph, opset_imports=operators, ir_version=IR_VERSION), self._file)

    def _add(
        self, operator: str, inputs: Sequence[str | Array], count: int, attributes: dict[str, Any]
    ) -> list[str]:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{operator}_{len(self._nodes)}_{part}" for part in range(count)]
        domain = "com.microsoft" if operator in RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def _constant(self, values: Array) -> str:
        tensor = numpy_helper.from_array(values, f"constant_{len(self._constants)}")
        if values.nbytes > LARGEST_INLINE:
            with self._weights.open("ab") as weights:
                weights.write(bytes(-weights.tell() % PAGE))
                place = {"location": self._weights.name, "offset": weights.tell(), "length": values.nbytes}
                weights.write(tensor.raw_data)
            tensor = onnx.TensorProto(
                name=tensor.name,
                data_type=tensor.data_type,
                dims=tensor.dims,
                data_location=onnx.TensorProto.EXTERNAL,
                external_data=[{"key": key, "value": str(value)} for key, value in place.items()],
            )
        self._constants.append(tensor)
        return str(tensor.name)


def whole(*values: int) -> Array:
    return np.array(values, np.int64)


def real(value: float) -> Array:
    return np.array(value, np.float32)
