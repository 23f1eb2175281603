"""Chances, log odds, and the fitted model that gives a ball or a Sudoku its confidence."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Values = TypeVar("Values", float, NDArray[Any])


def sigmoid(log_odds: Values) -> Values:
    chance: Values = (1 + np.tanh(log_odds / 2)) / 2
    return chance


def logit(chance: float, most: float) -> float:
    """Return the log odds of a chance, which level off at `most` either way."""
    slack = math.exp(-most)
    return math.log((chance + slack) / (max(1 - chance, 0) + slack))


def fitted_chance(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    """Return the chance whose log odds are the weighted sum of named features. One with no weight has no say."""
    return float(sigmoid(sum(weights.get(name, 0) * value for name, value in features.items())))
