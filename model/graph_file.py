"""The layout of a model: one ONNX graph, with a branch for each network. Only training and export import this.

Each input defaults to an empty batch, and an `If` skips the network whose batch is empty. So a caller feeds only the
network that it wants, and pays for no other.
"""

import math
from collections.abc import Mapping
from copy import deepcopy

import numpy as np
import onnx
from onnx import GraphProto, ModelProto, TensorProto, helper, numpy_helper

from numbra.frontend.arrays import Array
from numbra.model.description import METADATA_KEY, Description
from numbra.model.signatures import SIGNATURES

OPSET, IR_VERSION = 18, 10  # the oldest ONNX Runtime that numbra allows can load these
LEAST_PACKED = 2000  # weights in a tensor; smaller ones stay in floats


def join(networks: Mapping[str, GraphProto], description: Description) -> ModelProto:
    """Return the model that holds the plain graphs of the networks."""
    whole = GraphProto(name="numbra")
    for name, signature in SIGNATURES.items():
        takes, gives = signature.takes, signature.gives
        branch = _branch(name, networks[name])
        whole.input.append(_input(name))
        whole.output.append(_output(name, networks[name], gives))
        whole.initializer.append(numpy_helper.from_array(signature.blank(0), takes))
        whole.node.append(helper.make_node("Size", [takes], [f"size_of_{takes}"]))
        whole.node.append(helper.make_node("Cast", [f"size_of_{takes}"], [f"any_{takes}"], to=TensorProto.BOOL))
        skip = _skip(name, branch)
        whole.node.append(helper.make_node("If", [f"any_{takes}"], [gives], name, then_branch=branch, else_branch=skip))
    model = as_model(whole)
    helper.set_model_props(model, {METADATA_KEY: description.model_dump_json()})
    return model


def take_apart(model: ModelProto) -> dict[str, GraphProto]:
    """Return the plain graph of each network that `join` put into a model."""
    networks = {}
    for node in (node for node in model.graph.node if node.op_type == "If"):
        networks[node.name] = graph = deepcopy(helper.get_node_attr_value(node, "then_branch"))
        _rename_output(graph, SIGNATURES[node.name].gives)
        graph.input.append(_input(node.name))
    return networks


def as_model(graph: GraphProto) -> ModelProto:
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION, producer_name="numbra")


def _input(name: str) -> onnx.ValueInfoProto:
    """Each free axis has a name of its own, as ONNX Runtime takes axes of one name to be of one length."""
    signature = SIGNATURES[name]
    free = [f"{signature.takes}_{axis}" for axis in ("count", "rows", "columns")[: 1 + signature.free_axes]]
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(signature.dtype))
    return helper.make_tensor_value_info(signature.takes, kind, [*free, *signature.shape[signature.free_axes :]])


def _output(name: str, graph: GraphProto, called: str) -> onnx.ValueInfoProto:
    sizes = enumerate(graph.output[0].type.tensor_type.shape.dim)
    shape = [size.dim_value or f"{SIGNATURES[name].gives}_{axis}" for axis, size in sizes]
    return helper.make_tensor_value_info(called, TensorProto.FLOAT, shape)


def _branch(name: str, network: GraphProto) -> GraphProto:
    """Return a graph that takes its input from the graph around it, and has nothing that only takes up room."""
    branch = GraphProto(name=name, node=network.node, initializer=network.initializer)
    branch.output.append(_output(name, network, network.output[0].name))
    _rename_output(branch, f"{name}_output")
    for node in branch.node:
        node.ClearField("name")
    return branch


def _skip(name: str, branch: GraphProto) -> GraphProto:
    shape = [size.dim_value for size in branch.output[0].type.tensor_type.shape.dim]
    nothing = numpy_helper.from_array(np.zeros(shape, np.float32), f"no_{SIGNATURES[name].gives}")
    output = helper.make_tensor_value_info(nothing.name, TensorProto.FLOAT, shape)
    return helper.make_graph([], f"skip_{name}", [], [output], [nothing])


def _rename_output(graph: GraphProto, name: str) -> None:
    old = graph.output[0].name
    graph.output[0].name = name
    for node in graph.node:
        for values in (node.input, node.output):
            values[:] = [name if value == old else value for value in values]


def in_bytes(network: GraphProto) -> GraphProto:
    """Return a graph that keeps its large weights as whole numbers, with a scale for each output.

    ONNX Runtime multiplies them out once, when it loads, so the network still computes in floats.
    """
    graph = deepcopy(network)
    weights = {node.input[1] for node in graph.node if node.op_type in ("Conv", "Gemm", "MatMul")}
    weights |= {node.input[0] for node in graph.node if node.op_type in ("Transpose", "Mul")}
    for tensor in [each for each in graph.initializer if each.name in weights and math.prod(each.dims) >= LEAST_PACKED]:
        name, values = tensor.name, numpy_helper.to_array(tensor)
        scale = np.maximum(np.abs(values).max(tuple(range(1, values.ndim)), keepdims=True), 1e-12) / 127
        graph.initializer.remove(tensor)
        graph.initializer.append(numpy_helper.from_array(np.rint(values / scale).astype(np.int8), f"{name}.steps"))
        graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
        graph.node.insert(0, helper.make_node("Mul", [f"{name}.floats", f"{name}.scale"], [name]))
        graph.node.insert(0, helper.make_node("Cast", [f"{name}.steps"], [f"{name}.floats"], to=TensorProto.FLOAT))
    return graph


def with_weights(network: GraphProto, weights: Mapping[str, Array]) -> GraphProto:
    """Return a graph in which these floats take the place of the weights of the same names, packed or not."""
    replaced = {f"{name}{part}" for name in weights for part in ("", ".steps", ".scale", ".floats")}
    nodes = [node for node in network.node if node.output[0] not in replaced]
    tensors = [tensor for tensor in network.initializer if tensor.name not in replaced]
    tensors += [numpy_helper.from_array(values, name) for name, values in weights.items() if values.dtype.kind == "f"]
    return helper.make_graph(nodes, network.name, network.input, network.output, tensors)
