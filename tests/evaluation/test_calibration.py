import numpy as np
import pytest

from numbra import BallReading
from numbra.ball.decision import Verdict
from numbra.ball.features import UNFITTED
from numbra.evaluation.calibration import fit_weights, least_safe_threshold
from numbra.evaluation.trials import Trial


def test_the_fit_recovers_the_weights_that_made_the_errors():
    rng, trials = np.random.default_rng(0), []
    for clear, marks, luck, other_luck in rng.random((6000, 4)) * (8, 4, 1, 1):
        verdict = Verdict(BallReading(guess=6), ("6", "9"), {"base": 1, "clearest print": clear}, {"marks": marks})
        digits_right, way_right = luck < 1 / (1 + np.exp(2 - 0.7 * clear)), other_luck < 1 / (1 + np.exp(-1.3 * marks))
        trials.append(Trial(verdict.reading, verdict, 5 if not digits_right else 6 if way_right else 9))
    weights = fit_weights(trials)
    assert [weights[name] for name in ("base", "clearest print", "marks")] == pytest.approx([-2, 0.7, 1.3], abs=0.15)


def test_with_nothing_to_fit_the_unfitted_weights_stand():
    assert fit_weights([Trial(BallReading(), None, 5)]) == UNFITTED


def test_the_threshold_rises_above_all_but_the_allowed_share_of_wrong_calls():
    calls = [(0.99, 5), (0.9991, 5), (0.9999, 6), *[(0.985, 6)] * 97]
    trials = [Trial(BallReading(guess=6, confidence=confidence), None, truth) for confidence, truth in calls]
    assert [least_safe_threshold(trials, allowed) for allowed in (0, 0.01, 0.02)] == pytest.approx(
        [0.999101, 0.990001, 0], abs=1e-6
    )
    assert least_safe_threshold(trials, 0) > 0.9991
