"""What describes a network to the trainer: what it learns from, how that is varied, and how it is scored."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from numbra.evaluation import hits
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
    """`vary` takes a batch and a multiple of its usual variation. `loss` and `hits` take outputs and labels.

    A network with `full_precision` turns on small differences, which 16 bits or a few hopeless cases would drown.
    """

    diets: tuple[Diet, ...]
    vary: Callable[[Tensor, Tensor, float], tuple[Tensor, Tensor]]
    loss: Callable[[Tensor, Tensor], Tensor]
    hits: hits.Hits
    from_scratch: Schedule
    fine_tuning: Schedule
    batch_size: int = 128
    warming: float = 0.05  # the share of the steps over which the learning rate rises
    weight_decay: float = 0.05
    full_precision: bool = False
