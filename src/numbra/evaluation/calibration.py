"""Fit a recognizer's confidence and thresholds on rendered balls and crops in fonts that it was not trained on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from numbra.ball.pipeline import trace_ball
from numbra.datasets.ball.cases import harsh_case
from numbra.datasets.ball.make import load_makes
from numbra.datasets.fonts.catalogue import Fonts
from numbra.frontend.arrays import Array, Crops
from numbra.model.recognizer import Calibration, Recognizer, Scores
from numbra.numbers import DEFAULT_NUMBERS, parse_numbers

MAX_ERROR = 0.005  # the fitted chance of error of the least sure call, on harsh balls
LEAST_MARGIN = 3.0  # a short run may hold too few errors to show that less is unsafe
MAX_SURE_CELL_ERROR = 3e-4


@dataclass(frozen=True)
class Trial:
    """One ball: the margin of its guess, and whether the guess was right. With no guess to call, both are None."""

    margin: float | None
    right: bool | None


class _CallingEverything:
    def __init__(self, recognizer: Recognizer) -> None:
        self.name, self.sha256, self._recognizer = recognizer.name, recognizer.sha256, recognizer
        self.calibration = replace(recognizer.calibration, ball_threshold=0)

    def score(self, crops: Crops) -> Scores:
        return self._recognizer.score(crops)


def run_trials(recognizer: Recognizer, fonts: Fonts, count: int, seed: int) -> Iterator[Trial]:
    """Read harsh balls of every make with no threshold."""
    makes, numbers = list(load_makes(["all"]).values()), parse_numbers(DEFAULT_NUMBERS)
    eager = _CallingEverything(recognizer)
    for index in range(count):
        case = harsh_case(makes[index % len(makes)], fonts, np.random.default_rng([seed, index]))
        trace = trace_ball(list(case.exposures), eager, numbers)
        called = trace.reading.accepted
        yield Trial(trace.margin, trace.reading.number == case.ball.number) if called else Trial(None, None)


def fit_balls(trials: Iterable[Trial]) -> Calibration:
    """Return the logistic fit of being right to the margin, with the threshold that MAX_ERROR allows."""
    called = np.array([(trial.margin, trial.right) for trial in trials if trial.margin and trial.margin > 0], float)
    margins, right = called.reshape(-1, 2).T
    terms, prior = np.c_[margins, np.ones(len(margins))], np.array([1.0, 0.0])
    weights = prior.copy()
    for _ in range(50):  # damped Newton steps, with a weak pull to the prior for runs that have no errors
        belief = (1 + np.tanh(terms @ weights / 2)) / 2
        curvature = (terms.T * belief * (1 - belief)) @ terms + np.eye(2)
        weights += 0.5 * np.linalg.solve(curvature, terms.T @ (right - belief) - (weights - prior))
    fitted = Calibration(round(max(float(weights[0]), 0.01), 4), round(float(weights[1]), 4))
    return replace(fitted, ball_threshold=round(max(1 - MAX_ERROR, fitted.ball_confidence(LEAST_MARGIN)), 5))


def fit_sure_cell(scores: Scores, labels: Array) -> float:
    """Return the least sureness from which digits are misread so seldom that the rules need not question them."""
    digits = (labels >= 1) & (labels <= 9)
    wrong = (scores.classes[:, 1:10].argmax(1) + 1 != labels)[digits]
    order = np.argsort(-scores.sureness[digits], kind="stable")
    safe = np.flatnonzero(np.cumsum(wrong[order]) <= MAX_SURE_CELL_ERROR * np.arange(1, len(order) + 1))
    return round(float(scores.sureness[digits][order][safe[-1] if len(safe) else 0]), 4)


def error_curve(trials: list[Trial], calibration: Calibration, thresholds: Iterable[float]) -> list[tuple[int, int]]:
    """Return the counts of refused and of wrong balls at each threshold of confidence."""
    sureness = np.array([-1 if t.margin is None else calibration.ball_confidence(t.margin) for t in trials])
    wrong = np.array([trial.right is False for trial in trials])
    return [(int(np.sum(sureness < least)), int(np.sum(wrong & (sureness >= least)))) for least in thresholds]
