"""Redraw a font's glyphs as another typeface might have them. Few of the world's balls are set in an open font."""

import cv2
import numpy as np

from numbra.frontend.arrays import Grey

MARGIN_PX = 10
BEND = 0.035  # the spread by which the parts of a glyph shift, in its heights
LONG_FLAG = (0.17, 0.35), (0.12, 0.3), (-0.08, 0.2)  # a flag's reach, pen and droop, in heights; under 0 it is level
FLAGGED_SHARE, CROSSED_SHARE = 0.3, 0.04  # of the styles: with such a 1, and with a bar through the 7
OPEN_SHARE, STRESSED_SHARE = 0.1, 0.15  # with a 4 that is open at the top, and with heavy stems and thin bars


def restyle(glyph: Grey, text: str, stem_px: float, style: int) -> Grey:
    """Return a glyph bent, and with its strokes thickened, thinned or rounded. One `style` treats all glyphs alike."""
    rng = np.random.default_rng(style)
    rounding, level, quirk = stem_px * rng.uniform(0.05, 0.25), rng.uniform(60, 140), rng.random()
    if text == "1" and quirk < FLAGGED_SHARE:
        glyph = long_flagged_one(len(glyph), stem_px, rng)
    elif text == "7" and quirk > 1 - CROSSED_SHARE:
        glyph, (height, width) = glyph.copy(), glyph.shape
        glyph[height // 2 : height // 2 + round(0.6 * stem_px), width // 6 : width - width // 12] = 255
    elif text == "4" and rng.random() < OPEN_SHARE:
        glyph = open_four(len(glyph), stem_px, rng)
    padded = np.pad(glyph, MARGIN_PX)
    if (stress := np.random.default_rng([style, 0]).random() / STRESSED_SHARE) < 1:
        padded = _stressed(padded, stem_px, stress)
    shifts = np.random.default_rng([style, *text.encode()]).normal(0, BEND * len(glyph), (3, 2, 2)) * (0.6, 1)
    shifts[::2, :, 1] *= 0.2  # the top and the foot stay on their lines
    shifts *= 0.3 if text == "1" else 1  # leaning, it would be a 7
    places = np.indices(padded.shape, np.float32)[::-1].transpose(1, 2, 0)
    places = places + cv2.resize(shifts.astype(np.float32), padded.shape[::-1], interpolation=cv2.INTER_CUBIC)
    bent = cv2.remap(padded, np.ascontiguousarray(places), None, cv2.INTER_LINEAR)
    soft = cv2.GaussianBlur(bent, (0, 0), max(rounding, 0.3))
    drawn = np.clip((soft - np.float32(level)) * (1 + rounding) + 127, 0, 255).astype(np.uint8)
    drawn[soft < 16] = 0
    hairlines = bent * (cv2.dilate(drawn, np.ones((5, 5), np.uint8)) < 128)  # they must not vanish
    drawn = np.maximum(drawn, cv2.dilate(hairlines, np.ones((2, 2), np.uint8)))
    left, top, width, height = cv2.boundingRect((drawn > 40).view(np.uint8))
    return drawn[top : top + height, left : left + width] if width else glyph


def long_flagged_one(height_px: int, stem_px: float, rng: np.random.Generator) -> Grey:
    """Return a 1 with a long flag and no foot. Few fonts have one, and blurred it is much like a 7."""
    flag, pen, droop = (max(int(height_px * rng.uniform(*span)), 0) for span in LONG_FLAG)
    glyph, pen = np.zeros((height_px, flag + max(round(stem_px), 3)), np.uint8), min(pen, round(1.2 * stem_px))
    glyph[:, flag:] = 255
    return cv2.fillConvexPoly(glyph, np.array([(0, droop), (flag, 0), (flag, pen), (0, droop + pen)], np.int32), 255)


def open_four(height_px: int, stem_px: float, rng: np.random.Generator) -> Grey:
    """Return a 4 whose stem stops short of its arm. People write it so, but here its strokes are straight and even."""
    pen = int(np.clip(stem_px, 3, 0.22 * height_px))
    width, bar = round(height_px * rng.uniform(0.5, 0.65)) + pen, round(height_px * rng.uniform(0.66, 0.8)) - pen // 2
    glyph, stem = np.zeros((height_px, width), np.uint8), width - pen - round(height_px * rng.uniform(0.04, 0.14))
    lean = rng.uniform(0, 0.8)
    glyph[round(height_px * lean * rng.uniform(0.3, 0.55)) :, stem : stem + pen] = glyph[bar : bar + pen] = 255
    top = round(lean * stem)
    return cv2.fillConvexPoly(glyph, np.array([(top, 0), (top + pen, 0), (pen, bar), (0, bar)], np.int32), 255)


def _stressed(glyph: Grey, stem_px: float, amount: float) -> Grey:
    """Return a glyph with thinner level strokes and wider upright ones, as display type has. No stroke is broken."""
    thinned = cv2.erode(glyph, np.ones((1 + round(0.6 * amount * stem_px), 1), np.uint8))
    depth = cv2.distanceTransform((glyph > 127).view(np.uint8), cv2.DIST_L2, 3)
    spine = (depth > 0) & (depth + 0.5 > cv2.dilate(depth, np.ones((3, 3), np.uint8)))
    kept = np.maximum(thinned, cv2.dilate(glyph * spine, np.ones((2, 1), np.uint8)))
    return np.asarray(cv2.dilate(kept, np.ones((1, 1 + round(min(0.3 * amount * stem_px, 3))), np.uint8)), np.uint8)
