"""The four networks that read balls, each with its loss."""

import math

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from numbra.datasets.ball.truth import UNLABELLED
from numbra.evaluation import hits
from numbra.frontend.ball.judgement import CLASS_GROUPS, POSE
from numbra.train import ball_variation
from numbra.train.crop_variation import vary_crops
from numbra.train.description import Diet, Network, Schedule
from numbra.train.sources import Source

SHARPNESS = 40.0  # of the finder's target around the true direction; it spans about 9° to each side


def _distance(found: Tensor, wanted: Tensor) -> Tensor:
    return smooth_l1_loss(found, wanted, reduction="none", beta=0.02)


def outline_loss(outputs: Tensor, labels: Tensor) -> Tensor:
    is_ball = labels[:, 0]
    fit = 5 * _distance(outputs[:, 1:4], labels[:, 1:4]).sum(1) + 2 * _distance(outputs[:, 4], labels[:, 4])
    return binary_cross_entropy_with_logits(outputs[:, 0], is_ball) + (is_ball * fit).mean()


def finder_loss(outputs: Tensor, labels: Tensor) -> Tensor:
    is_print, x, y, size, direction = (column[:, None] for column in labels.T)
    turn = torch.arange(outputs.shape[1], device=outputs.device) * (2 * math.pi / outputs.shape[1])
    target = torch.softmax(SHARPNESS * torch.cos(turn - direction).abs(), 1)  # either way up will do
    surprise = (target * (torch.log(target + 1e-9) - torch.log_softmax(outputs[:, :, 0], 1))).sum(1)
    along, across = x * turn.cos() + y * turn.sin(), y * turn.cos() - x * turn.sin()
    misses = _distance(outputs[:, :, 2:], torch.stack([along, across, size.expand_as(along)], 2)).sum(2)
    fit: Tensor = 0.5 * surprise + 2 * (target * misses).sum(1)
    belief = binary_cross_entropy_with_logits(2 * outputs[:, :, 1].mean(1), is_print[:, 0])
    return belief + torch.mean(is_print[:, 0] * fit)


def judge_loss(outputs: Tensor, labels: Tensor) -> Tensor:
    classes, places = labels[:, : len(CLASS_GROUPS)].long(), labels[:, len(CLASS_GROUPS) :]
    loss: Tensor = 1.5 * (_distance(outputs[:, POSE.start :], places.nan_to_num()) * places.isfinite()).sum()
    for group, wanted in zip(CLASS_GROUPS, classes.T, strict=True):
        loss = loss + cross_entropy(outputs[:, group], wanted, ignore_index=UNLABELLED, reduction="sum")
    return loss / len(labels)


# In the order of training. Moving a fine-tuned network part of the way back restores the makes that it has forgotten.
BALL_NETWORKS = {
    "outline": Network(
        diets=(Diet(Source.SCENES, 1, 140),),
        vary=ball_variation.vary_rings,
        loss=outline_loss,
        hits=hits.outline_hits,
        from_scratch=Schedule(35_000, 5e-3),
        fine_tuning=Schedule(700, 1e-3, drawn_back=0.3),
    ),
    "finder": Network(
        diets=(Diet(Source.SCENES, 1, 70),),
        vary=ball_variation.vary_fans,
        loss=finder_loss,
        hits=hits.finder_hits,
        from_scratch=Schedule(17_500, 5e-3),
        fine_tuning=Schedule(700, 1e-3, drawn_back=0.3),
    ),
    "digits": Network(
        diets=(Diet(Source.GLYPHS, 0.4, 6), Diet(Source.SCENES, 0.2, 30), Diet(Source.SEARCHED_SCENES, 0.4, 30)),
        vary=vary_crops,
        loss=cross_entropy,
        hits=hits.class_hits,
        from_scratch=Schedule(24_000, 4e-3),
        fine_tuning=Schedule(1000, 4e-4),
        batch_size=256,
        warming=0.15,
    ),
    "judge": Network(
        diets=(Diet(Source.SCENES, 0.25, 80), Diet(Source.SEARCHED_SCENES, 0.75, 80)),
        vary=ball_variation.vary_views,
        loss=judge_loss,
        hits=hits.judge_hits,
        from_scratch=Schedule(50_000, 5e-3),
        fine_tuning=Schedule(2000, 1e-3, drawn_back=0.3),
    ),
}
