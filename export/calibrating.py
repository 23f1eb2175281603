"""Fit a model's confidence and threshold, on rendered pictures and on a user's own, and say what was measured."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from numbra.ball.decision import UNFITTED
from numbra.ball.method import Method, method_for
from numbra.datasets.ball.cases import is_misprint, plain_case
from numbra.datasets.ball.make import Make
from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.fonts.catalogue import Fonts
from numbra.datasets.labels import Case
from numbra.evaluation import calibration
from numbra.evaluation.calibration import Trial
from numbra.model.cnn import OnnxRecognizer
from numbra.model.recognizer import Calibration
from numbra.numbers import ALL_NUMBERS, DEFAULT_NUMBERS, parse_numbers
from numbra.parallel import in_parallel
from numbra.progress import Progress
from numbra.sudoku.decision import UNFITTED as PAGE_UNFITTED
from numbra.sudoku.method import page_method_for

T = TypeVar("T")

SEED = 2**33  # beyond the seeds that training can have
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


def calibrate(recognizer: OnnxRecognizer, evidence: Evidence, progress: Progress) -> tuple[Calibration, dict[str, str]]:
    def each(title: str, work: Callable[[int], T], count: int) -> list[T]:
        return list(progress.track(in_parallel(work, count), title, count))

    def with_weights(weights: dict[str, float], numbers: frozenset[int] = ALL_NUMBERS) -> Method:
        method = method_for(recognizer, numbers)
        return replace(method, rules=replace(method.rules, weights=weights))

    fonts, own_fonts, pictures = evidence.fonts, evidence.own_fonts, evidence.pictures
    makes = tuple(evidence.makes.values())
    mixture, method = Mixture(fonts.favouring(own_fonts) if own_fonts else fonts, makes), with_weights(UNFITTED)
    trials = each("Calibrating", partial(calibration.run_trial, method, mixture, fonts, SEED), evidence.balls)
    trials += each("Reading your pictures", lambda index: calibration.try_case(method, pictures[index]), len(pictures))
    weights = calibration.fit_weights(trials)
    pages = each(
        "Calibrating on pages",
        partial(calibration.try_page, page_method_for(recognizer), fonts, SEED),
        evidence.balls // 5,
    )
    page_weights = PAGE_UNFITTED | calibration.fit_logistic([page for page in pages if page[0]], PAGE_UNFITTED)

    fitted, usual = with_weights(weights), with_weights(weights, parse_numbers(DEFAULT_NUMBERS))

    def own_ball(index: int) -> Trial:
        rng, make = np.random.default_rng([SEED + 3, index]), makes[index % len(makes)]
        scene = plain_case(make, own_fonts or fonts, 0.6 * rng.random(), rng)
        return calibration.try_scene(with_weights(weights, parse_numbers(make.numbers)), scene)

    def harsh_ball(index: int) -> Trial | None:
        scene = calibration.harsh_scene(fonts, SEED + 2, index)
        return None if is_misprint(scene) else calibration.try_scene(usual, scene)

    rendered = each("Checking your makes", own_ball, evidence.balls // 8 * bool(makes))
    real = each("Checking your pictures", lambda index: calibration.try_case(fitted, pictures[index]), len(pictures))
    harsh = [trial for trial in each("Checking", harsh_ball, evidence.balls // 4) if trial]
    allowed = RENDERED_WRONG + BY_CHANCE * math.sqrt(RENDERED_WRONG / max(len(rendered), 1))
    least = (calibration.least_safe_threshold(*given) for given in ((rendered, allowed), (real, 0)))
    threshold = max(Calibration.ball_threshold, *least)
    sources = [f"{evidence.balls} rendered balls", f"{len(pages)} rendered pages"]
    sources[0] += f", many of them of {', '.join(evidence.makes)}" * bool(makes)
    sources[0] += ", in your fonts too" * bool(own_fonts)
    sources += [f"{len(pictures)} of your own pictures, held out of training"] * bool(pictures)
    measured = {"Calibrated on": "; ".join(sources), "Harsh balls": _counts(harsh, threshold)}
    own = {"Rendered balls of your makes": rendered, "Your held-out pictures": real}
    measured |= {title: _counts(trials, threshold) for title, trials in own.items() if trials}
    return Calibration(threshold, ball_weights=weights, page_weights=page_weights), measured


def _counts(trials: Sequence[Trial], threshold: float) -> str:
    called = [trial for trial in trials if trial.reading.accepted and trial.reading.confidence >= threshold]
    wrong = sum(trial.wrong for trial in called)
    return f"{len(called) - wrong} right, {len(trials) - len(called)} refused, {wrong} wrong"
