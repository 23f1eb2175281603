"""Tell from its lines that a grid is no standard Sudoku."""

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey
from numbra.frontend.image import shrink
from numbra.frontend.sudoku.cells import find_lines, find_quads
from numbra.frontend.sudoku.glyphs import CELL_PX
from numbra.frontend.sudoku.grid import GridOutline
from numbra.frontend.sudoku.lattice import find_lattices

LINE_REACH_PX = 7  # to each side of a cell's side
HEAVIER = 1.7  # a thick line has this many times the ink of a thin one
STRAY_SIDES = 10  # a jigsaw has at least this many thick sides off the box lines, and as many thin ones on them
UNRULED = 0.2  # of the usual ink of a side
SEARCHED_PX = (640, 1200)
CLOSED = 0.7  # the share of a grid's cells that must be found to count them
CLOSED_IF_LARGER = 0.45  # its digits fill more of their cells, and often touch the lines
LARGEST = 25


def measure_sides(squared: Grey) -> Array:
    """Return the ink (2, 8, 9) of the inner sides of a squared grid's cells: the level lines, then the plumb ones."""
    inks = []
    for way in (squared, cv2.transpose(squared)):
        ridge = cv2.morphologyEx(way, cv2.MORPH_BLACKHAT, np.ones((2 * LINE_REACH_PX + 1, 1), np.uint8))
        bands = ridge[CELL_PX - LINE_REACH_PX : -LINE_REACH_PX].reshape(8, CELL_PX, 9, CELL_PX)[:, : 2 * LINE_REACH_PX]
        inks.append(np.median(bands.sum(1), axis=2))
    return np.array(inks)


def boxes_are_broken(sides: Array) -> bool:
    """Return whether the thick lines wander, and do not part the grid into boxes."""
    ink, on_box = sides + 10, np.arange(1, 9) % 3 == 0
    thin, thick = np.percentile(ink, (25, 85))
    heavy = ink > np.sqrt(thin * thick)
    broken = heavy.any(2, keepdims=True) & ~heavy.all(2, keepdims=True)
    strays = min((heavy & broken)[:, ~on_box].sum(), (~heavy)[:, on_box].sum())
    return bool(thick > HEAVIER * thin and strays >= STRAY_SIDES)


def unruled_cells(sides: Array) -> list[int]:
    """Return the cells that have lost several of their sides, as under a dialog. A jigsaw has none."""
    missing = np.pad(sides < UNRULED * np.median(sides), ((0, 0), (1, 1), (0, 0))).astype(int)
    level, plumb = missing[:, :-1] + missing[:, 1:]
    cells: list[int] = np.flatnonzero(level + plumb.T >= 2).tolist()
    return cells


def other_size(grey: Grey, grid: GridOutline | None) -> int | None:
    """Return the side of the largest square grid that is wholly in view, if that is not nine. It must hold `grid`."""
    for longest_px in SEARCHED_PX:
        small = shrink(grey, longest_px)
        for lattice in find_lattices(find_quads(find_lines(small, 3)), count=1):
            (left, right), (top, bottom) = map(_ruled_span, lattice.places.T)
            side = round(right - left)
            corners = lattice.to_picture(np.array([[left, top], [right, top], [right, bottom], [left, bottom]]))
            if side != round(bottom - top) or side > LARGEST:
                continue
            closed = len(lattice.places) / side**2
            outline = (corners * len(grey) / len(small)).astype(np.float32)
            holds = not grid or cv2.pointPolygonTest(outline, grid.crossings[5, 5].tolist(), False) > 0
            if side > 9 and holds and closed > CLOSED_IF_LARGER:
                return side
            # A smaller one that reaches the picture's edge may be what shows of a 9×9.
            margin = 0.05 * longest_px
            is_inside = np.all((corners > margin) & (corners < np.subtract(small.shape[::-1], margin)))
            if 3 < side < 9 and not grid and closed > CLOSED and (side in (4, 6) or is_inside):
                return side
    return None


def _ruled_span(places: Array) -> tuple[float, float]:
    """Return where the rows or columns of a lattice begin and end, without those of a few stray patches."""
    lines, counts = np.unique(places, return_counts=True)
    ruled = lines[counts > counts.max() / 4]
    return ruled[0] - 0.5, ruled[-1] + 0.5
