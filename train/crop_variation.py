"""Vary the CNN's batches with torchvision."""

import torch
from torch import Tensor
from torchvision.transforms import InterpolationMode, v2

GROUPS = 4  # torchvision draws one transform a call, and a call for each crop would cost more than the CNN
WARPED_SHARE = 0.6


def vary_crops(crops: Tensor, labels: Tensor, amount: float) -> tuple[Tensor, Tensor]:
    """Return a batch turned, shifted and stretched a little. It must be in random order."""
    if not amount:
        return crops.float(), labels
    shift, stretch = (0.04 * amount, 0.03 * amount), (1 - 0.06 * amount, 1 + 0.06 * amount)
    warp = v2.RandomApply(
        [v2.RandomAffine(3 * amount, shift, stretch, 3 * amount, InterpolationMode.BILINEAR)], WARPED_SHARE
    )
    return torch.cat([warp(group.float()) for group in crops.chunk(GROUPS)]), labels
