"""Train the cell network on rendered grids.

The page part learns last, from what the trained cell part makes of them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import lightning
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import (
    binary_cross_entropy_with_logits,
    cross_entropy,
    grid_sample,
    interpolate,
    smooth_l1_loss,
)

from numbra.datasets.fonts.catalogue import Fonts
from numbra.datasets.sudoku.samples import cell_samples
from numbra.datasets.sudoku.sheets import UNLABELLED
from numbra.frontend.arrays import Array
from numbra.frontend.sudoku.content import CONTENT, DIGIT, FEATURES, FORM, Content, Role
from numbra.frontend.sudoku.patches import PAPER_LEVEL, PATCH_PX
from numbra.model.cell_network import CellNetwork, PageNet
from numbra.progress import Progress
from numbra.train.lightning_setup import training_device
from numbra.train.parts import Lesson, for_renderers, teach
from numbra.train.stream import Pool

CHUNK = 40  # grids
GRIDS_A_STEP = 0.45  # for each part; the cell part then sees each patch about seven times
PAGE_STEPS = 0.6  # as a share of the cell part's
BEND_PX = 0.7  # the spread of the shifts that make new handwriting of a patch
UNSTEADY = {"size": 0.03, "x": 0.015, "y": 0.015, "weight": 0.06, "depth": 0.08, "hue": 0.05, "tint": 0.03}  # at most
DISGUISED, DISGUISE = 0.4, ("size", "x", "y", "depth", "hue", "tint", "ink", "ink_blue", "ink_red")
POOL_BYTES = 2**30


@dataclass(frozen=True)
class _Grids:
    fonts: Fonts
    seed: int
    look: Callable[[Array], Array] | None = None

    def __call__(self, index: int) -> dict[str, Array]:
        return cell_samples(self.fonts, CHUNK, np.random.default_rng([self.seed, bool(self.look), index]), self.look)


def cells_loss(part: nn.Module, patches: Tensor, labels: Tensor) -> Tensor:
    outputs, forms = part(patches), labels[:, 2:]
    loss = cross_entropy(outputs[:, CONTENT], labels[:, 0].long(), ignore_index=UNLABELLED, reduction="sum")
    loss = loss + cross_entropy(outputs[:, DIGIT], labels[:, 1].long(), ignore_index=UNLABELLED, reduction="sum")
    misses = smooth_l1_loss(outputs[:, FORM], forms.nan_to_num(), reduction="none", beta=0.02) * forms.isfinite()
    total: Tensor = loss + (misses.float() * misses.new_tensor([2, 3, 3, 0.7])).sum()
    return total / len(labels)


def pages_loss(part: nn.Module, tables: Tensor, roles: Tensor) -> Tensor:
    """Pages of like length go through together, without the rows that none of them uses."""
    assert isinstance(part, PageNet)
    lengths, losses = tables[:, :, FEATURES.index("digit")].count_nonzero(1), []
    for some in lengths.argsort().chunk(3):
        rows = int(lengths[some].max())
        losses.append(_roles_loss(part, tables[some, :rows, : len(FEATURES) + rows], roles[some, :rows]))
    return torch.stack(losses).sum() / (len(tables) * 50)


def _roles_loss(part: PageNet, tables: Tensor, roles: Tensor) -> Tensor:
    rounds, pairs = part.weigh(tables)
    losses = [cross_entropy(each.mT, roles, ignore_index=UNLABELLED, reduction="sum") for each in rounds]
    given, digit = roles == Role.GIVEN, (roles >= Role.GIVEN) & (roles <= Role.TYPED)
    both = (digit[:, :, None] & digit[:, None]).float()
    kinds = binary_cross_entropy_with_logits(
        pairs, (given[:, :, None] == given[:, None]).float(), both, reduction="sum"
    )
    return losses[-1] + 0.3 * (torch.stack(losses[:-1]).sum() + kinds / 50)


def _disguise(tables: Tensor, roles: Tensor) -> None:
    """On some pages, give a little handwriting the ink, size and place of the givens, so that its shape must tell."""
    pages, digits = torch.rand(len(roles), 3, device=roles.device), tables[:, :, FEATURES.index("digit")]
    givens, plain = (roles == Role.GIVEN).float(), tables[:, :, Content.WRITTEN] > 0.6
    chosen = (roles == Role.WRITTEN) & plain & (pages[:, :1] < DISGUISED) & (digits <= 1 + 8 * pages[:, 1:2] ** 2)
    for column in map(FEATURES.index, DISGUISE):
        usual = (tables[:, :, column] * givens).sum(1, keepdim=True) / (givens.sum(1, keepdim=True) + 1e-3)
        tables[:, :, column] = torch.where(chosen, usual, tables[:, :, column])
    tables[:, :, FEATURES.index("flat")][chosen.any(1) & (pages[:, 2] < 0.4)] = 1
    twins = chosen[:, :, None] & chosen[:, None] & (digits[:, :, None] == digits[:, None]) & (pages[:, 2:, None] < 0.6)
    tables[:, :, len(FEATURES) :][twins] = 0.995


def vary(part: str, inputs: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Return a batch with its handwriting bent and its contrast changed, or with its measurements less steady."""
    inputs, count, device = inputs.float(), len(inputs), inputs.device
    if part == "pages":
        _disguise(inputs, labels)
        for name, most in UNSTEADY.items():
            spread = most * torch.rand(count, 1, device=device) ** 2 * (1 - 0.8 * inputs[:, :1, FEATURES.index("flat")])
            inputs[:, :, FEATURES.index(name)] += spread * torch.randn(count, 81, device=device)
        return inputs, labels
    written = (labels[:, 0] == Content.WRITTEN) & (torch.rand(count, device=device) < 0.5)
    labels[written, 0] = UNLABELLED  # or the network would tell handwriting by its bent grid lines
    line = torch.linspace(-1, 1, PATCH_PX, device=device)
    shifts = torch.randn(int(written.sum()), 2, 7, 7, device=device) * (2 * BEND_PX / PATCH_PX)
    places = torch.stack(torch.meshgrid(line, line, indexing="xy"), 2)
    places = places + interpolate(shifts, (PATCH_PX, PATCH_PX), mode="bilinear").permute(0, 2, 3, 1)
    inputs[written] = grid_sample(inputs[written][:, None], places, padding_mode="border", align_corners=True)[:, 0]
    gain = torch.exp(0.15 * torch.randn(count, 1, 1, device=device))
    return (PAPER_LEVEL + gain * (inputs - PAPER_LEVEL)).clamp(0, 255), labels


def fit_cells(fonts: Fonts, steps: int, seed: int, start: CellNetwork | None, progress: Progress) -> CellNetwork:
    """Return a cell network, trained from random weights or from `start`."""
    lightning.seed_everything(seed, verbose=False)
    network, rate = (start, 1e-3) if start else (CellNetwork(), 5e-3)
    pools = {name: Pool(POOL_BYTES, training_device()) for name in network.parts}
    chunks = max(round(steps * GRIDS_A_STEP / CHUNK), 1)

    def draw(name: str, size: int) -> tuple[Tensor, Tensor]:
        return vary(name, *pools[name].draw(size))

    lesson = Lesson("Training the cell part", {"cells": cells_loss}, _Grids(fonts, seed), chunks, steps, 128, rate)
    teach(network, lesson, pools, draw, progress)
    pages, steps = _Grids(fonts, seed, partial(for_renderers(network).run, "cells")), max(round(steps * PAGE_STEPS), 4)
    lesson = Lesson("Training the page part", {"pages": pages_loss}, pages, chunks, steps, 16, rate, delicate=True)
    teach(network, lesson, pools, draw, progress)
    return network
