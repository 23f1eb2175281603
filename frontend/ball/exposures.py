"""Merge two exposures to remove glare, and notice when they cannot be merged."""

import cv2
import numpy as np

from numbra.frontend.arrays import Grey, Picture
from numbra.frontend.image import resize, shrink, to_colour, to_grey

DARK_LEVEL = 10  # of 255: a lit, empty pocket is brighter than this
DEAD_BANK_RATIO = 0.35  # one lamp bank never lights the scene this much less than the other
CHANGE = 0.15  # of the brightest paper
HALOS = 0.012  # of the frame: the soft edges of hot spots, which are no brighter than paper
OTHER_HUE = 0.2  # the summed change in the shares of blue, green and red; noise and lamps change them by less
OTHER_INK = 0.015  # of a print's area: about the stroke that makes an 8 of a 3
MIN_INK_DEPTH = 0.15  # below this there is only noise to compare
MIN_AGREEMENT = 0.7  # a still ball gives over 0.8; one that moved by a stroke's width, under 0.6


def merge(exposures: list[Picture]) -> Picture:
    """Return the darker value of each pixel: the hot spots of the two lamp banks never coincide."""
    if len(exposures) == 1:
        return exposures[0]
    first, second = exposures
    return cv2.min(first, second) if first.shape == second.shape else cv2.min(to_colour(first), to_colour(second))


def whiteness(picture: Picture) -> Grey:
    """Return a grey picture in which strong colours are dark, so that yellow stands out against white."""
    if picture.ndim == 2:
        return picture
    blue, green, red = cv2.split(picture)
    return cv2.addWeighted(cv2.min(cv2.min(blue, green), red), 0.5, to_grey(picture), 0.5, 0)


def is_dark(exposures: list[Picture]) -> bool:
    """Return whether an exposure had no light."""
    thumbnails = (cv2.resize(exposure, (48, 48), interpolation=cv2.INTER_NEAREST) for exposure in exposures)
    levels = [int(cv2.blur(thumbnail, (4, 4)).max()) for thumbnail in thumbnails]
    return min(levels) < max(DARK_LEVEL, DEAD_BANK_RATIO * max(levels))


def are_alike(first: Picture, second: Picture) -> bool:
    """Return whether two exposures differ in no more than their hot spots, which is quicker than `has_moved`."""
    if first.shape != second.shape:
        return False
    first, second = first[::2], second[::2]
    paper = int(cv2.min(first, second).max())
    changed = (cv2.absdiff(first, second) > int(CHANGE * paper)) & (cv2.max(first, second) <= paper)
    return bool(np.count_nonzero(changed) < HALOS * first.size)


def differ_in_colour(first: Picture, second: Picture, centre: complex, radius: float) -> bool:
    """Return whether a ball has another hue in each of two exposures. One lamp bank may be brighter than the other."""
    if first.ndim == 2 or second.ndim == 2:
        return False
    side = (max(round(1.3 * radius), 1),) * 2
    cells = [
        resize(cv2.getRectSubPix(frame, side, (centre.real, centre.imag)), (12, 12)) + 20.0 for frame in (first, second)
    ]
    hues = [cell / cell.sum(2, keepdims=True) for cell in cells]
    return bool(np.mean(np.abs(hues[0] - hues[1]).sum(2) > OTHER_HUE) > 0.3)


def ink_differs(first: Grey, second: Grey) -> bool:
    """Return whether one view of a print has ink where the other has paper. A hot spot is brighter than both."""
    darkest, brightest, _, _ = cv2.minMaxLoc(cv2.min(first, second))
    glare = cv2.dilate(cv2.max(first, second), np.ones((3, 3), np.uint8)) > brightest + 0.1 * (255 - brightest) + 4
    changed = (cv2.absdiff(first, second) > 0.45 * (brightest - darkest)) & ~glare
    return bool(np.count_nonzero(changed) > OTHER_INK * first.size)


def has_moved(first: Grey, second: Grey) -> bool:
    """Return whether the ink lies in different places in two exposures of a ball."""
    pair = [cv2.GaussianBlur(shrink(exposure, 128), (3, 3), 0).astype(np.float32) + 8 for exposure in (first, second)]
    evened = [exposure / cv2.blur(exposure, (31, 31)) for exposure in pair]
    paper = cv2.morphologyEx(cv2.min(*evened), cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    one, other = (np.maximum(1 - exposure / paper - MIN_INK_DEPTH / 2, 0) for exposure in evened)
    if np.mean(np.maximum(one, other) > MIN_INK_DEPTH) < 0.004:
        return False
    return float(2 * (one * other).sum()) < MIN_AGREEMENT * float((one * one + other * other).sum())
