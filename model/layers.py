"""The layers that the networks share. Only training and export import this."""

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, linear, pixel_shuffle, pixel_unshuffle, relu


def channels(usual: int, width: float) -> int:
    """Return a multiple of a layer's usual channels, in whole groups of eight."""
    return 8 * max(round(usual * width / 8), 1)


def block(
    inputs: int, outputs: int, size: int, stride: int | tuple[int, int], padding: int | tuple[int, int]
) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, size, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    ]


def dense(layer: nn.Linear, norm: nn.BatchNorm1d, features: Tensor) -> Tensor:
    """Run a linear layer that has no bias, its batch norm, and a ReLU."""
    if norm.training:
        return relu(norm(layer(features)))
    # The same sums, in a form of which ONNX Runtime makes one layer.
    gain = norm.weight / (norm.get_buffer("running_var") + norm.eps).sqrt()
    return relu(linear(features, layer.weight * gain[:, None], norm.bias - gain * norm.get_buffer("running_mean")))


class Dense(nn.Sequential):
    """`dense`, with its two layers."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs))

    def forward(self, features: Tensor) -> Tensor:
        layer, norm = self
        assert isinstance(layer, nn.Linear)
        assert isinstance(norm, nn.BatchNorm1d)
        return dense(layer, norm, features)


def on_quads(layers: nn.Sequential, planes: Tensor) -> Tensor:
    """Run layers that start with a 3×3 convolution on planes whose squares of four pixels have become channels."""
    if layers.training:
        features: Tensor = layers(pixel_unshuffle(planes, 2).contiguous(memory_format=torch.channels_last))
    else:  # the same sums: ONNX Runtime takes longer to reorder the pixels than to convolve them
        features = layers[1:](conv2d(planes, pixel_shuffle(layers.get_parameter("0.weight"), 2), stride=2, padding=2))
    return features
