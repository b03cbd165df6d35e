"""ONNX models, through onnxruntime. They take one matrix of numbers, or one named input for each column."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.common.errors import ModelError, listing
from reportgen.config import Config
from reportgen.models.columns import NUMERIC, ColumnSpec
from reportgen.models.libraries.adapter import Adapter, positions_in, refuse_several_targets
from reportgen.models.libraries.matrices import Matrix

_TYPES = {
    "float": np.float32,
    "double": np.float64,
    "int64": np.int64,
    "int32": np.int32,
    "bool": np.bool_,
    "string": object,
}


@dataclass(frozen=True)
class OnnxGraph:
    session: Any
    classes: list[Any] | None  # those that its last classifier lists


def load(content: bytes) -> OnnxGraph:
    import onnx
    import onnxruntime

    graph = onnx.load_from_string(content).graph
    if any(tensor.data_location == onnx.TensorProto.EXTERNAL for tensor in graph.initializer):
        raise ModelError(
            "The model keeps its weights in other files, which no hash would cover. Save it as one."
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # its sums depend on their number
    options.log_severity_level = 4
    onnxruntime.disable_telemetry_events()
    classes = None
    for node in graph.node:
        for attribute in node.attribute:
            texts = [text.decode() for text in attribute.strings]
            if attribute.name.startswith("classlabels_"):
                classes = texts or list(attribute.ints)
    return OnnxGraph(onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"]), classes)


class OnnxAdapter(Adapter):
    library = "onnxruntime"
    name = "ONNX model"
    has_internals = False
    reads_float32 = single_precision = True

    def __init__(self, graph: OnnxGraph, config: Config) -> None:
        super().__init__(graph, config)
        self._session, inputs = graph.session, graph.session.get_inputs()
        self._types = [_TYPES.get(each.type.removeprefix("tensor(").removesuffix(")")) for each in inputs]
        widths = [
            each.shape[1] if len(each.shape) == 2 else 1 if len(each.shape) == 1 else None for each in inputs
        ]
        self._is_matrix = len(inputs) == 1 and widths != [1]
        if None in self._types or (not self._is_matrix and set(widths) != {1}) or len(inputs[0].shape) > 2:
            raise ModelError(
                f"The model takes {listing(f'{each.name} {each.shape}' for each in inputs)}. Export it with "
                "one matrix or one input for each column, or run it in a function named in `model.callable`."
            )
        if self._is_matrix:
            self.width = widths[0] if isinstance(widths[0], int) else None
        else:
            self.width = len(inputs)
            self.names = None if len(inputs) == 1 and config.model.inputs else [each.name for each in inputs]
            for at, dtype in enumerate(self._types):
                if dtype is object:
                    self.specs[at] = ColumnSpec("categorical", as_text=True, missing_as="")
        self.usual_spec = ColumnSpec("categorical", as_text=True) if self._types == [object] else NUMERIC
        self._read_outputs(graph)

    def _read_outputs(self, graph: OnnxGraph) -> None:
        outputs = self._session.get_outputs()
        scores = [each for each in outputs if "float" in each.type or "double" in each.type]
        labels = [each for each in outputs if each not in scores]
        if len(scores) != 1 or len(labels) > 1:
            refuse_several_targets()
        self._scores, self._label = scores[0].name, labels[0].name if labels else None
        self.may_classify = True
        width = scores[0].shape[-1] if len(scores[0].shape) == 2 else 1
        if labels and (graph.classes or isinstance(width, int)):
            self.classify(graph.classes or range(max(width, 2)))
            self.margin_columns, self.threshold = len(self.classes or ()), 0.5 if graph.classes else None
        elif isinstance(width, int) and width > 1 and not self.config.model.classes:
            raise ModelError(
                f"The model returns {width} numbers for each row. If they are the probabilities of classes, "
                "name those, in order, in `model.classes`."
            )

    def _run(self, output: str | None, matrix: Matrix) -> Any:
        frame, inputs = pd.DataFrame(matrix), self._session.get_inputs()
        parts = [frame] if self._is_matrix else [frame.iloc[:, [at]] for at in range(len(inputs))]
        feed = {}
        for each, part, dtype in zip(inputs, parts, self._types, strict=True):
            values = part.to_numpy()
            if (
                np.dtype(dtype).kind in "ib"
                and not (np.isfinite(values.astype(float)) & (values % 1 == 0)).all()
            ):
                raise ValueError(f"{each.name} takes whole numbers, and no NaN")
            feed[each.name] = values.astype(dtype).reshape(len(frame), *[-1] * (len(each.shape) - 1))
        return self._session.run([output], feed)[0]

    def predict(self, matrix: Matrix) -> Any:
        found = self._run(self._scores, matrix)
        return (
            [[row[label] for label in self.classes or row] for row in found]
            if isinstance(found, list)
            else found
        )

    def decide(self, matrix: Matrix) -> Any:
        if self._label is None or self.classes is None:
            return super().decide(matrix)
        return positions_in(self.classes, self._run(self._label, matrix))
