"""Find the ink in a whole frame that may be a print, so that it can propose a ball whose rim is faint or hidden."""

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey, Picture
from numbra.frontend.ball.exposures import whiteness
from numbra.frontend.crop import find_ink_levels
from numbra.frontend.image import shrink

SIDE_PX, COARSER = 320, 3  # the frame's longer side, and how much smaller it is made again for large glyphs
STROKE_PX = 9
LEAST_INK = 70  # of 255
SPAN_PX = (9, 32)  # of a glyph's box, corner to corner
FILL = (0.3, 0.8)  # of that box: an arc fills less, and a hot spot more
NARROWEST = 0.4  # its shorter side over its longer one


def find_lettering(frame: Picture) -> tuple[Array, Array]:
    """Return the complex middles and the spans of the dark and light pieces of a glyph's shape, in frame pixels."""
    fine = whiteness(shrink(frame, SIDE_PX))
    middles, spans = [], []
    for grey in (fine, shrink(fine, SIDE_PX / COARSER)):
        zoom = max(frame.shape[:2]) / max(grey.shape)
        for at, span in (_dark_glyphs(grey), _dark_glyphs(~grey)):
            middles.append(zoom * at)
            spans.append(zoom * span)
    return np.concatenate(middles), np.concatenate(spans)


def _dark_glyphs(grey: Grey) -> tuple[Array, Array]:
    mask = cv2.threshold(find_ink_levels(grey, STROKE_PX), LEAST_INK, 1, cv2.THRESH_BINARY)[1]
    left, top, width, height, area = cv2.connectedComponentsWithStats(mask, ltype=cv2.CV_16U)[2][1:].T
    spans, fill = np.hypot(width, height), area / (width * height)
    is_glyph = (spans > SPAN_PX[0]) & (spans < SPAN_PX[1]) & (fill > FILL[0]) & (fill < FILL[1])
    is_glyph &= np.minimum(width, height) > NARROWEST * np.maximum(width, height)
    return (left + width / 2 + 1j * (top + height / 2))[is_glyph], spans[is_glyph]
