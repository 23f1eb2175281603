"""Vary the print networks' batches, on whichever device they are, and their labels to match."""

import math

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from numbra.train.crop_variation import bent

X, Y, DIRECTION = 1, 2, 4  # columns of the labels of rings and fans
MIRRORED_SHARE = 0.2
BEND_PX = 0.5  # the spread of the shifts that make new letterforms of a view


def vary_rings(rings: Tensor, labels: Tensor, amount: float) -> tuple[Tensor, Tensor]:
    """Return a batch mirrored, turned and recoloured. Like the others here, it must be in random order."""
    rings = _mirrored_and_turned(rings, labels, 0.5)[0].roll(int(torch.randint(3, ())), 3)
    if torch.rand(()) < 0.5:
        rings = rings.flip(3)
    return _vivid(_relit(rings, amount), amount), labels


def vary_fans(fans: Tensor, labels: Tensor, amount: float) -> tuple[Tensor, Tensor]:
    labels[: int(len(fans) * MIRRORED_SHARE), DIRECTION] *= -1
    fans, turn = _mirrored_and_turned(fans, labels, MIRRORED_SHARE)
    labels[:, DIRECTION] += turn
    return _relit(fans, amount), labels


def vary_views(views: Tensor, labels: Tensor, amount: float) -> tuple[Tensor, Tensor]:
    views, labels = _turned_views(views, labels)
    return _rephotographed(_relit(views, amount), amount), labels


def _relit(inputs: Tensor, amount: float) -> Tensor:
    gamma = torch.exp(0.25 * amount * _noise(inputs, len(inputs), *[1] * (inputs.ndim - 1)))
    return 255 * torch.exp(gamma * torch.log(inputs / 255 + 1e-3))


def _noise(like: Tensor, *shape: int) -> Tensor:
    return torch.randn(shape, device=like.device)


def _turned_views(views: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    mirrored, turned = (torch.rand(len(views), device=views.device) < share for share in (MIRRORED_SHARE, 0.5))
    views = torch.where((mirrored != turned)[:, None, None], views.flip(2), views)
    views = torch.where(turned[:, None, None], views.flip(1), views)
    return views, labels[torch.arange(len(views), device=views.device), 2 * mirrored + turned]


def _mirrored_and_turned(patches: Tensor, labels: Tensor, share: float) -> tuple[Tensor, float]:
    """Mirror a share of some polar patches, and move their labels' x and y to match. Return them with their turn."""
    first = slice(0, int(len(patches) * share))
    patches[first] = patches[first].flip(2).roll(1, 2)
    labels[first, Y] *= -1
    if torch.rand(()) < 0.5:
        return patches, 0
    turn = 2 * math.pi / patches.shape[2]  # the network itself is blind only to turns by an even number of samples
    x, y = labels[:, X].clone(), labels[:, Y].clone()
    labels[:, X] = x * math.cos(turn) - y * math.sin(turn)
    labels[:, Y] = x * math.sin(turn) + y * math.cos(turn)
    return patches.roll(1, 2), turn


def _vivid(rings: Tensor, amount: float) -> Tensor:
    """Turn up the colour and contrast of a quarter of the rings, until they clip."""
    some = rings[::4]
    grey, level = some.mean(3, keepdim=True), some.mean((1, 2, 3), keepdim=True)
    contrast, colour = 1 + amount * torch.rand(2, *level.shape, device=rings.device)
    rings[::4] = (level + contrast * (grey - level + colour * (some - grey))).clamp(0, 255)
    return rings


def _rephotographed(views: Tensor, amount: float) -> Tensor:
    """Bend half of the views, soften or sharpen a quarter, and light them all unevenly."""
    count, rows, columns = views.shape
    views[::2] = bent(views[::2], amount * BEND_PX)
    some = views[1::4]
    soft = avg_pool2d(some, 3, 1, 1, count_include_pad=False)
    views[1::4] = some + (0.6 * amount * _noise(views, len(some), 1, 1)).clamp(-1.2, 1) * (soft - some)
    down, across = (torch.linspace(-1, 1, side, device=views.device) for side in (rows, columns))
    slope = _noise(views, count, 1, 1) * across + _noise(views, count, 1, 1) * down[:, None]
    return views * (1 + 0.12 * amount * slope)
