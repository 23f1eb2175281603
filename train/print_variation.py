"""Vary the print network's batches, on whichever device they are, and their labels to match."""

import math

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, grid_sample, interpolate

MIRRORED_SHARE = 0.2
BEND_PX = 0.5  # the spread of the shifts that make new letterforms of a view


def vary(part: str, inputs: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Return a batch mirrored, turned and recoloured at random. The batch must be in random order, and is used up."""
    inputs, labels = _turned_views(inputs, labels) if part == "views" else _turned_fans(part, inputs, labels)
    gamma = torch.exp(0.25 * _noise(inputs, len(inputs), *[1] * (inputs.ndim - 1)))
    varied = 255 * torch.exp(gamma * torch.log(inputs / 255 + 1e-3))
    return {"rings": _vivid, "views": _rephotographed}.get(part, _unchanged)(varied), labels


def _noise(like: Tensor, *shape: int) -> Tensor:
    return torch.randn(shape, device=like.device)


def _turned_views(views: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    mirrored, turned = (torch.rand(len(views), device=views.device) < share for share in (MIRRORED_SHARE, 0.5))
    views = torch.where((mirrored != turned)[:, None, None], views.flip(2), views)
    views = torch.where(turned[:, None, None], views.flip(1), views)
    return views, labels[torch.arange(len(views), device=views.device), 2 * mirrored + turned]


def _turned_fans(part: str, inputs: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    first = slice(0, int(len(inputs) * (0.5 if part == "rings" else MIRRORED_SHARE)))
    inputs[first] = inputs[first].flip(2).roll(1, 2)
    labels[first, 2] *= -1
    if part == "fans":
        labels[first, 4] *= -1
    else:
        inputs = inputs.roll(int(torch.randint(3, ())), 3)
        inputs = inputs.flip(3) if torch.rand(()) < 0.5 else inputs
    if torch.rand(()) < 0.5:  # the network itself is blind only to turns by an even number of samples
        turn = 2 * math.pi / inputs.shape[2]
        x, y = labels[:, 1].clone(), labels[:, 2].clone()
        labels[:, 1], labels[:, 2] = x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn)
        labels[:, 4] += turn * (part == "fans")
        inputs = inputs.roll(1, 2)
    return inputs, labels


def _unchanged(fans: Tensor) -> Tensor:
    return fans


def _vivid(rings: Tensor) -> Tensor:
    """Turn up the colour and contrast of a quarter of the rings, until they clip."""
    some = rings[::4]
    grey, level = some.mean(3, keepdim=True), some.mean((1, 2, 3), keepdim=True)
    contrast, colour = 1 + torch.rand(2, *level.shape, device=rings.device)
    rings[::4] = (level + contrast * (grey - level + colour * (some - grey))).clamp(0, 255)
    return rings


def _rephotographed(views: Tensor) -> Tensor:
    """Bend half of the views, soften or sharpen a quarter, and light them all unevenly."""
    (count, rows, columns), planes = views.shape, views.unsqueeze(1)
    down, across = (torch.linspace(-1, 1, side, device=views.device) for side in (rows, columns))
    shifts = interpolate(
        _noise(views, len(planes[::2]), 2, 7, 8) * (2 * BEND_PX / rows), (rows, columns), mode="bilinear"
    )
    places = torch.stack(torch.meshgrid(across, down, indexing="xy"), 2) + shifts.permute(0, 2, 3, 1)
    planes[::2] = grid_sample(planes[::2], places, padding_mode="border", align_corners=True)
    some = planes[1::4]
    soft = avg_pool2d(some, 3, 1, 1, count_include_pad=False)
    planes[1::4] = some + (0.6 * _noise(views, len(some), 1, 1, 1)).clamp(-1.2, 1) * (soft - some)
    return views * (1 + 0.12 * (_noise(views, count, 1, 1) * across + _noise(views, count, 1, 1) * down[:, None]))
