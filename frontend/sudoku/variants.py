"""Tell from its lines that a grid is no standard Sudoku."""

import cv2
import numpy as np

from numbra.frontend.arrays import Grey
from numbra.frontend.image import shrink
from numbra.frontend.sudoku.cells import find_lines, find_quads
from numbra.frontend.sudoku.glyphs import CELL_PX
from numbra.frontend.sudoku.grid import GridOutline
from numbra.frontend.sudoku.lattice import find_lattices

LINE_REACH_PX = 7  # to each side of a cell's side
HEAVIER = 1.7  # a thick line has this many times the ink of a thin one
STRAY_SIDES = 10  # a jigsaw has at least this many thick sides off the box lines, and as many thin ones on them
SEARCHED_PX = (640, 1200)
CLOSED = 0.7  # the share of a grid's cells that must be found to count them
LARGEST = 25


def is_jigsaw(squared: Grey) -> bool:
    """Return whether the thick lines of a squared grid wander, and do not part it into boxes."""
    inks = []
    for way in (squared, cv2.transpose(squared)):
        ridge = cv2.morphologyEx(way, cv2.MORPH_BLACKHAT, np.ones((2 * LINE_REACH_PX + 1, 1), np.uint8))
        bands = ridge[CELL_PX - LINE_REACH_PX : -LINE_REACH_PX].reshape(8, CELL_PX, 9, CELL_PX)[:, : 2 * LINE_REACH_PX]
        inks.append(np.median(bands.sum(1), axis=2))
    ink, on_box = np.array(inks) + 10, np.arange(1, 9) % 3 == 0
    thin, thick = np.percentile(ink, (25, 85))
    heavy = ink > np.sqrt(thin * thick)
    broken = heavy.any(2, keepdims=True) & ~heavy.all(2, keepdims=True)
    strays = min((heavy & broken)[:, ~on_box].sum(), (~heavy)[:, on_box].sum())
    return bool(thick > HEAVIER * thin and strays >= STRAY_SIDES)


def other_size(grey: Grey, grid: GridOutline | None) -> int | None:
    """Return the side of the largest square grid that is wholly in view, if that is not nine. It must hold `grid`."""
    for longest_px in SEARCHED_PX:
        small = shrink(grey, longest_px)
        for lattice in find_lattices(find_quads(find_lines(small, 3)), count=1):
            (left, top), (right, bottom) = lattice.span[0] - 0.5, lattice.span[1] + 0.5
            side = round(float(right - left))
            corners = lattice.to_picture(np.array([[left, top], [right, top], [right, bottom], [left, bottom]]))
            outline = (corners * len(grey) / len(small)).astype(np.float32)
            holds = not grid or cv2.pointPolygonTest(outline, grid.crossings[5, 5].tolist(), False) > 0
            # A smaller one that reaches the picture's edge may be what shows of a 9×9.
            whole = (
                side > 9
                or side in (4, 6)
                or (
                    side > 3
                    and np.all(
                        (corners > 0.05 * longest_px) & (corners < np.subtract(small.shape[::-1], 0.05 * longest_px))
                    )
                )
            )
            square = side == round(bottom - top) and side != 9 and side <= LARGEST
            if square and whole and holds and len(lattice.places) > CLOSED * side * side and (side > 9 or not grid):
                return side
    return None
