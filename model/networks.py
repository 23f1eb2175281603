"""The six networks behind one face, with a method for each job, whether torch or ONNX Runtime runs them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from numbra.frontend.arrays import Array, Crops
from numbra.frontend.ball.judgement import EDGES, LETTER, POSE
from numbra.frontend.classes import CLASSES
from numbra.odds import sigmoid

BATCH = 64  # larger batches fall out of the cache, and ONNX Runtime keeps their memory

Run = Callable[[Array], Array]


@dataclass(frozen=True)
class CircleFits:
    """For each circle: the chance that it is a ball, how to move it onto the ball, and the ball's share in view."""

    probability: Array
    shift: Array  # x + iy, in radii
    growth: Array  # of the log radius
    visible: Array


@dataclass(frozen=True)
class PoseVotes:
    """For each fan, the `logit` that it shows a print. The rest have a column for each direction of its x axis."""

    logit: Array
    direction_logits: Array
    shifts: Array  # to the print's middle: along the axis + i across it, in spans
    log_heights: Array  # of a digit, in spans


@dataclass(frozen=True)
class Judgements:
    """For each view, the columns that `frontend.ball.judgement` names. `logits` has all of its class groups."""

    logits: Array
    pose: Array
    edges: Array


class Networks:
    """`runs` has a function from a batch of inputs to its outputs for each network that there is, by name."""

    def __init__(self, runs: Mapping[str, Run]) -> None:
        self.runs = runs

    def run(self, name: str, inputs: Array) -> Array:
        """Return a network's raw outputs for any number of inputs but none."""
        run = self.runs[name]
        if len(inputs) <= BATCH:
            return run(inputs)
        return np.concatenate([run(inputs[at : at + BATCH]) for at in range(0, len(inputs), BATCH)])

    def outline(self, rings: Array) -> CircleFits:
        logit, x, y, growth, visible = self.run("outline", rings).astype(float).T
        return CircleFits(sigmoid(logit), x + 1j * y, growth, visible)

    def finder(self, fans: Array) -> PoseVotes:
        direction, presence, along, across, log_height = self.run("finder", fans).astype(float).transpose(2, 0, 1)
        return PoseVotes(presence.sum(1) * (2 / presence.shape[1]), direction, along + 1j * across, log_height)

    def digits(self, crops: Crops) -> Array:
        """Return the logits of each crop's class. There may be no crops."""
        return self.run("digits", crops) if len(crops) else np.zeros((0, len(CLASSES)), np.float32)

    def judge(self, views: Array) -> Judgements:
        outputs = self.run("judge", views).astype(float)
        return Judgements(outputs[:, : LETTER.stop], outputs[:, POSE], outputs[:, EDGES])

    def cells(self, patches: Array) -> Array:
        """Return the columns that `frontend.sudoku.content` names, for each patch."""
        return self.run("cells", patches)

    def page(self, table: Array) -> Array:
        """Return the logits of the `Role` of each cell in one page's table."""
        return np.asarray(self.run("page", table[None])[0])
