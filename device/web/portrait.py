"""A ball's own picture, cut from the files of a look."""

import cmath
import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from numbra.ball.evidence import TEXTS
from numbra.ball.search import BallView
from numbra.device.journal.records import Look
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.exposures import merge
from numbra.frontend.ball.sphere import project
from numbra.frontend.image import load_photo, shrink, to_colour
from numbra.reader import Reader

SIDE_PX = 480
MARGIN = 1.04  # in radii
LEAST_CHANCE = 0.01  # that a print shows the number; under this, the picture stays as it was taken


def jpeg(picture: Picture) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def whole(files: Sequence[Path], side_px: int) -> Picture:
    return shrink(merge([load_photo(file, 4000).pixels for file in files]), side_px)


def clearest_first(looks: Sequence[Look]) -> list[Look]:
    """Put the looks that read a number first, and the latest of those before the others."""
    return sorted(looks, key=lambda look: (look.number is None, -look.id))


def lean_deg(view: BallView | None, number: int) -> float:
    """Return how far clockwise a number leans on the print that shows it best, and nearest the camera."""
    texts = [index for index, text in enumerate(TEXTS) if int(text) == number]
    best, lean = LEAST_CHANCE, 0.0
    for seen in view.prints if view else ():
        pose, marked = seen.judged.pose, math.tanh(seen.judged.mark_odds / 2)
        for way, sign in enumerate((1, -1)):  # 88 and 69 read both ways up, so the mark counts too
            chance = seen.chances[way, texts].sum() * (1 + sign * marked / 2) * math.cos(math.radians(pose.tilt_deg))
            if chance > best:
                left, right = project(pose.to_map(sign * np.array([-0.5, 0.5], complex)))
                best, lean = chance, math.degrees(cmath.phase(right - left))
    return lean


def portrait(folder: Path, looks: Sequence[Look], number: int, reader: Reader) -> Picture | None:
    """Return the ball alone, so that no ball beside it shows before it is called. None if no look found it.

    It is turned so that the number as which it is called stands upright, even after a correction.
    """
    for look in clearest_first(looks):
        if look.pictures and look.circle:
            x, y, radius = look.circle
            side = max(round(2 * MARGIN * radius), 2)
            picture = whole([folder / name for name in look.pictures], 8000)
            ball = cv2.getRectSubPix(to_colour(picture), (side,) * 2, (x, y))
            turn = cv2.getRotationMatrix2D(((SIDE_PX - 1) / 2,) * 2, lean_deg(reader.trace_ball(ball).view, number), 1)
            mask = cv2.circle(np.zeros((SIDE_PX, SIDE_PX), np.uint8), (SIDE_PX // 2,) * 2, SIDE_PX // 2, 255, -1)
            ball = cv2.resize(shrink(ball, SIDE_PX), (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_CUBIC)
            ball = cv2.warpAffine(ball, turn, (SIDE_PX, SIDE_PX), borderMode=cv2.BORDER_REPLICATE)
            return cv2.bitwise_and(ball, ball, mask=mask)
    return None
