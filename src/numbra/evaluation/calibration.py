"""Fit a recognizer's confidence and thresholds on rendered balls and crops in fonts that it was not trained on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from numbra.ball.decision import UNFITTED, Verdict
from numbra.ball.method import Method
from numbra.ball.pipeline import trace_ball
from numbra.datasets.ball.cases import harsh_case, is_misprint
from numbra.datasets.ball.make import load_makes
from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.ball.stage import Scene
from numbra.datasets.fonts.catalogue import Fonts
from numbra.frontend.arrays import Array
from numbra.model.recognizer import Scores
from numbra.results import BallReading

MAX_SURE_CELL_ERROR = 3e-4
MIRRORED_SHARE = 0.1
PULL = 3.0  # towards the unfitted weights, in balls: enough to carry a short run that has no errors


@dataclass(frozen=True)
class Trial:
    """One ball's reading, with its features. `truth` is the number that it may be called as, if any."""

    reading: BallReading
    verdict: Verdict | None
    truth: int | None
    mirrored: bool = False

    @property
    def wrong(self) -> bool:
        return self.reading.accepted and self.reading.number != self.truth


def try_scene(method: Method, scene: Scene, mirrored: bool = False) -> Trial:
    """Read a scene, whose truth is that of the ball that the reader settles on."""
    trace = trace_ball([np.ascontiguousarray(frame[:, :: -1 if mirrored else 1]) for frame in scene.exposures], method)
    truth = None
    if scene.balls:
        centre = trace.view.outline.centre if trace.view else scene.balls[scene.main].centre
        centre = scene.owners.shape[1] - 1 - centre.conjugate() if mirrored and trace.view else centre
        ball = min(scene.balls, key=lambda placed: abs(placed.centre - centre)).ball
        truth = ball.number if ball.legend is None else None
    return Trial(trace.reading, trace.view.verdict if trace.view else None, truth, mirrored)


def harsh_scenes(fonts: Fonts, count: int, seed: int) -> Iterator[Scene]:
    """Yield harsh balls in a rig, of each built-in make in turn."""
    makes = list(load_makes(["all"]).values())
    return (
        harsh_case(makes[index % len(makes)], fonts, np.random.default_rng([seed, index])) for index in range(count)
    )


def run_trials(method: Method, fonts: Fonts, count: int, seed: int) -> Iterator[Trial]:
    """Read harsh balls and scenes of every kind in turn, some mirrored or with no number, under unfitted weights."""
    mixture, method = Mixture(fonts), replace(method, rules=replace(method.rules, weights=UNFITTED))
    harsh = (scene for scene in harsh_scenes(fonts, 2 * count, seed + 1) if not is_misprint(scene))
    for index in range(count):
        rng = np.random.default_rng([seed, index])
        scene = mixture.scene(rng) if index % 2 else next(harsh)
        tells = bool(scene.balls) and not set(scene.ball.text) <= set("018")  # a mirror leaves those digits as they are
        yield try_scene(method, scene, tells and rng.random() < MIRRORED_SHARE)


def fit_weights(trials: Iterable[Trial]) -> dict[str, float]:
    """Return the weights of two logistic fits: of the digits being right, and then of the way up."""
    digits, ways = [], []
    for trial in trials:
        if trial.verdict and trial.verdict.reading.guess is not None:
            numbers = [int(text) for text in trial.verdict.texts]
            digits.append((trial.verdict.features, trial.truth in numbers))
            if trial.verdict.way_features and trial.truth in numbers and not trial.mirrored:
                ways.append((trial.verdict.way_features, trial.truth == numbers[0]))
    return UNFITTED | _logistic(digits) | _logistic(ways)


def _logistic(cases: Sequence[tuple[dict[str, float], bool]]) -> dict[str, float]:
    names = list(cases[0][0]) if cases else []
    terms = np.array([list(features.values()) for features, _ in cases], float).reshape(len(cases), len(names))
    right, prior = (
        np.array([outcome for _, outcome in cases], float),
        np.array([UNFITTED.get(name, 0) for name in names]),
    )

    def cost(weights: Array) -> float:
        return float(
            np.logaddexp(0, (1 - 2 * right) * (terms @ weights)).sum() + PULL / 2 * np.square(weights - prior).sum()
        )

    weights = prior.astype(float)
    for _ in range(25):  # Newton steps, each shortened to the length that does best
        belief = (1 + np.tanh(terms @ weights / 2)) / 2
        curvature = (terms.T * belief * (1 - belief)) @ terms + PULL * np.eye(len(names))
        step = np.linalg.solve(curvature, terms.T @ (right - belief) - PULL * (weights - prior))
        weights = min((weights + step / 2**halvings for halvings in range(10)), key=cost)
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def fit_sure_cell(scores: Scores, labels: Array) -> float:
    """Return the least sureness from which digits are misread so seldom that the rules need not question them."""
    digits = (labels >= 1) & (labels <= 9)
    wrong = (scores.classes[:, 1:10].argmax(1) + 1 != labels)[digits]
    order = np.argsort(-scores.sureness[digits], kind="stable")
    safe = np.flatnonzero(np.cumsum(wrong[order]) <= MAX_SURE_CELL_ERROR * np.arange(1, len(order) + 1))
    return round(float(scores.sureness[digits][order][safe[-1] if len(safe) else 0]), 4)
