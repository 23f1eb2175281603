"""Write the print network as three small ONNX graphs, to be carried in a model's metadata."""

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxscript.optimizer import remove_unused_nodes

from numbra.errors import ModelError
from numbra.export.onnx_file import to_onnx
from numbra.frontend.arrays import Array
from numbra.model.print_judge import INPUT_SHAPES, PrintJudge
from numbra.model.print_network import PrintNetwork

LEAST_PACKED = 2000  # weights in a tensor; smaller ones stay in floats
MAX_DIFFERENCE = 5e-3  # of an output from torch's


def pack_print_network(network: PrintNetwork) -> dict[str, bytes]:
    """Return each part's graph. Its weights are stored in eight bits, but it computes in floats."""
    graphs, rng = {}, np.random.default_rng(0)
    examples = {name: rng.integers(0, 256, (3, *shape), np.uint8) for name, shape in INPUT_SHAPES.items()}
    for name, part in network.eval().parts.items():
        scales = {}
        with torch.no_grad():
            for key, weights in part.named_parameters():
                if weights.numel() >= LEAST_PACKED:
                    scale = weights.abs().amax(tuple(range(1, weights.ndim)), keepdim=True).clamp(min=1e-12) / 127
                    weights.copy_((weights / scale).round() * scale)
                    scales[key] = scale.numpy()
        model = to_onnx(part, torch.from_numpy(examples[name]), name, "outputs", fold=False)
        for node in model.graph.node:  # none has a bias; the zeros that stand for it would keep layers from fusing
            del node.input[2 if node.op_type == "Conv" else len(node.input) :]
        remove_unused_nodes(model)
        _store_in_bytes(model.graph, scales)
        graphs[name] = model.SerializeToString()
    judge = PrintJudge(graphs)
    for name, example in examples.items():
        difference = np.abs(network.run(name, example) - judge.run(name, example)).max()
        if not difference <= MAX_DIFFERENCE:
            raise ModelError(f"ONNX Runtime disagrees with torch on the print network by {difference:.3g}")
    return graphs


def _store_in_bytes(graph: onnx.GraphProto, scales: dict[str, Array]) -> None:
    """Replace weights by whole numbers and their scales. ONNX Runtime multiplies them out once, when it loads."""
    for tensor in [tensor for tensor in graph.initializer if tensor.name in scales]:
        name, scale = tensor.name, scales[tensor.name]
        steps = np.rint(numpy_helper.to_array(tensor) / scale).astype(np.int8)
        graph.initializer.remove(tensor)
        graph.initializer.extend(
            [numpy_helper.from_array(steps, f"{name}.steps"), numpy_helper.from_array(scale, f"{name}.scale")]
        )
        graph.node.insert(0, helper.make_node("Mul", [f"{name}.floats", f"{name}.scale"], [name]))
        graph.node.insert(0, helper.make_node("Cast", [f"{name}.steps"], [f"{name}.floats"], to=onnx.TensorProto.FLOAT))
    del graph.value_info[:]
