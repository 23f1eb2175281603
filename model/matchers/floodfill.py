"""The flood-fill matcher: a digit is known by the shape of the paper around it and in it. It needs no training."""

import hashlib

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Crops, Grey
from numbra.frontend.classes import BLANK, CLASSES
from numbra.frontend.crop import CROP_HEIGHT, GLYPH_HEIGHT_PX, Box
from numbra.model.matchers.binary import BY_MARGIN, binarise, scores_from_errors
from numbra.model.recognizer import Scores

REGIONS = ("upper left", "lower left", "upper right", "lower right", "upper hole", "lower hole", "tall hole")
SMALLEST_HOLE = 0.15 * CROP_HEIGHT  # in pixels; smaller ones are chips in the ink
MOUTH = 0.6  # of a region's width
END_ROWS = 4
TALL = 0.55 * CROP_HEIGHT


def fill_regions(crop: Grey) -> Array:
    """Return the inside of the digit's box: -1 on ink, and elsewhere the index of the region in REGIONS."""
    ink = binarise(crop)
    box = Box.around(ink)
    if not box or box.width < 5:
        return np.full((CROP_HEIGHT, 1), -1)
    # Without the outermost rows and columns, the strokes reach the edge and part the paper into regions.
    paper = ~ink[box.top + 1 : box.bottom - 1, box.left + 1 : box.right - 1]
    lower = (np.arange(len(paper)) >= len(paper) / 2)[:, None]
    # Fill along the rows first, so that a fill cannot slip round a curved stroke into the region beyond.
    from_left, from_right = np.cumprod(paper, 1, bool), np.cumprod(paper[:, ::-1], 1, bool)[:, ::-1]
    regions = np.where(from_left, lower, np.where(from_right, 2 + lower, -1))
    count, labels, stats, middles = cv2.connectedComponentsWithStats(
        (paper & (regions < 0)).view(np.uint8), connectivity=4
    )
    neighbours = np.full(paper.shape, -1)
    neighbours[1:] = regions[:-1]
    neighbours[:-1] = np.maximum(neighbours[:-1], regions[1:])
    for label in range(1, count):
        filled, (_, top, across, down, area) = labels == label, stats[label].tolist()
        mouth = neighbours[filled & (neighbours >= 0)]
        if len(mouth) > MOUTH * across:  # a bay, such as the inside of a 5's bowl; a scratch makes a narrower opening
            regions += filled * (1 + np.bincount(mouth).argmax() // 2 * 2 + lower)
        elif area >= SMALLEST_HOLE and top > 0 and top + down < len(paper):
            regions[filled] = 6 if down > TALL else 4 + (middles[label, 1] > len(paper) / 2)
    return regions


def measure(crop: Grey) -> Array:
    """Return, in percent, each region's share of the paper; the open paper at head and foot; and the width."""
    regions, box = fill_regions(crop), Box.around(crop > 127)
    areas = np.bincount(regions.ravel() + 1, minlength=len(REGIONS) + 1)[1:]
    ends = [np.mean(rows >= 0, axis=1).min() for rows in (regions[:END_ROWS], regions[-END_ROWS:])]
    width = box.width / GLYPH_HEIGHT_PX if box else 0
    return np.asarray(100 * np.array([*areas / max(areas.sum(), 0.3 * regions.size), *ends, width]))


NONE, SMALL, SOME = (0, 3), (0, 14), (0, 26)
SHUT, ROUND, OPEN, WIDE = (0, 18), (5, 42), (48, 88), (44, 92)
# What `measure` gives for each way to draw a digit:
#   upper left, lower left, upper right, lower right; upper, lower and tall hole; head, foot; width.
RULES = (
    (0, SOME, SOME, SOME, SOME, NONE, NONE, (45, 90), (10, 55), (10, 55), WIDE),
    (1, (0, 36), (0, 36), (0, 30), (0, 30), NONE, NONE, NONE, (0, 30), (0, 30), (8, 34)),  # one stroke
    (1, (20, 48), (32, 66), (0, 18), (0, 18), NONE, NONE, NONE, (0, 55), (28, 72), (20, 54)),  # with a flag
    (1, (12, 34), (12, 34), (20, 42), (12, 34), NONE, NONE, NONE, (25, 68), (0, 22), (32, 76)),  # with a foot
    (2, (32, 54), (8, 28), (0, 16), (18, 40), NONE, NONE, NONE, (6, 40), SHUT, WIDE),
    (3, (28, 50), (33, 53), (0, 18), SMALL, NONE, NONE, NONE, (0, 40), (0, 38), WIDE),
    (4, (16, 44), (18, 38), (3, 28), (2, 18), (6, 28), NONE, NONE, OPEN, OPEN, WIDE),
    (4, (16, 44), (18, 38), (3, 28), (2, 18), NONE, (6, 24), NONE, OPEN, OPEN, WIDE),
    (4, (12, 40), (18, 36), (24, 48), (3, 18), NONE, NONE, NONE, OPEN, (60, 88), WIDE),  # open at the top
    (5, (0, 18), (35, 55), (28, 50), SMALL, NONE, NONE, NONE, (0, 28), ROUND, WIDE),
    (6, (0, 30), SMALL, (25, 52), SMALL, NONE, (20, 50), NONE, (8, 78), ROUND, WIDE),
    (7, (23, 42), (10, 45), (0, 17), (16, 48), NONE, NONE, NONE, SHUT, OPEN, WIDE),
    (8, (2, 24), SMALL, (2, 24), SMALL, (15, 40), (22, 48), NONE, ROUND, ROUND, WIDE),
    (9, SMALL, (25, 53), SMALL, (0, 30), (20, 50), NONE, NONE, ROUND, (8, 80), WIDE),
)
DIGITS, BOUNDS = np.array([rule[0] for rule in RULES]), np.array([rule[1:] for rule in RULES])
SLACK = np.array([6, 6, 6, 6, 6, 6, 8, 10, 10, 7])  # outside a bound by this much, a measure adds 1 to the error
NO_DIGIT_ERROR = 4.5


class FloodFillRecognizer:
    """A digit's error is 1 within its rule, and grows outside it. Sureness is the margin, as for histograms."""

    name = "floodfill"
    calibration = BY_MARGIN
    sha256 = hashlib.sha256(repr(RULES).encode()).hexdigest()

    def score(self, crops: Crops) -> Scores:
        measures = np.array([measure(crop) for crop in crops]).reshape(len(crops), 1, len(SLACK))
        outside = np.maximum(np.maximum(BOUNDS[..., 0] - measures, measures - BOUNDS[..., 1]), 0)
        by_rule = 1 + np.square(outside / SLACK).sum(2)
        errors = np.full((len(crops), len(CLASSES)), NO_DIGIT_ERROR)
        errors[:, :10] = np.stack([by_rule[:, digit == DIGITS].min(1) for digit in range(10)], 1)
        errors[:, BLANK] = np.inf
        return scores_from_errors(errors, measures[:, 0, -1] == 0)
