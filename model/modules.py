"""The six networks as torch modules, by the names of their jobs. Only training and export import this."""

from collections.abc import Callable, Mapping
from functools import partial

import torch
from torch import Tensor, nn

from numbra.errors import UsageError
from numbra.frontend.arrays import Array
from numbra.model.cell_network import CellNet, PageNet
from numbra.model.network import DigitNet
from numbra.model.networks import Networks
from numbra.model.print_network import FinderNet, JudgeNet, OutlineNet
from numbra.model.signatures import SIGNATURES

MODULES: dict[str, Callable[[float], nn.Module]] = {  # each takes a multiple of its usual channels
    "outline": OutlineNet,
    "finder": FinderNet,
    "digits": DigitNet,
    "judge": JudgeNet,
    "cells": CellNet,
    "page": PageNet,
}


def torch_networks(modules: Mapping[str, nn.Module]) -> Networks:
    """Return modules on the CPU as the networks of their names. This takes them out of training mode."""
    return Networks({name: partial(_run, module.eval()) for name, module in modules.items()})


def _run(module: nn.Module, inputs: Array) -> Array:
    with torch.no_grad():
        outputs: Array = module(torch.from_numpy(inputs.copy())).float().numpy()
    return outputs


class OwnNet(nn.Module):
    """A user's module in the place of one of the networks. It gets its inputs as floats, however they come."""

    def __init__(self, name: str, own: nn.Module) -> None:
        super().__init__()
        self.own = own
        signature = SIGNATURES[name]
        inputs = torch.from_numpy(signature.blank(3))
        with torch.no_grad():
            wanted = tuple(MODULES[name](1).eval()(inputs).shape[1:])
            try:
                shape = tuple(self.eval()(inputs).shape)
            except Exception as error:  # it is the user's code
                takes = f"{signature.takes} of shape {_spelled(signature.shape)}"
                raise UsageError(f"the network does not take {takes}: {error}") from error
        if shape != (3, *wanted):
            gives = f"{signature.gives} of shape {_spelled(wanted)}"
            raise UsageError(f"the network must give {gives}, but for N = 3 gives {shape}")

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.own(inputs.float())
        return outputs


def _spelled(shape: tuple[int, ...]) -> str:
    return f"(N, {', '.join(map(str, shape))})"
