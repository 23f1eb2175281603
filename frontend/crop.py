"""The crop contract: the one way from ink to what a recognizer sees, for reading and for training alike."""

from typing import NamedTuple

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Crops, Grey, Ink, Mask

CROP_CONTRACT = 1  # raise it when a change here makes older models misread
CROP_WIDTH, CROP_HEIGHT = 30, 46
GLYPH_HEIGHT_PX = 34  # leaves room for a bold digit nearly as wide as it is tall
DARK_NOISE = 8  # grey levels, added to the paper so that noise in the dark is not ink
HALO_PX = 1  # kept around a box, since soft edges fall below the threshold that found it


class Box(NamedTuple):
    """Pixel bounds; `right` and `bottom` are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, mask: Mask, left: int = 0, top: int = 0) -> "Box | None":
        """Return the bounds of a mask whose own corner lies at (left, top), or None if it is empty."""
        x, y, width, height = cv2.boundingRect(np.ascontiguousarray(mask).view(np.uint8))
        return cls(left + x, top + y, left + x + width, top + y + height) if width else None

    @classmethod
    def union(cls, boxes: list["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right - 1) / 2, (self.top + self.bottom - 1) / 2


def find_ink(grey: Grey, stroke_px: int) -> Ink:
    """Return the share of the local paper's light that strokes up to `stroke_px` wide take away."""
    paper = _find_paper(grey, stroke_px)
    return np.asarray(cv2.subtract(paper, grey) / (paper + np.float32(DARK_NOISE)))


def find_ink_levels(grey: Grey, stroke_px: int) -> Grey:
    """Return the same share in 255ths, which is many times faster on a whole page."""
    paper = _find_paper(grey, stroke_px)
    return cv2.divide(cv2.subtract(paper, grey), cv2.convertScaleAbs(paper, beta=DARK_NOISE), scale=255)


def _find_paper(grey: Grey, stroke_px: int) -> Grey:
    return cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((stroke_px | 1, stroke_px | 1), np.uint8))


def make_crop(ink: Ink, box: Box) -> Grey:
    """Return the ink in `box` as a crop: bright on dark, at full contrast, centred, at the fixed glyph height."""
    left, top = max(box.left - HALO_PX, 0), max(box.top - HALO_PX, 0)
    patch = ink[top : box.bottom + HALO_PX, left : box.right + HALO_PX]
    scale = GLYPH_HEIGHT_PX / box.height
    x, y = box.centre
    shift_x, shift_y = (CROP_WIDTH - 1) / 2 - scale * (x - left), (CROP_HEIGHT - 1) / 2 - scale * (y - top)
    crop = cv2.warpAffine(patch, np.array([[scale, 0, shift_x], [0, scale, shift_y]]), (CROP_WIDTH, CROP_HEIGHT))
    return cv2.convertScaleAbs(crop, alpha=255 / max(cv2.norm(crop, cv2.NORM_INF), 1e-3))


def find_pieces(mask: Mask) -> tuple[Array, dict[int, Box], list[int]]:
    """Return the connected pieces of a mask: a picture of their labels, their bounds, and their areas by label."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), ltype=cv2.CV_16U)
    rows = stats.tolist()
    boxes = {label: Box(x, y, x + width, y + height) for label, (x, y, width, height, _) in enumerate(rows) if label}
    return labels, boxes, [row[-1] for row in rows]


def select_pieces(labels: Array, chosen: list[int]) -> Mask:
    mask = labels == chosen[0]
    for label in chosen[1:]:
        mask |= labels == label
    return np.asarray(mask)


def stack_crops(crops: list[Grey]) -> Crops:
    """Return one batch, which may be empty."""
    return np.array(crops, np.uint8).reshape(-1, CROP_HEIGHT, CROP_WIDTH)
