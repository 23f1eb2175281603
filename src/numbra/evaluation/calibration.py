"""Fit a recognizer's confidence and thresholds on rendered balls, pages and crops, in fonts that are new to it."""

import math
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from numbra.ball.features import UNFITTED
from numbra.datasets.fonts.catalogue import Fonts
from numbra.datasets.sudoku.puzzles import random_puzzle
from numbra.datasets.sudoku.sheets import UNLABELLED, sheet_case
from numbra.evaluation.trials import Trial
from numbra.frontend.arrays import Array
from numbra.frontend.image import Photo
from numbra.frontend.sudoku.content import Role
from numbra.frontend.sudoku.grid import GridOutline
from numbra.frontend.sudoku.sheet import read_sheet
from numbra.model.recognizer import Scores
from numbra.odds import sigmoid
from numbra.sudoku.cells import judge_cells
from numbra.sudoku.decision import UNFITTED as PAGE_UNFITTED
from numbra.sudoku.decision import decide
from numbra.sudoku.method import PageMethod
from numbra.sudoku.orientation import score_glyphs

MAX_SURE_CELL_ERROR = 3e-4
PUZZLES = 20  # they are slow to make, and each is drawn in many styles
PULL = 3.0  # towards the unfitted weights, in balls: enough to carry a short run that has no errors


def least_safe_threshold(trials: Sequence[Trial], allowed: float) -> float:
    """Return the confidence above which at most a share of the trials are wrong calls."""
    wrong = sorted((trial.reading.confidence for trial in trials if trial.wrong), reverse=True)
    beyond = wrong[int(allowed * len(trials)) :]
    return min(math.floor(beyond[0] * 1e6 + 1) / 1e6, 1) if beyond else 0


def try_page(method: PageMethod, fonts: Fonts, seed: int, index: int) -> tuple[dict[str, float], bool]:
    """Read a rendered grid, and return its features, which a refusal by the rules has none of, and if it is right."""
    rng = np.random.default_rng([seed, index])
    case = sheet_case(fonts, *_puzzle(seed, index % PUZZLES), rng)
    sheet = read_sheet(Photo(case.picture, case.picture.shape[1::-1]), GridOutline(case.crossings, 1))
    if not sheet.glyphs:
        return {}, False
    verdict = decide(judge_cells(sheet, score_glyphs(sheet.glyphs, 0, method.recognizer), method), PAGE_UNFITTED)
    guess = np.ravel(verdict.reading.guess or ())
    kept = (case.roles == Role.GIVEN) | ((case.roles == Role.TYPED) & (guess > 0))  # a typed entry may stand as it is
    right = (guess == case.digits * kept)[case.roles != UNLABELLED].all() and Role.HIDDEN not in case.roles
    return verdict.features, bool(right)


@cache
def _puzzle(seed: int, index: int) -> tuple[Array, Array]:
    return random_puzzle(np.random.default_rng([seed, index]))


def fit_weights(trials: Iterable[Trial]) -> dict[str, float]:
    """Return the weights of two logistic fits: of the digits being right, and then of the way up."""
    digits, ways = [], []
    for trial in trials:
        if trial.verdict and trial.verdict.reading.guess is not None:
            numbers = [int(text) for text in trial.verdict.texts]
            digits.append((trial.verdict.features, trial.truth in numbers))
            if trial.verdict.way_features and trial.truth in numbers and not trial.mirrored:
                ways.append((trial.verdict.way_features, trial.truth == numbers[0]))
    return UNFITTED | fit_logistic(digits, UNFITTED) | fit_logistic(ways, UNFITTED)


def fit_logistic(cases: Sequence[tuple[dict[str, float], bool]], start: dict[str, float]) -> dict[str, float]:
    """Return the weights by which the cases' features give the log odds of their outcomes."""
    names = list(cases[0][0]) if cases else []
    terms = np.array([list(features.values()) for features, _ in cases], float).reshape(len(cases), len(names))
    right, prior = (
        np.array([outcome for _, outcome in cases], float),
        np.array([start.get(name, 0) for name in names]),
    )

    def cost(weights: Array) -> float:
        return float(
            np.logaddexp(0, (1 - 2 * right) * (terms @ weights)).sum() + PULL / 2 * np.square(weights - prior).sum()
        )

    weights = prior.astype(float)
    for _ in range(25):  # Newton steps, each shortened to the length that does best
        belief = sigmoid(terms @ weights)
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
