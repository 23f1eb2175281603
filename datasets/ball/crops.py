"""Training crops from whole rendered balls, as the front end really cuts them.

They are slower to make than those of `crops`, but show what a glyph alone does not: the blur near the limb, and
the likenesses of digits that a wrong angle or a wrong split produces.
"""

from collections.abc import Iterator

import numpy as np

from numbra.datasets.ball.cases import BallCase, plain_case
from numbra.datasets.ball.make import Make
from numbra.datasets.crops import TURNED_DEG, pick
from numbra.datasets.fonts.catalogue import Fonts
from numbra.frontend.arrays import Grey
from numbra.frontend.ball.candidates import Candidate, find_candidates
from numbra.frontend.ball.flat_print import FlatPrint
from numbra.frontend.ball.mark import score_marks
from numbra.frontend.ball.scene import BallScene
from numbra.frontend.classes import OTHER
from numbra.frontend.crop import GLYPH_HEIGHT_PX, Box
from numbra.numbers import HALF_TURNED

LEGIBLE_TILT_DEG = 64
WRONG_ANGLES = 2  # for each print, each with its half turn
STROKE_WIDTH = 0.36  # in digit heights: anything narrower may be an honest 1


def ball_crops(makes: tuple[Make, ...], fonts: Fonts, rng: np.random.Generator) -> Iterator[tuple[Grey, int]]:
    """Yield crops with their classes, without end."""
    while True:
        case = plain_case(pick(makes, rng), fonts, max(rng.uniform(-0.5, 1), 0), rng)
        view = BallScene(case.exposures[: 1 if rng.random() < 0.2 else 2]).full_search()
        for flat in view.faces if view else ():
            if (upright := _true_angle(case, flat)) is None:
                continue
            marks, text = score_marks(flat), str(case.ball.number)
            angle = (upright + rng.normal(0, 3)) % 360
            for candidate in find_candidates(flat, marks, [angle]):
                yield from _label(candidate, text, candidate.layout.angle_deg == angle)
            wrong = (upright + rng.uniform(TURNED_DEG, 180 - TURNED_DEG, WRONG_ANGLES)) % 360
            for candidate in find_candidates(flat, marks, wrong.tolist()):
                if rng.random() < 0.4:
                    yield from ((crop, OTHER) for crop in candidate.crops if not _is_stroke(crop))


def _true_angle(case: BallCase, flat: FlatPrint) -> float | None:
    """Return the angle that turns the print upright, or None if the front end found something that is no print."""
    frames = case.ball.frames @ case.pose.T
    _, down, out = frames[np.argmax(frames[:, 2] @ flat.place.centre)]
    if out @ flat.place.centre < np.cos(np.radians(8)):
        return None
    x, y, _ = down @ flat.place.axes
    return float(np.degrees(np.arctan2(-x, y)))


def _label(candidate: Candidate, text: str, upright: bool) -> Iterator[tuple[Grey, int]]:
    """Yield the crops of a candidate at the true angle or its half turn, where their class is beyond doubt."""
    if len(candidate.crops) != len(text) or candidate.bridge or candidate.layout.stray or abs(candidate.offset) > 0.15:
        return
    for crop, tilt, digit in zip(candidate.crops, candidate.tilts_deg, text if upright else text[::-1], strict=True):
        if tilt < LEGIBLE_TILT_DEG and upright:
            yield crop, int(digit)
        elif tilt < LEGIBLE_TILT_DEG and int(digit) not in HALF_TURNED and not _is_stroke(crop):
            yield crop, OTHER


def _is_stroke(crop: Grey) -> bool:
    box = Box.around(crop > 127)
    return not box or box.width < STROKE_WIDTH * GLYPH_HEIGHT_PX
