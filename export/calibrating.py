"""Fit a model's confidence and threshold, on rendered pictures and on a user's own, and say what was measured."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from numbra.ball.features import UNFITTED
from numbra.ball.method import Method, method_for
from numbra.datasets.ball.cases import is_misprint, plain_case
from numbra.datasets.ball.make import Make
from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.fonts.catalogue import Fonts
from numbra.datasets.labels import Case
from numbra.evaluation import calibration
from numbra.evaluation.trials import Trial, harsh_scene, run_trial, try_case, try_scene
from numbra.export.samples import SEED, Labelled
from numbra.model.cnn import OnnxRecognizer, shipped_model
from numbra.model.recognizer import Calibration
from numbra.numbers import ALL_NUMBERS, DEFAULT_NUMBERS, parse_numbers
from numbra.parallel import in_parallel
from numbra.progress import Progress
from numbra.sudoku.decision import UNFITTED as PAGE_UNFITTED
from numbra.sudoku.method import page_method_for

T = TypeVar("T")

FEWEST_BALLS = 2000  # a fit on fewer, or on their pages, can refuse 3 to 15 in 100 that the shipped fit reads
LEAST_THRESHOLD = 0.97  # it refuses just under a fifth of the harsh balls
RENDERED_WRONG = 0.001  # the share of a user's make that may be called wrong in simulation; of real pictures, none
BY_CHANCE = 1.28  # standard errors: one sample in ten exceeds its true share by more


@dataclass(frozen=True)
class Evidence:
    """What to calibrate on. `own_fonts` and `makes` are what a user has taught, and `pictures` their held-out balls."""

    fonts: Fonts
    own_fonts: Fonts | None
    makes: dict[str, Make]
    pictures: list[Case]
    balls: int

    @property
    def pages(self) -> int:
        return self.balls // 5


@dataclass(frozen=True)
class Checks:
    """Readings with the fitted weights: of a user's makes, of their pictures, and of harsh balls."""

    rendered: list[Trial]
    real: list[Trial]
    harsh: list[Trial]

    def threshold(self) -> float:
        allowed = RENDERED_WRONG + BY_CHANCE * math.sqrt(RENDERED_WRONG / max(len(self.rendered), 1))
        least = (calibration.least_safe_threshold(*given) for given in ((self.rendered, allowed), (self.real, 0)))
        return max(LEAST_THRESHOLD, *least)


def fit_temperature(recognizer: OnnxRecognizer, crops: Labelled) -> float:
    """Return the divisor of the logits that makes their probabilities fit the labels best."""
    logits, labels = torch.from_numpy(recognizer.logits(crops.inputs)), torch.from_numpy(crops.labels)
    return float(min(np.geomspace(0.5, 3, 60), key=lambda divisor: float(cross_entropy(logits / divisor, labels))))


def calibrate(
    recognizer: OnnxRecognizer, crops: Labelled, evidence: Evidence, progress: Progress
) -> tuple[Calibration, dict[str, str]]:
    """Return the calibration, and the rows of the model card that say how it was made and how it did."""
    scores = recognizer.score(crops.inputs)
    right = np.mean(scores.classes.argmax(1) == crops.labels)
    measured = {"Crops in the right class": f"{right:.2%} of {len(crops.labels)}"}
    if evidence.balls >= FEWEST_BALLS:
        recognizer.calibration = Calibration(sure_cell=calibration.fit_sure_cell(scores, crops.labels))
        fitted = replace(
            recognizer.calibration,
            ball_weights=_fit_balls(recognizer, evidence, progress),
            page_weights=_fit_pages(recognizer, evidence, progress),
        )
        measured["Calibrated on"] = _sources(evidence)
    else:
        fitted = shipped_model().calibration
        measured["Calibrated on"] = (
            f"nothing: {evidence.balls} rendered balls are too few, so the shipped calibration of balls, pages and "
            f"sure cells stands. A fit needs {FEWEST_BALLS} or more"
        )
    checks = _check(partial(_method, recognizer, fitted.ball_weights), evidence, progress)
    threshold = checks.threshold()
    own = {"Rendered balls of your makes": checks.rendered, "Your held-out pictures": checks.real}
    measured["Harsh balls"] = _counts(checks.harsh, threshold)
    measured |= {title: _counts(trials, threshold) for title, trials in own.items() if trials}
    return replace(fitted, ball_threshold=threshold), measured


def _method(recognizer: OnnxRecognizer, weights: dict[str, float], numbers: frozenset[int]) -> Method:
    method = method_for(recognizer, numbers)
    return replace(method, rules=replace(method.rules, weights=weights))


def _each(progress: Progress, title: str, work: Callable[[int], T], count: int) -> list[T]:
    return list(progress.track(in_parallel(work, count), title, count))


def _read_pictures(progress: Progress, title: str, method: Method, pictures: list[Case]) -> list[Trial]:
    return _each(progress, title, lambda index: try_case(method, pictures[index]), len(pictures))


def _fit_balls(recognizer: OnnxRecognizer, evidence: Evidence, progress: Progress) -> dict[str, float]:
    fonts, method = evidence.fonts, _method(recognizer, UNFITTED, ALL_NUMBERS)
    mixture = Mixture(fonts.favouring(evidence.own_fonts) if evidence.own_fonts else fonts, [*evidence.makes.values()])
    rendered = _each(progress, "Calibrating", partial(run_trial, method, mixture, fonts, SEED), evidence.balls)
    own = _read_pictures(progress, "Reading your pictures", method, evidence.pictures)
    return calibration.fit_weights(rendered + own)


def _fit_pages(recognizer: OnnxRecognizer, evidence: Evidence, progress: Progress) -> dict[str, float]:
    page = partial(calibration.try_page, page_method_for(recognizer), evidence.fonts, SEED)
    pages = _each(progress, "Calibrating on pages", page, evidence.pages)
    return PAGE_UNFITTED | calibration.fit_logistic([page for page in pages if page[0]], PAGE_UNFITTED)


def _check(method_with: Callable[[frozenset[int]], Method], evidence: Evidence, progress: Progress) -> Checks:
    makes, usual = tuple(evidence.makes.values()), method_with(parse_numbers(DEFAULT_NUMBERS))

    def own_ball(index: int) -> Trial:
        rng, make = np.random.default_rng([SEED + 3, index]), makes[index % len(makes)]
        scene = plain_case(make, evidence.own_fonts or evidence.fonts, 0.6 * rng.random(), rng)
        return try_scene(method_with(parse_numbers(make.numbers)), scene)

    def harsh_ball(index: int) -> Trial | None:
        scene = harsh_scene(evidence.fonts, SEED + 2, index)
        return None if is_misprint(scene) else try_scene(usual, scene)

    return Checks(
        _each(progress, "Checking your makes", own_ball, evidence.balls // 8 if makes else 0),
        _read_pictures(progress, "Checking your pictures", method_with(ALL_NUMBERS), evidence.pictures),
        [trial for trial in _each(progress, "Checking", harsh_ball, evidence.balls // 4) if trial],
    )


def _sources(evidence: Evidence) -> str:
    balls = f"{evidence.balls} rendered balls"
    if evidence.makes:
        balls += f", many of them of {', '.join(evidence.makes)}"
    if evidence.own_fonts:
        balls += ", in your fonts too"
    sources = [balls, f"{evidence.pages} rendered pages"]
    if evidence.pictures:
        sources.append(f"{len(evidence.pictures)} of your own pictures, held out of training")
    return "; ".join(sources)


def _counts(trials: Sequence[Trial], threshold: float) -> str:
    called = [trial for trial in trials if trial.reading.accepted and trial.reading.confidence >= threshold]
    wrong = sum(trial.wrong for trial in called)
    return f"{len(called) - wrong} right, {len(trials) - len(called)} refused, {wrong} wrong"
