"""Make a network compute in eight bits, through ONNX Runtime's quantiser, and measure what that costs."""

import logging
import tempfile
from pathlib import Path

import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from numbra.evaluation import hits
from numbra.export.graphs import run_graph
from numbra.export.samples import Labelled
from numbra.frontend.arrays import Array
from numbra.model.networks import BATCH
from numbra.model.onnx_graph import folded
from numbra.model.signatures import SIGNATURES
from numbra.progress import Progress

MAX_ACCURACY_DROP = 0.005
RANGE_SAMPLES = 1024  # on which the range of each layer's values is measured

HITS: dict[str, hits.Hits] = {  # of the networks that are faster in integers; the page network is not
    "outline": hits.outline_hits,
    "finder": hits.finder_hits,
    "digits": hits.class_hits,
    "judge": hits.judge_hits,
    "cells": hits.cells_hits,
}


class _Batches(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, takes: str, inputs: Array) -> None:
        self._batches = ({takes: inputs[at : at + BATCH]} for at in range(0, len(inputs), BATCH))

    def get_next(self) -> dict[str, Array] | None:
        return next(self._batches, None)


def quantise(name: str, graph: bytes, samples: Labelled, progress: Progress) -> tuple[bytes | None, str]:
    """Return a network in eight bits, unless that costs too much, and what the card says of it."""
    model = folded(onnx.load_from_string(graph))
    with tempfile.TemporaryDirectory() as scratch:
        integers = Path(scratch) / "integers.onnx"
        logging.disable(logging.WARNING)  # advice to preprocess, which `folded` has done
        try:
            quantize_static(
                model,
                integers,
                _Batches(SIGNATURES[name].takes, samples.inputs[:RANGE_SAMPLES]),
                per_channel=True,
                reduce_range=True,  # without it, x86 and ARM give different outputs
                activation_type=QuantType.QUInt8,
                nodes_to_quantize=_inner_layers(model.graph),
            )
        finally:
            logging.disable(logging.NOTSET)
        small = integers.read_bytes()
    before, after = (HITS[name](run_graph(name, each, samples.inputs), samples.labels) for each in (graph, small))
    if (drop := before.mean() - after.mean()) <= MAX_ACCURACY_DROP:
        return small, f"{drop:.2%}"
    progress.note(f"The {name} network stays in floats, as int8 costs it {drop:.2%} of accuracy.")
    return None, f"{drop:.2%}, over the limit of {MAX_ACCURACY_DROP:.2%}, so it stays in floats"


def _inner_layers(graph: onnx.GraphProto) -> list[str]:
    """The first layer has too few channels to gain by integers. The last gives positions, which need fine steps."""
    layers = [node for node in graph.node if node.op_type in ("Conv", "Gemm", "Relu")]
    last = max((at for at, node in enumerate(layers) if node.op_type == "Relu"), default=0)
    return [node.name for node in layers[2 : last + 1]]
