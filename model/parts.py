"""What the print network and the cell network share. Only training and export import this."""

from typing import ClassVar, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pixel_shuffle, pixel_unshuffle

from numbra.frontend.arrays import Array


def block(
    inputs: int, outputs: int, size: int, stride: int | tuple[int, int], padding: int | tuple[int, int]
) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, size, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    ]


def on_quads(layers: nn.Sequential, planes: Tensor) -> Tensor:
    """Run layers that start with a 3×3 convolution on planes whose squares of four pixels have become channels."""
    if layers.training:
        features: Tensor = layers(pixel_unshuffle(planes, 2).contiguous(memory_format=torch.channels_last))
    else:  # the same sums: ONNX Runtime takes longer to reorder the pixels than to convolve them
        features = layers[1:](conv2d(planes, pixel_shuffle(layers.get_parameter("0.weight"), 2), stride=2, padding=2))
    return features


class Parts(nn.Module):
    """A network of several parts, each named after what it takes. `NAME` names its checkpoint and its command."""

    NAME: ClassVar[str]

    def __init__(self, parts: dict[str, nn.Module] | None = None) -> None:
        super().__init__()
        self.parts = nn.ModuleDict(parts)

    @torch.no_grad()
    def run(self, part: str, inputs: Array) -> Array:
        """Return a part's outputs for a batch, as `PrintJudge` does."""
        return np.asarray(self.parts[part](torch.from_numpy(inputs)).numpy())


P = TypeVar("P", bound=Parts)
