"""Square the grid, and isolate what is in each of its 81 cells."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey, Ink, Picture
from numbra.frontend.crop import Box, find_ink, make_crop
from numbra.frontend.image import shrink, to_grey
from numbra.frontend.sudoku.grid import GridOutline, square

CELL_PX = 48
MIDDLE = (CELL_PX - 1) / 2
RIM_PX, CORE_PX = 3, 13  # from a cell's side: where lines lie, and where every digit reaches
STROKE_PX, LINE_PX = 21, 45
FAINTEST = 0.16  # of a typical digit's ink
INK_LEVEL = 0.45  # of the cell's own strongest ink
FEWEST_GIVENS = 17


@dataclass(frozen=True)
class Glyph:
    """The ink in one cell. `depth` is its contrast, `colour` its BGR, and `paper` the grey level around it."""

    row: int
    column: int
    ink: Ink
    box: Box
    depth: float
    stroke_px: float
    colour: Array
    paper: int

    def turned(self, quarters: int) -> "Glyph":
        """Return the glyph once the whole grid is turned anticlockwise."""
        row, column, box = self.row, self.column, self.box
        for _ in range(quarters):
            row, column, box = 8 - column, row, Box(box.top, CELL_PX - box.right, box.bottom, CELL_PX - box.left)
        return replace(self, row=row, column=column, ink=np.rot90(self.ink, quarters), box=box)

    def within(self, window: Box) -> "Glyph":
        """Return the glyph bounded anew, by all the ink in a window, however faint or broken."""
        ink = self.ink[window.top : window.bottom, window.left : window.right]
        box = Box.around(ink > 0.6 * INK_LEVEL * ink.max(), window.left, window.top)
        return replace(self, box=box, depth=float(ink.max())) if box else self

    def crop(self) -> Grey:
        return make_crop(self.ink, self.box)


@dataclass(frozen=True)
class Sheet:
    """A squared grid. `flat` says that its paper has no grain or shade, as in a screenshot."""

    picture: Picture
    ink: Ink
    glyphs: list[Glyph]
    flat: bool
    dark_theme: bool
    chequered: bool  # it has black squares, as a crossword has


def read_sheet(picture: Picture, grid: GridOutline) -> Sheet:
    oversize = np.sqrt(grid.area) / (9 * CELL_PX)
    small = shrink(picture, max(picture.shape[:2]) / 2 ** int(np.log2(max(oversize * 1.3, 1))))
    zoom = np.array(small.shape[1::-1]) / picture.shape[1::-1]
    squared = square(small, (grid.crossings + 0.5) * zoom - 0.5, CELL_PX)
    grey = to_grey(squared)
    smooth = cv2.GaussianBlur(grey, (3, 3), 0)

    samples = _cells(smooth)[:, :, 6:-6:2, 6:-6:2]
    levels = np.sort(samples.reshape(9, 9, -1), axis=2, kind="stable").astype(int)
    paper, grain = levels[..., 162], levels[..., 200] - levels[..., 124]  # of 324
    flat = bool(np.mean(grain == 0) > 0.7)
    darker, lighter = paper - levels[..., 6], levels[..., -7] - paper
    dark_theme = bool(lighter.sum() > darker.sum())
    usual, other = (lighter, darker) if dark_theme else (darker, lighter)

    # A highlight may swap ink and paper. The edge of a shadow does not, and it also crosses the cell's margin.
    margin = np.concatenate([samples[:, :, [0, -1]], samples.swapaxes(2, 3)[:, :, [0, -1]]], 2).reshape(9, 9, -1)
    even = np.mean(np.abs(margin - paper[..., None]) < 0.15 * other[..., None], axis=2) > 0.85
    swapped = even & (other > 2.5 * usual) & (other > 0.5 * _typical(usual))
    dark_on_light = grey.copy()
    inverted = swapped ^ dark_theme
    _cells(dark_on_light)[inverted] ^= 255
    if flat:  # nothing is lighter than the paper but a halo round a digit
        dark_on_light = cv2.min(dark_on_light, _spread(np.where(inverted, 255 - paper, paper)))
    ink = _without_lines(dark_on_light)

    soft = _cells(cv2.GaussianBlur(ink, (3, 3), 0))
    core, whole = (soft[:, :, inset:-inset, inset:-inset].max((2, 3)) for inset in (CORE_PX, 2 * RIM_PX + 1))
    peaks = np.minimum(np.where(core > 0.5 * whole, core, whole), _typical(core))
    colours = _cells(squared)
    glyphs = [
        glyph
        for row, column in np.argwhere(peaks > max(FAINTEST * _typical(core), 0.02)).tolist()
        if (
            glyph := _isolate(
                row, column, _cells(ink)[row, column], peaks[row, column], colours[row, column], int(paper[row, column])
            )
        )
    ]
    black = paper < 0.4 * cv2.dilate(paper.astype(np.uint8), np.ones((3, 3), np.uint8))
    return Sheet(squared, ink, glyphs, flat, dark_theme, bool(black.sum() >= 6))


def _cells(sheet: Array) -> Array:
    """Return a view (row, column, y, x, …) of a squared picture."""
    return sheet.reshape(9, CELL_PX, 9, CELL_PX, *sheet.shape[2:]).swapaxes(1, 2)


def _spread(per_cell: Array) -> Grey:
    return per_cell.astype(np.uint8).repeat(CELL_PX, 0).repeat(CELL_PX, 1)


def _typical(per_cell: Array) -> float:
    return float(np.sort(per_cell, axis=None)[-FEWEST_GIVENS * 2 // 3])


def _without_lines(grey: Grey) -> Ink:
    """Return the ink less every straight run that is longer than a digit can be."""
    ink = find_ink(grey, STROKE_PX)
    levels = cv2.convertScaleAbs(ink, alpha=255)
    level, plumb = (
        cv2.morphologyEx(levels, cv2.MORPH_OPEN, np.ones(run, np.uint8)) for run in ((1, LINE_PX), (LINE_PX, 1))
    )
    levels = cv2.subtract(levels, cv2.max(level, plumb))
    # Grain makes the whole cell look faintly inked.
    haze = np.sort(_cells(levels)[:, :, 6:-6:3, 6:-6:3].reshape(9, 9, -1), axis=2, kind="stable")[..., 144 * 2 // 5]
    return cv2.subtract(levels, _spread(haze)) * np.float32(1 / 255)


def _isolate(row: int, column: int, ink: Ink, peak: float, pixels: Picture, paper: int) -> Glyph | None:
    """Keep the main region, and the pieces that thin strokes have left beside it; strip lines and specks."""
    inked = np.zeros((CELL_PX, CELL_PX), np.uint8)
    inner = np.s_[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX]
    inked[inner] = ink[inner] > INK_LEVEL * peak
    count, labels, stats, _ = cv2.connectedComponentsWithStats(inked)
    pieces = {}
    for label, (x, y, width, height, area) in enumerate(stats.tolist()):
        central = x < CELL_PX - CORE_PX and x + width > CORE_PX and y < CELL_PX - CORE_PX and y + height > CORE_PX
        on_rim = min(x, y) <= RIM_PX or max(x + width, y + height) >= CELL_PX - RIM_PX
        frame = max(width, height) >= CELL_PX - 2 * RIM_PX - 2 and not np.any(
            labels[CORE_PX:-CORE_PX, CORE_PX:-CORE_PX] == label
        )
        if label and area >= 5 and (central or not on_rim) and not frame:
            pieces[label] = (Box(x, y, x + width, y + height), area * (4 if central else 1))
    if not pieces:
        return None
    order = sorted(pieces, key=lambda label: -pieces[label][1])
    box, kept = pieces[order[0]][0], np.zeros(count, bool)
    kept[order[0]] = True
    for label in order[1:]:
        piece = pieces[label][0]
        if max(piece.left - box.right, box.left - piece.right, piece.top - box.bottom, box.top - piece.bottom) <= 2:
            box, kept[label] = Box.union([box, piece]), True
    if max(box.width, box.height) < 6:
        return None
    mask = kept.take(np.asarray(labels, int))
    strokes = ink[mask]
    depth = float(strokes.max())
    pixels = pixels.reshape(CELL_PX, CELL_PX, -1)
    colour = np.broadcast_to(pixels[mask][strokes >= 0.85 * depth].mean(0), 3)
    edge = np.hypot(
        np.diff(ink[box.top - 1 : box.bottom + 1, box.left - 1 : box.right], axis=0),
        np.diff(ink[box.top - 1 : box.bottom, box.left - 1 : box.right + 1], axis=1),
    )
    stroke_px = 2 * float(ink[box.top : box.bottom, box.left : box.right].sum() / edge.sum())
    return Glyph(row, column, ink, box, depth, stroke_px, colour, paper)
