"""What the two classical matchers share: a binary glyph, and the way from errors to scores."""

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey, Mask
from numbra.frontend.classes import BLANK, CLASSES
from numbra.frontend.crop import CROP_HEIGHT, CROP_WIDTH, Box
from numbra.model.recognizer import Calibration, Scores

SAFE_MARGIN = 0.8  # the 80% rule
CLEAR_MARGIN = 3.0
MAX_STRETCH = 1.45  # beyond the height's own, so that a 1 stays narrow
# The evidence of a safe margin passes the threshold below. An unsafe one gives less than an even chance: illegible.
SAFE_EVIDENCE, CLEAR_EVIDENCE, UNSAFE_SCORE = 3.2, 7.0, 0.36
BY_MARGIN = Calibration(ball_threshold=0.95, sure_cell=CLEAR_MARGIN)


def binarise(crop: Grey) -> Mask:
    """Return the crop's ink, scaled to fill 30×46 as the classical matchers expect."""
    level, _ = cv2.threshold(crop[6:-6], 0, 255, cv2.THRESH_OTSU)
    level = max(level, 110)
    box = Box.around(crop > level)
    if not box:
        return np.zeros(crop.shape, bool)
    down = CROP_HEIGHT / box.height
    across = min(CROP_WIDTH / box.width, MAX_STRETCH * down)
    x, y = box.centre
    warp = np.array([[across, 0, (CROP_WIDTH - 1) / 2 - across * x], [0, down, (CROP_HEIGHT - 1) / 2 - down * y]])
    return cv2.warpAffine(crop, warp, (CROP_WIDTH, CROP_HEIGHT)) > level


def scores_from_errors(errors: Array, blank: Array) -> Scores:
    """Return scores for errors (N, 12). Sureness is the margin: (second error - best error) / best error."""
    rows, order = np.arange(len(errors)), np.argsort(errors, axis=1)
    best, second = np.where(blank, BLANK, order[:, 0]), order[:, 1]
    margin = (errors[rows, second] - errors[rows, order[:, 0]]) / np.maximum(errors[rows, order[:, 0]], 1e-6)
    evidence = np.interp(margin, (SAFE_MARGIN, CLEAR_MARGIN), (SAFE_EVIDENCE, CLEAR_EVIDENCE))
    top = np.where((margin >= SAFE_MARGIN) | blank, 1 - np.exp(-evidence), UNSAFE_SCORE)
    runner_up = np.minimum(UNSAFE_SCORE / (1 + margin), 0.9 * (1 - top))
    classes = np.repeat(((1 - top - runner_up) / (len(CLASSES) - 2))[:, None], len(CLASSES), axis=1)
    classes[rows, second], classes[rows, best] = runner_up, top
    return Scores(classes, np.where(blank, 0, margin))
