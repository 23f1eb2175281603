"""Turn a torch network into an ONNX graph. Only training and export import this."""

import logging
import warnings

import onnx
import torch
from torch import nn

from numbra.frontend.arrays import Array
from numbra.model.checkpoint import Frozen
from numbra.model.graph_file import OPSET, as_model
from numbra.model.modules import torch_networks
from numbra.model.signatures import SIGNATURES

LARGEST_FOLDED = 2**23  # weights in a tensor: more than in any layer of the widest networks


def freeze(name: str, module: nn.Module, inputs: Array, graph: onnx.GraphProto | None = None) -> Frozen:
    """Return a module on the CPU as a graph, traced unless it is given, with torch's outputs for some inputs."""
    outputs = torch_networks({name: module}).run(name, inputs)
    return Frozen(as_model(graph or trace(name, module)).SerializeToString(), inputs, outputs)


def trace(name: str, module: nn.Module) -> onnx.GraphProto:
    """Return the graph of a module, with the signature of that name. Its weights keep their names."""
    signature = SIGNATURES[name]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # torch's own deprecations
        program = torch.onnx.export(
            module.eval(),
            (torch.from_numpy(signature.blank(3)),),
            input_names=[signature.takes],
            output_names=[signature.gives],
            dynamic_shapes=(dict.fromkeys(range(1 + signature.free_axes), torch.export.Dim.DYNAMIC),),
            opset_version=OPSET,
            dynamo=True,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    graph = _simplified(program.model_proto, set(module.state_dict())).graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with the exporting computer's paths
    return graph


def folded(model: onnx.ModelProto) -> onnx.ModelProto:
    """Return a graph in which all that is constant has been worked out, and batch norms are part of other layers."""
    from onnxscript.optimizer import optimize  # it takes a second to import

    return optimize(model, input_size_limit=LARGEST_FOLDED, output_size_limit=LARGEST_FOLDED)


def _simplified(model: onnx.ModelProto, names: set[str]) -> onnx.ModelProto:
    """Fold all but the weights of these names, which pass for inputs meanwhile."""
    weights = [tensor for tensor in model.graph.initializer if tensor.name in names]
    for tensor in weights:
        model.graph.input.append(onnx.helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims))
        model.graph.initializer.remove(tensor)
    model = folded(model)
    del model.graph.input[1:]
    model.graph.initializer.extend(weights)
    return model
