"""The loss of each network against its labels."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from numbra.datasets.ball.truth import UNLABELLED
from numbra.frontend.ball.judgement import CLASS_GROUPS, POSE
from numbra.frontend.sudoku.content import CONTENT, DIGIT, FEATURES, FORM, Role
from numbra.model.cell_network import PageNet

SHARPNESS = 40.0  # of the finder's target around the true direction; it spans about 9° to each side


def _distance(found: Tensor, wanted: Tensor) -> Tensor:
    return smooth_l1_loss(found, wanted, reduction="none", beta=0.02)


def digits_loss(network: nn.Module, crops: Tensor, labels: Tensor) -> Tensor:
    return cross_entropy(network(crops), labels)


def outline_loss(network: nn.Module, rings: Tensor, labels: Tensor) -> Tensor:
    outputs = network(rings).float()
    is_ball = labels[:, 0]
    fit = 5 * _distance(outputs[:, 1:4], labels[:, 1:4]).sum(1) + 2 * _distance(outputs[:, 4], labels[:, 4])
    return binary_cross_entropy_with_logits(outputs[:, 0], is_ball) + (is_ball * fit).mean()


def finder_loss(network: nn.Module, fans: Tensor, labels: Tensor) -> Tensor:
    outputs = network(fans).float()
    is_print, x, y, size, direction = (column[:, None] for column in labels.T)
    turn = torch.arange(outputs.shape[1], device=outputs.device) * (2 * math.pi / outputs.shape[1])
    target = torch.softmax(SHARPNESS * torch.cos(turn - direction).abs(), 1)  # either way up will do
    surprise = (target * (torch.log(target + 1e-9) - torch.log_softmax(outputs[:, :, 0], 1))).sum(1)
    along, across = x * turn.cos() + y * turn.sin(), y * turn.cos() - x * turn.sin()
    misses = _distance(outputs[:, :, 2:], torch.stack([along, across, size.expand_as(along)], 2)).sum(2)
    fit: Tensor = 0.5 * surprise + 2 * (target * misses).sum(1)
    belief = binary_cross_entropy_with_logits(2 * outputs[:, :, 1].mean(1), is_print[:, 0])
    return belief + torch.mean(is_print[:, 0] * fit)


def judge_loss(network: nn.Module, views: Tensor, labels: Tensor) -> Tensor:
    outputs = network(views).float()
    classes, places = labels[:, : len(CLASS_GROUPS)].long(), labels[:, len(CLASS_GROUPS) :]
    loss: Tensor = 1.5 * (_distance(outputs[:, POSE.start :], places.nan_to_num()) * places.isfinite()).sum()
    for group, wanted in zip(CLASS_GROUPS, classes.T, strict=True):
        loss = loss + cross_entropy(outputs[:, group], wanted, ignore_index=UNLABELLED, reduction="sum")
    return loss / len(labels)


def cells_loss(network: nn.Module, patches: Tensor, labels: Tensor) -> Tensor:
    outputs, forms = network(patches).float(), labels[:, 2:]
    loss = cross_entropy(outputs[:, CONTENT], labels[:, 0].long(), ignore_index=UNLABELLED, reduction="sum")
    loss = loss + cross_entropy(outputs[:, DIGIT], labels[:, 1].long(), ignore_index=UNLABELLED, reduction="sum")
    misses = smooth_l1_loss(outputs[:, FORM], forms.nan_to_num(), reduction="none", beta=0.02) * forms.isfinite()
    total: Tensor = loss + (misses.float() * misses.new_tensor([2, 3, 3, 0.7])).sum()
    return total / len(labels)


def page_loss(network: nn.Module, tables: Tensor, roles: Tensor) -> Tensor:
    """Pages of like length go through together, without the rows that none of them uses."""
    if not isinstance(network, PageNet):
        return cross_entropy(network(tables).mT, roles, ignore_index=UNLABELLED)
    lengths, losses = tables[:, :, FEATURES.index("digit")].count_nonzero(1), []
    for some in lengths.argsort().chunk(3):
        rows = int(lengths[some].max())
        losses.append(_roles_loss(network, tables[some, :rows, : len(FEATURES) + rows], roles[some, :rows]))
    return torch.stack(losses).sum() / (len(tables) * 50)


def _roles_loss(network: PageNet, tables: Tensor, roles: Tensor) -> Tensor:
    rounds, pairs = network.weigh(tables)
    losses = [cross_entropy(each.mT, roles, ignore_index=UNLABELLED, reduction="sum") for each in rounds]
    given, digit = roles == Role.GIVEN, (roles >= Role.GIVEN) & (roles <= Role.TYPED)
    both = (digit[:, :, None] & digit[:, None]).float()
    kinds = binary_cross_entropy_with_logits(
        pairs, (given[:, :, None] == given[:, None]).float(), both, reduction="sum"
    )
    return losses[-1] + 0.3 * (torch.stack(losses[:-1]).sum() + kinds / 50)
