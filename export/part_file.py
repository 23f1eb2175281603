"""Write the parts of a print network or a cell network as small ONNX graphs, to be carried in a model's metadata."""

import zlib

import numpy as np
import torch
from onnxscript.optimizer import remove_unused_nodes

from numbra.errors import ModelError
from numbra.export.onnx_file import LEAST_PACKED, store_in_bytes
from numbra.model.onnx_graph import to_onnx
from numbra.model.parts import Parts
from numbra.model.print_judge import CELL_INPUTS, PRINT_INPUTS, PrintJudge

MAX_DIFFERENCE = 5e-3  # of an output from torch's


def pack_parts(network: Parts) -> dict[str, bytes]:
    """Return each part's graph, compressed. Its weights are stored in eight bits, but it computes in floats."""
    graphs, rng = {}, np.random.default_rng(0)
    examples = {
        name: (rng.random((3, *blank.shape[1:])) * (255 if blank.dtype == np.uint8 else 1)).astype(blank.dtype)
        for name, blank in (PRINT_INPUTS | CELL_INPUTS).items()
        if name in network.parts
    }
    for name, part in network.eval().parts.items():
        with torch.no_grad():  # round them here too, so that any difference below is a fault
            for weights in (each for each in part.parameters() if each.numel() >= LEAST_PACKED):
                scale = weights.abs().amax(tuple(range(1, weights.ndim)), keepdim=True).clamp(min=1e-12) / 127
                weights.copy_((weights / scale).round() * scale)
        model = to_onnx(
            part, torch.from_numpy(examples[name]), name, "outputs", fold=False, free=3 if name == "pages" else 1
        )
        for node in model.graph.node:  # none has a bias; the zeros that stand for it would keep layers from fusing
            del node.input[2 if node.op_type == "Conv" else len(node.input) :]
        remove_unused_nodes(model)
        store_in_bytes(model.graph, LEAST_PACKED)
        graphs[name] = zlib.compress(model.SerializeToString(), 9)
    judge = PrintJudge(graphs)
    for name, example in examples.items():
        difference = np.abs(network.run(name, example) - judge.run(name, example)).max()
        if not difference <= MAX_DIFFERENCE:
            raise ModelError(
                f"ONNX Runtime disagrees with torch on the {network.NAME[:-1]} network by {difference:.3g}"
            )
    return graphs
