"""Recover trainable networks from the shipped ONNX files, so that fine-tuning needs no checkpoint."""

import zlib

import onnx
import torch
from torch import nn

from numbra.frontend.arrays import Crops
from numbra.model.cnn import shipped_model
from numbra.model.network import DigitNet
from numbra.model.parts import P
from numbra.model.weights import SHIPPED_WEIGHTS


def _weights(graph: onnx.GraphProto) -> dict[str, torch.Tensor]:
    """Return the weights by name, with those that are stored in bytes multiplied out."""
    stored = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    packed = [name.removesuffix(".steps") for name in stored if name.endswith(".steps")]
    return stored | {name: stored[f"{name}.steps"] * stored[f"{name}.scale"] for name in packed}


def shipped_parts(kind: type[P]) -> P:
    """Return the shipped print network or cell network, whose graphs keep every weight under its own name."""
    network = kind()
    for name, graph in getattr(shipped_model().description, kind.NAME).items():
        stored, state = _weights(onnx.load_from_string(zlib.decompress(graph)).graph), network.parts[name].state_dict()
        for key in state:
            if not key.endswith("num_batches_tracked"):
                state[key] = stored[key]
        network.parts[name].load_state_dict(state)
    return network.eval()


@torch.no_grad()
def shipped_network(crops: Crops) -> DigitNet:
    """Return the shipped network. Export folded its batch norms away; `crops` give them statistics again."""
    graph, network = onnx.load(SHIPPED_WEIGHTS).graph, DigitNet().eval()
    stored = _weights(graph)
    weights = (node.input[1:] for node in graph.node if node.op_type in ("Conv", "Gemm"))
    values = torch.from_numpy(crops).unsqueeze(1).float() / 255
    for layer in (*network.features, *network.head):
        if isinstance(layer, nn.Conv2d | nn.Linear):
            weight, bias = (stored[name] for name in next(weights))
            layer.weight.copy_(weight)
            if layer.bias is not None:
                layer.bias.copy_(bias)
        elif isinstance(layer, nn.BatchNorm2d):  # scale and shift undo the normalising, and add the folded bias
            layer.running_var, layer.running_mean = torch.var_mean(values, dim=(0, 2, 3))
            layer.weight.copy_((layer.running_var + layer.eps).sqrt())
            layer.bias.copy_(layer.running_mean + bias)
        values = layer(values)
    return network
