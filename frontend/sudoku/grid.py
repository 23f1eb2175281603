"""Find Sudoku grids: the nine by nine cells of a lattice that are best ruled, and their 10×10 crossings."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey
from numbra.frontend.image import shrink
from numbra.frontend.sudoku.cells import draw_edges, find_lines, find_quads
from numbra.frontend.sudoku.lattice import Lattice, find_lattices
from numbra.frontend.sudoku.mesh import Mesh


class Search(NamedTuple):
    """One way to look for cells. `faintest` is a line's least depth, in grey levels."""

    longest_px: int
    faintest: int
    any_edge: bool = False  # counts as a line
    gap_px: int = 1  # that a line may have


SEARCHES = (  # most pictures need only the first
    Search(320, 2),
    Search(640, 2),
    Search(640, 14),
    Search(900, 6, any_edge=True),
    Search(360, 1),
    Search(1400, 3),
    Search(900, 1),
    Search(1800, 6, any_edge=True),
    Search(900, 6, any_edge=True, gap_px=7),
)
PROBED_PX = 640  # a coarser picture shows the cells, but not just where their lines run
PROBE_PX = 20  # a cell's side while its lines are measured
QUARTER = np.full(PROBE_PX // 4, 4 / PROBE_PX, np.float32)  # the mean along a quarter of a side
OFFSETS = np.linspace(-0.5, 0.5, PROBE_PX, endpoint=False, dtype=np.float32)  # from a side, in cells
NEARNESS = np.clip(1.25 - np.abs(OFFSETS) * 3.5, 0, 1)[:, None, None]
MIN_RULED = 0.62  # the share of the inner cell sides that must show a line
FEWEST_BOXES, BY_BOXES_ALONE = 7, 0.75  # with so many closed boxes, their own lines count for this much
WELL_RULED = 0.88
MOST_CELLS = 72  # a lattice of nine by nine with this many is the grid itself
OPEN_CELLS_COST, NO_BOXES_COST = 0.25, 0.15
PROMINENT = 0.12  # a grid with this share of the picture is not a solution printed beside a larger one
SIDE_AND_NEIGHBOURS = 8 - np.abs(8 - np.abs(np.arange(9)[:, None] + (-1, 0, 1)))  # mirrored at the ends
SIDES_TO_CROSSINGS = (np.eye(9)[:, [0, *range(9)]] + np.eye(9)[:, [*range(9), 8]]) / 2
LARGEST_LATTICE = 40  # cells
MOST_GRIDS = 16
# A window gains for ink in its box lines, and loses for ink in the lines between them. Its border may have none.
BOX_LINES = np.array([0.15, -0.22, -0.22, 0.5, -0.21, -0.21, 0.5, -0.22, -0.22, 0.15], np.float32)
BOX_WORTH, CLEAR_BOXES = 20, 0.3  # in ruled sides; and the contrast of box lines that are a third heavier


@dataclass(frozen=True)
class GridOutline:
    """`crossings` (10, 10, 2) are x and y in the picture, by row and column, not yet upright."""

    crossings: Array
    ruled: float  # from 0 to 1: how clearly its lines and boxes show, and how many of its cells they close

    @property
    def corners(self) -> Array:
        return self.crossings[[0, 0, -1, -1], [0, -1, -1, 0]]

    @property
    def area(self) -> float:
        return float(cv2.contourArea(self.corners.astype(np.float32)))

    def overlaps(self, other: "GridOutline") -> bool:
        """Return whether this grid holds the middle of any of the other's boxes."""
        corners, middles = (
            self.corners.astype(np.float32),
            (other.crossings[1::3, 1::3] + other.crossings[2::3, 2::3]) / 2,
        )
        return any(cv2.pointPolygonTest(corners, middle, False) > 0 for middle in middles.reshape(-1, 2).tolist())


def find_grids(grey: Grey, every: bool = False) -> list[GridOutline]:
    """Return the grids in a picture, largest first.

    Unless `every` one is wanted, a large, clear one ends the search.
    """
    grids: list[GridOutline] = []
    for longest_px, faintest, any_edge, gap_px in SEARCHES:
        small = shrink(grey, max(longest_px, PROBED_PX))
        small = draw_edges(small) if any_edge else small
        coarse, zoom = shrink(small, longest_px), np.divide(grey.shape, small.shape)[::-1]
        patches = find_quads(find_lines(coarse, faintest), gap_px).scaled(np.divide(small.shape, coarse.shape)[::-1])
        for lattice in find_lattices(patches, count=MOST_GRIDS if every else 3):
            # Where thin lines are too faint to close a cell, the patches are the boxes.
            for cells_per_patch in (1, 3) if np.ptp(lattice.places, axis=0).max() < 3 else (1,):
                for grid in _windows(small, lattice, cells_per_patch):
                    grids.append(GridOutline((grid.crossings + 0.5) * zoom - 0.5, grid.ruled))
        if not every and any(grid.ruled >= WELL_RULED and grid.area > PROMINENT * grey.size for grid in grids):
            break
    distinct: list[GridOutline] = []
    for grid in sorted(grids, key=lambda grid: -grid.ruled):
        if not any(other.overlaps(grid) or grid.overlaps(other) for other in distinct):
            distinct.append(grid)
    return sorted(distinct, key=lambda grid: -grid.area)


def _windows(grey: Grey, lattice: Lattice, cells_per_patch: int) -> Iterator[GridOutline]:
    """Yield the best block of nine by nine cells, and then any other that does not overlap it."""
    # Every window that shares most of the lattice, in cells, with one more cell all round to see the border in.
    low, high = lattice.places.min(0) * cells_per_patch, (lattice.places.max(0) + 1) * cells_per_patch
    if (high - low).max() > LARGEST_LATTICE:
        return
    certain = (high - low == 9).all() and len(lattice.places) >= MOST_CELLS
    spare = np.maximum(9 - (high - low), 0 if certain else 1) + 1
    columns, rows = (np.arange(start, stop + 1) for start, stop in zip(low - spare, high + spare, strict=True))
    points = (columns + 1j * rows[:, None]).view(float).reshape(len(rows), -1, 2)
    mesh = lattice.to_picture(points / cells_per_patch - 0.5)
    step = int(np.hypot(*(mesh[len(rows) // 2, 1] - mesh[len(rows) // 2, 2])) / PROBE_PX)
    soft = cv2.blur(grey, (min(step, 15) | 1,) * 2) if step > 1 else grey  # or a hairline may fall between the samples
    probe = Mesh(mesh, PROBE_PX).square(soft)
    (across, drop, level_ink), (down, shift, plumb_ink) = _measure_lines(probe), _measure_lines(cv2.transpose(probe))

    # A window scores by the lines within it. Its border counts for less, as some grids have none.
    weights = np.ones((10, 9), np.float32)
    weights[[0, -1]] = 0.4
    scores = _over_windows(across, weights) + _over_windows(down, weights).T
    boxes = np.stack([_box_contrast(level_ink), _box_contrast(plumb_ink).T])
    scores += BOX_WORTH * boxes.sum(0)
    while np.isfinite(scores.max()):
        top, left = divmod(int(scores.argmax()), scores.shape[1])
        scores[max(top - 8, 0) : top + 9, max(left - 8, 0) : left + 9] = -np.inf
        level, plumb = np.s_[top : top + 10, left + 1 : left + 10], np.s_[left : left + 10, top + 1 : top + 10]
        inner = np.stack([across[level][1:-1], down[plumb][1:-1]])
        by_cell = inner.mean(1)
        if cells_per_patch == 3 and len(lattice.places) >= FEWEST_BOXES:  # moiré can drown the thin lines
            by_cell = np.maximum(by_cell, BY_BOXES_ALONE * inner[:, 2::3].mean(1))
        clear = float(by_cell.sum()) / by_cell.size
        if clear < MIN_RULED or by_cell[:, ::8].min() < 0.25:  # lines must run on through the outer cells
            return
        nudge = np.stack([_along_lines(shift[plumb], down[plumb]).T, _along_lines(drop[level], across[level])], 2)
        crossings = points[top + 1 : top + 11, left + 1 : left + 11] + nudge
        crossings = lattice.to_picture(crossings / cells_per_patch - 0.5)
        middles = (crossings[:-1, :-1] + crossings[1:, 1:]) / 2
        if np.all((middles > 0) & (middles < grey.shape[::-1])):  # or the frame would hide givens
            unboxed = 0 if certain else max(1 - boxes[:, top, left].min() / CLEAR_BOXES, 0)  # it may have slid
            doubt = OPEN_CELLS_COST * max(1 - len(lattice.places) / 54, 0) + NO_BOXES_COST * min(unboxed, 1.5)
            corner = points[top + 1, left + 1]
            own = Lattice.of_block(middles) if cells_per_patch == 3 else lattice.within(corner, corner + 9)
            yield _refitted(GridOutline(crossings, clear - doubt), grey, own)


def _refitted(grid: GridOutline, grey: Grey, own: Lattice | None) -> GridOutline:
    """Return a grid that is placed by its own cells alone, and by all of them.

    A keypad beside it would bend its lines, and the middles of nine boxes place its corners badly.
    """
    for other in islice(_windows(grey, own, 1), 1) if own else ():
        if np.abs(other.crossings - grid.crossings).mean() < np.sqrt(grid.area) / 9 / 2:
            return GridOutline(other.crossings, grid.ruled)
    return grid


def _over_windows(sides: Array, weights: Array) -> Array:
    return cv2.filter2D(sides[:, 1:-1], -1, weights, anchor=(0, 0))[:-9, :-8]


def _box_contrast(ink: Array) -> Array:
    """Return, for each window, from -1 to 1, how much heavier its box lines are than its others, a box at a time."""
    weights = BOX_LINES[:, None] * np.ones(3, np.float32)
    signed, whole = (cv2.filter2D(ink[:, 1:-1], -1, each, anchor=(0, 0))[:-9] for each in (weights, np.abs(weights)))
    contrast = (2 * signed / (whole + 0.3)).clip(-1, 1)
    return np.asarray((contrast[:, :-8] + contrast[:, 3:-5] + contrast[:, 6:-2]) / 3)


def _measure_lines(probe: Grey) -> tuple[Array, Array, Array]:
    """Return, for the level side below each cell, how clearly it is ruled, how far off it is, and its ink."""
    rows, columns = len(probe) // PROBE_PX, probe.shape[1] // PROBE_PX
    quarters = (probe.reshape(-1, len(QUARTER)).astype(np.float32) @ QUARTER).reshape(len(probe), -1)
    ridge = cv2.morphologyEx(quarters, cv2.MORPH_BLACKHAT, np.ones((9, 1), np.uint8))
    ridge = cv2.erode(cv2.dilate(ridge, np.ones((2, 1), np.uint8)), np.ones((1, 4), np.uint8), anchor=(0, 0))[:, ::4]
    bands = ridge[PROBE_PX // 2 : -PROBE_PX // 2].reshape(rows - 1, PROBE_PX, columns).swapaxes(0, 1).copy()
    near = bands * NEARNESS
    depth, clutter = near.max(0), np.sort(bands, axis=0)[PROBE_PX // 2]
    core = np.maximum(near - 0.6 * depth, 0) + 1e-6
    clear = ((depth - 2 * clutter - 0.7) / 2).clip(0, 1)
    return clear, (core * OFFSETS[:, None, None]).sum(0) / core.sum(0), near.sum(0)


def _along_lines(offsets: Array, clear: Array) -> Array:
    """Return each line's offset at its ten crossings, from those of its nine sides, without strays."""
    steady = np.sort(np.where(clear > 0.3, offsets, 0)[:, SIDE_AND_NEIGHBOURS], axis=2)[..., 1]
    return np.asarray(steady @ SIDES_TO_CROSSINGS)
