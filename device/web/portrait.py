"""A ball's own picture, cut from the files of a look."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from numbra.device.journal.records import Look
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.exposures import merge
from numbra.frontend.image import load_photo, shrink, to_colour

SIDE_PX = 480
MARGIN = 1.04  # in radii


def jpeg(picture: Picture) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def whole(files: Sequence[Path], side_px: int) -> Picture:
    return shrink(merge([load_photo(file, 4000).pixels for file in files]), side_px)


def clearest_first(looks: Sequence[Look]) -> list[Look]:
    """Put the looks that read a number first, and the latest of those before the others."""
    return sorted(looks, key=lambda look: (look.number is None, -look.id))


def portrait(folder: Path, looks: Sequence[Look]) -> Picture | None:
    """Return the ball alone, so that no ball beside it shows before it is called. None if no look found it."""
    for look in clearest_first(looks):
        if look.pictures and look.circle:
            x, y, radius = look.circle
            side = max(round(2 * MARGIN * radius), 2)
            ball = cv2.getRectSubPix(
                to_colour(whole([folder / name for name in look.pictures], 8000)), (side,) * 2, (x, y)
            )
            mask = cv2.circle(np.zeros((SIDE_PX, SIDE_PX), np.uint8), (SIDE_PX // 2,) * 2, SIDE_PX // 2, 255, -1)
            ball = cv2.resize(shrink(ball, SIDE_PX), (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_CUBIC)
            return cv2.bitwise_and(ball, ball, mask=mask)
    return None
