"""The six networks, each as one description: what it learns from, how that is varied, and how it is scored."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor, nn

from numbra.evaluation import hits
from numbra.train import ball_variation, cell_variation, losses
from numbra.train.crop_variation import vary_crops
from numbra.train.sources import Source


@dataclass(frozen=True)
class Diet:
    """A `share` of each batch comes from a source, and so many samples are drawn for each picture that it renders."""

    source: Source
    share: float
    draws_a_picture: float


@dataclass(frozen=True)
class Schedule:
    """The defaults on a CPU. `drawn_back` is the share of the way by which the weights then return to their start."""

    steps: int
    learning_rate: float
    drawn_back: float = 0.0


@dataclass(frozen=True)
class Network:
    """`vary` takes a batch and a multiple of its usual variation. `hits` says which of some outputs are right.

    A network with `full_precision` turns on small differences, which 16 bits or a few hopeless cases would drown.
    """

    diets: tuple[Diet, ...]
    vary: Callable[[Tensor, Tensor, float], tuple[Tensor, Tensor]]
    loss: Callable[[nn.Module, Tensor, Tensor], Tensor]
    hits: hits.Hits
    from_scratch: Schedule
    fine_tuning: Schedule
    batch_size: int = 128
    warming: float = 0.05  # the share of the steps over which the learning rate rises
    weight_decay: float = 0.05
    full_precision: bool = False


# In the order of training. Moving a fine-tuned network part of the way back restores the makes that it has forgotten.
NETWORKS = {
    "outline": Network(
        diets=(Diet(Source.SCENES, 1, 70),),
        vary=ball_variation.vary_rings,
        loss=losses.outline_loss,
        hits=hits.outline_hits,
        from_scratch=Schedule(17_500, 5e-3),
        fine_tuning=Schedule(700, 1e-3, drawn_back=0.3),
    ),
    "finder": Network(
        diets=(Diet(Source.SCENES, 1, 70),),
        vary=ball_variation.vary_fans,
        loss=losses.finder_loss,
        hits=hits.finder_hits,
        from_scratch=Schedule(17_500, 5e-3),
        fine_tuning=Schedule(700, 1e-3, drawn_back=0.3),
    ),
    "digits": Network(
        diets=(Diet(Source.GLYPHS, 0.4, 6), Diet(Source.SCENES, 0.2, 30), Diet(Source.SEARCHED_SCENES, 0.4, 30)),
        vary=vary_crops,
        loss=losses.digits_loss,
        hits=hits.class_hits,
        from_scratch=Schedule(24_000, 4e-3),
        fine_tuning=Schedule(1000, 4e-4),
        batch_size=256,
        warming=0.15,
    ),
    "judge": Network(
        diets=(Diet(Source.SCENES, 0.25, 50), Diet(Source.SEARCHED_SCENES, 0.75, 50)),
        vary=ball_variation.vary_views,
        loss=losses.judge_loss,
        hits=hits.judge_hits,
        from_scratch=Schedule(50_000, 5e-3),
        fine_tuning=Schedule(2000, 1e-3, drawn_back=0.3),
    ),
    "cells": Network(
        diets=(Diet(Source.GRIDS, 1, 280),),
        vary=cell_variation.vary_patches,
        loss=losses.cells_loss,
        hits=hits.cells_hits,
        from_scratch=Schedule(24_000, 5e-3),
        fine_tuning=Schedule(2000, 1e-3),
    ),
    "page": Network(
        diets=(Diet(Source.JUDGED_GRIDS, 1, 21),),
        vary=cell_variation.vary_tables,
        loss=losses.page_loss,
        hits=hits.class_hits,
        from_scratch=Schedule(14_400, 5e-3),
        fine_tuning=Schedule(1200, 1e-3),
        batch_size=16,
        weight_decay=0.01,
        full_precision=True,
    ),
}
