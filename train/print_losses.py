"""How each part of the print network is scored against its labels."""

import math

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from numbra.datasets.ball.truth import UNLABELLED
from numbra.frontend.ball.judgement import CLASS_GROUPS, POSE

SHARPNESS = 40.0  # of the finder's target around the true direction; it spans about 9° to each side


def _distance(found: Tensor, wanted: Tensor) -> Tensor:
    return smooth_l1_loss(found, wanted, reduction="none", beta=0.02)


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
