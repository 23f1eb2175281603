"""Give digits new shapes: the CNN's crops by torchvision's warps, and any picture of digits by bending."""

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample, interpolate
from torchvision.transforms import InterpolationMode, v2

GROUPS = 4  # torchvision draws one transform a call, and a call for each crop would cost more than the CNN
WARPED_SHARE = 0.6
KNOTS = 7  # down a picture: the places that a bend shifts independently


def vary_crops(crops: Tensor, labels: Tensor, amount: float) -> tuple[Tensor, Tensor]:
    """Return a batch turned, shifted and stretched a little. It must be in random order."""
    if not amount:
        return crops.float(), labels
    shift, stretch = (0.04 * amount, 0.03 * amount), (1 - 0.06 * amount, 1 + 0.06 * amount)
    warp = v2.RandomApply(
        [v2.RandomAffine(3 * amount, shift, stretch, 3 * amount, InterpolationMode.BILINEAR)], WARPED_SHARE
    )
    return torch.cat([warp(group.float()) for group in crops.chunk(GROUPS)]), labels


def bent(pictures: Tensor, spread_px: float) -> Tensor:
    """Return pictures (N, H, W), each with smooth random shifts of its own."""
    count, rows, columns = pictures.shape
    knots = torch.randn(count, 2, KNOTS, KNOTS * columns // rows, device=pictures.device) * (2 * spread_px / rows)
    places = affine_grid(torch.eye(2, 3, device=pictures.device)[None], [1, 1, rows, columns], align_corners=True)
    places = places + interpolate(knots, (rows, columns), mode="bilinear").permute(0, 2, 3, 1)
    return grid_sample(pictures[:, None], places, padding_mode="border", align_corners=True)[:, 0]
