"""Recover a trainable network from the shipped ONNX file, so that fine-tuning needs no checkpoint."""

import onnx
import torch
from torch import nn

from numbra.frontend.arrays import Crops
from numbra.model.network import DigitNet
from numbra.model.weights import SHIPPED_WEIGHTS


@torch.no_grad()
def shipped_network(crops: Crops) -> DigitNet:
    """Return the shipped network. Export folded its batch norms away; `crops` give them statistics again."""
    graph, network = onnx.load(SHIPPED_WEIGHTS).graph, DigitNet().eval()
    stored = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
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
