"""The two networks that read Sudokus, each with its variation and its loss."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, smooth_l1_loss

from numbra.datasets.sudoku.sheets import UNLABELLED
from numbra.evaluation import hits
from numbra.frontend.sudoku.content import CONTENT, DIGIT, FEATURES, FORM, Content, Role
from numbra.frontend.sudoku.patches import PAPER_LEVEL
from numbra.train.crop_variation import bent
from numbra.train.description import Diet, Network, Schedule
from numbra.train.sources import Source

BEND_PX = 0.7  # the spread of the shifts that make new handwriting of a patch
UNSTEADY = {"size": 0.03, "x": 0.015, "y": 0.015, "weight": 0.06, "depth": 0.08, "hue": 0.05, "tint": 0.03}  # at most
DISGUISED, DISGUISE = 0.4, ("size", "x", "y", "depth", "hue", "tint", "ink", "ink_blue", "ink_red")


def _disguise(tables: Tensor, roles: Tensor, amount: float) -> None:
    """On some pages, give a little handwriting the ink, size and place of the givens, so that its shape must tell."""
    pages, digits = torch.rand(len(roles), 3, device=roles.device), tables[:, :, FEATURES.index("digit")]
    givens, plain = (roles == Role.GIVEN).float(), tables[:, :, Content.WRITTEN] > 0.6
    chosen = (
        (roles == Role.WRITTEN) & plain & (pages[:, :1] < DISGUISED * amount) & (digits <= 1 + 8 * pages[:, 1:2] ** 2)
    )
    for column in map(FEATURES.index, DISGUISE):
        usual = (tables[:, :, column] * givens).sum(1, keepdim=True) / (givens.sum(1, keepdim=True) + 1e-3)
        tables[:, :, column] = torch.where(chosen, usual, tables[:, :, column])
    tables[:, :, FEATURES.index("flat")][chosen.any(1) & (pages[:, 2] < 0.4)] = 1
    twins = chosen[:, :, None] & chosen[:, None] & (digits[:, :, None] == digits[:, None]) & (pages[:, 2:, None] < 0.6)
    tables[:, :, len(FEATURES) :][twins] = 0.995


def vary_tables(tables: Tensor, roles: Tensor, amount: float) -> tuple[Tensor, Tensor]:
    """Return a batch with its measurements less steady."""
    tables, count, device = tables.float(), len(tables), tables.device
    _disguise(tables, roles, amount)
    unsteadiness = amount * (1 - 0.8 * tables[:, :1, FEATURES.index("flat")])
    for name, most in UNSTEADY.items():
        spread = most * unsteadiness * torch.rand(count, 1, device=device) ** 2
        tables[:, :, FEATURES.index(name)] += spread * torch.randn(count, 81, device=device)
    return tables, roles


def vary_patches(patches: Tensor, labels: Tensor, amount: float) -> tuple[Tensor, Tensor]:
    """Return a batch with its handwriting bent and its contrast changed."""
    patches, count, device = patches.float(), len(patches), patches.device
    written = (labels[:, 0] == Content.WRITTEN) & (torch.rand(count, device=device) < min(amount, 0.5))
    labels[written, 0] = UNLABELLED  # or the network would tell handwriting by its bent grid lines
    patches[written] = bent(patches[written], amount * BEND_PX)
    gain = torch.exp(0.15 * amount * torch.randn(count, 1, 1, device=device))
    return (PAPER_LEVEL + gain * (patches - PAPER_LEVEL)).clamp(0, 255), labels


def cells_loss(outputs: Tensor, labels: Tensor) -> Tensor:
    forms = labels[:, 2:]
    loss = cross_entropy(outputs[:, CONTENT], labels[:, 0].long(), ignore_index=UNLABELLED, reduction="sum")
    loss = loss + cross_entropy(outputs[:, DIGIT], labels[:, 1].long(), ignore_index=UNLABELLED, reduction="sum")
    misses = smooth_l1_loss(outputs[:, FORM], forms.nan_to_num(), reduction="none", beta=0.02) * forms.isfinite()
    total: Tensor = loss + (misses * misses.new_tensor([2, 3, 3, 0.7])).sum()
    return total / len(labels)


def page_loss(outputs: Tensor, roles: Tensor) -> Tensor:
    return cross_entropy(outputs.mT, roles, ignore_index=UNLABELLED)


SUDOKU_NETWORKS = {
    "cells": Network(
        diets=(Diet(Source.GRIDS, 1, 280),),
        vary=vary_patches,
        loss=cells_loss,
        hits=hits.cells_hits,
        from_scratch=Schedule(24_000, 5e-3),
        fine_tuning=Schedule(2000, 1e-3),
    ),
    "page": Network(
        diets=(Diet(Source.JUDGED_GRIDS, 1, 21),),
        vary=vary_tables,
        loss=page_loss,
        hits=hits.class_hits,
        from_scratch=Schedule(14_400, 5e-3),
        fine_tuning=Schedule(1200, 1e-3),
        batch_size=16,
        weight_decay=0.01,
        full_precision=True,
    ),
}
