"""Which of a network's outputs are right, for validation in training and for the cost of int8."""

from collections.abc import Callable

import numpy as np

from numbra.datasets.ball.truth import UNLABELLED
from numbra.frontend.arrays import Array
from numbra.frontend.ball.judgement import CLASS_GROUPS
from numbra.frontend.sudoku.content import CONTENT, DIGIT

Hits = Callable[[Array, Array], Array]


def class_hits(logits: Array, classes: Array) -> Array:
    """Return for each labelled sample whether its best class is the true one."""
    return np.asarray((logits.argmax(-1) == classes)[classes != UNLABELLED])


def outline_hits(outputs: Array, labels: Array) -> Array:
    """A ball is told from any other circle."""
    return np.asarray((outputs[:, 0] > 0) == (labels[:, 0] > 0))


def finder_hits(outputs: Array, labels: Array) -> Array:
    """A print is told from any other ink."""
    return np.asarray((outputs[:, :, 1].mean(1) > 0) == (labels[:, 0] > 0))


def judge_hits(outputs: Array, labels: Array) -> Array:
    """The kind, the digits, the mark and the letter each count."""
    return _group_hits(outputs, labels, CLASS_GROUPS)


def cells_hits(outputs: Array, labels: Array) -> Array:
    """The content and the digit each count."""
    return _group_hits(outputs, labels, (CONTENT, DIGIT))


def _group_hits(outputs: Array, labels: Array, groups: tuple[slice, ...]) -> Array:
    return np.concatenate([class_hits(outputs[:, group], labels[:, at]) for at, group in enumerate(groups)])
