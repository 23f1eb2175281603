"""How each part of the print network is scored against its labels, and how its batches are varied."""

import math

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from numbra.datasets.ball.truth import UNLABELLED
from numbra.frontend.ball.judgement import CLASS_GROUPS, POSE

MIRRORED_SHARE = 0.2
SHARPNESS = 40.0  # of the finder's target around the true direction; it spans about 9° to each side


def _distance(found: Tensor, wanted: Tensor) -> Tensor:
    return smooth_l1_loss(found, wanted, reduction="none", beta=0.02)


def vary(part: str, inputs: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Return a batch mirrored, turned and recoloured at random, with the labels to match."""
    count, inputs, labels = len(inputs), inputs.clone(), labels.clone()
    if part == "views":
        mirrored, turned = torch.rand(count) < MIRRORED_SHARE, torch.rand(count) < 0.5
        inputs[mirrored != turned] = inputs[mirrored != turned].flip(2)
        inputs[turned] = inputs[turned].flip(1)
        labels = labels[torch.arange(count), 2 * mirrored + turned]
    else:
        first = slice(0, int(count * (0.5 if part == "rings" else MIRRORED_SHARE)))
        inputs[first] = inputs[first].flip(2).roll(1, 2)
        labels[first, 2] *= -1
        if part == "fans":
            labels[first, 4] *= -1
        else:
            inputs = inputs[..., torch.randperm(3)]
        if torch.rand(()) < 0.5:  # the network itself is blind only to turns by an even number of samples
            turn = 2 * math.pi / inputs.shape[2]
            x, y = labels[:, 1].clone(), labels[:, 2].clone()
            labels[:, 1], labels[:, 2] = (
                x * math.cos(turn) - y * math.sin(turn),
                x * math.sin(turn) + y * math.cos(turn),
            )
            labels[:, 4] += turn * (part == "fans")
            inputs = inputs.roll(1, 2)
    gamma = torch.exp(0.25 * torch.randn(count, *[1] * (inputs.ndim - 1)))
    varied = 255 * torch.exp(gamma * torch.log(inputs / 255 + 1e-3))
    if part == "rings":  # a photo with its colour and contrast turned up, until it clips
        vivid = slice(0, None, 3)
        grey, level = varied[vivid].mean(3, keepdim=True), varied[vivid].mean((1, 2, 3), keepdim=True)
        contrast, colour = 1 + torch.rand(2, *level.shape)
        varied[vivid] = (level + contrast * (grey - level + colour * (varied[vivid] - grey))).clamp(0, 255)
    if part == "views":  # uneven light
        ramp = torch.linspace(-0.12, 0.12, inputs.shape[1])
        varied *= 1 + torch.randn(count, 1, 1) * ramp + torch.randn(count, 1, 1) * ramp[:, None]
    return varied, labels


def rings_loss(outputs: Tensor, labels: Tensor) -> Tensor:
    is_ball = labels[:, 0]
    fit = 5 * _distance(outputs[:, 1:4], labels[:, 1:4]).sum(1) + 2 * _distance(outputs[:, 4], labels[:, 4])
    return binary_cross_entropy_with_logits(outputs[:, 0], is_ball) + (is_ball * fit).mean()


def fans_loss(outputs: Tensor, labels: Tensor) -> Tensor:
    is_print, x, y, size, direction = (column[:, None] for column in labels.T)
    turn = torch.arange(outputs.shape[1], device=outputs.device) * (2 * math.pi / outputs.shape[1])
    target = torch.softmax(SHARPNESS * torch.cos(turn - direction).abs(), 1)  # either way up will do
    surprise = (target * (torch.log(target + 1e-9) - torch.log_softmax(outputs[:, :, 0], 1))).sum(1)
    along, across = x * turn.cos() + y * turn.sin(), y * turn.cos() - x * turn.sin()
    misses = _distance(outputs[:, :, 2:], torch.stack([along, across, size.expand_as(along)], 2)).sum(2)
    fit: Tensor = 0.5 * surprise + 2 * (target * misses).sum(1)
    belief = binary_cross_entropy_with_logits(2 * outputs[:, :, 1].mean(1), is_print[:, 0])
    return belief + torch.mean(is_print[:, 0] * fit)


def views_loss(outputs: Tensor, labels: Tensor) -> Tensor:
    classes, places = labels[:, : len(CLASS_GROUPS)].long(), labels[:, len(CLASS_GROUPS) :]
    loss: Tensor = 1.5 * (_distance(outputs[:, POSE.start :], places.nan_to_num()) * places.isfinite()).sum()
    for group, wanted in zip(CLASS_GROUPS, classes.T, strict=True):
        loss = loss + cross_entropy(outputs[:, group], wanted, ignore_index=UNLABELLED, reduction="sum")
    return loss / len(labels)


LOSSES = {"rings": rings_loss, "fans": fans_loss, "views": views_loss}
