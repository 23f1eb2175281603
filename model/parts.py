"""What the print network and the cell network share. Only training and export import this."""

from typing import ClassVar, TypeVar

import numpy as np
import torch
from torch import nn

from numbra.frontend.arrays import Array


def block(
    inputs: int, outputs: int, size: int, stride: int | tuple[int, int], padding: int | tuple[int, int]
) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, size, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    ]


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
