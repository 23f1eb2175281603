"""Square the grid, and isolate what is in each of its 81 cells."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey, Ink, Picture
from numbra.frontend.crop import Box, find_ink, find_pieces, make_crop, select_pieces
from numbra.frontend.image import shrink, to_grey
from numbra.frontend.sudoku.grid import GridOutline, square

CELL_PX = 48
RIM_PX, CORE_PX = 3, 13  # from a cell's side: where lines lie, and where every digit reaches
CORE = np.s_[CORE_PX:-CORE_PX, CORE_PX:-CORE_PX]
WITHIN_RIM = np.pad(np.ones((CELL_PX - 2 * RIM_PX,) * 2, bool), RIM_PX)
STROKE_PX, LINE_PX = 21, 45
LINE = np.ones((1, LINE_PX), np.uint8)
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
    colour: tuple[float, ...]
    paper: int

    def turned(self, quarters: int) -> "Glyph":
        """Return the glyph once the whole grid is turned anticlockwise."""
        row, column, ink, (left, top, right, bottom) = self.row, self.column, self.ink, self.box
        for _ in range(quarters):
            row, column, ink = 8 - column, row, ink.T[::-1]
            left, top, right, bottom = top, CELL_PX - right, bottom, CELL_PX - left
        return Glyph(
            row, column, ink, Box(left, top, right, bottom), self.depth, self.stroke_px, self.colour, self.paper
        )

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
    levels = np.sort(samples.reshape(9, 9, -1), axis=2, kind="stable").astype(np.int16)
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

    soft = cv2.GaussianBlur(ink, (3, 3), 0).reshape(9, CELL_PX, -1)
    core, whole = (
        soft[:, edge:-edge].max(1).reshape(9, 9, -1)[..., edge:-edge].max(2) for edge in (CORE_PX, 2 * RIM_PX + 1)
    )
    peaks = np.minimum(np.where(core > 0.5 * whole, core, whole), _typical(core))
    inks, colours, glyphs = _cells(ink), _cells(squared), []
    for row, column in np.argwhere(peaks > max(FAINTEST * _typical(core), 0.02)).tolist():
        at = row, column
        if glyph := _isolate(row, column, inks[at], peaks[at], colours[at], int(paper[at])):
            glyphs.append(glyph)
    black = paper < 0.4 * cv2.dilate(paper.astype(np.uint8), np.ones((3, 3), np.uint8))
    return Sheet(squared, ink, glyphs, flat, dark_theme, bool(black.sum() >= 6))


def _cells(sheet: Array) -> Array:
    """Return a view (row, column, y, x, …) of a squared picture."""
    return sheet.reshape(9, CELL_PX, 9, CELL_PX, *sheet.shape[2:]).swapaxes(1, 2)


def _spread(per_cell: Array) -> Grey:
    return per_cell.astype(np.uint8).repeat(CELL_PX, 1).repeat(CELL_PX, 0)


def _typical(per_cell: Array) -> float:
    return float(np.sort(per_cell, axis=None)[-FEWEST_GIVENS * 2 // 3])


def _without_lines(grey: Grey) -> Ink:
    """Return the ink less every straight run that is longer than a digit can be."""
    levels = cv2.convertScaleAbs(find_ink(grey, STROKE_PX), alpha=255)
    level, plumb = (cv2.morphologyEx(levels, cv2.MORPH_OPEN, run) for run in (LINE, LINE.T))
    levels = cv2.subtract(levels, cv2.max(level, plumb))
    # Grain makes the whole cell look faintly inked.
    haze = np.sort(_cells(levels)[:, :, 6:-6:3, 6:-6:3].reshape(9, 9, -1), axis=2, kind="stable")[..., 144 * 2 // 5]
    return cv2.subtract(levels, _spread(haze)) * np.float32(1 / 255)


def _isolate(row: int, column: int, ink: Ink, peak: float, pixels: Picture, paper: int) -> Glyph | None:
    """Keep the main region, and the pieces that thin strokes have left beside it; strip lines and specks."""
    labels, boxes, areas = find_pieces((ink > INK_LEVEL * peak) & WITHIN_RIM)
    weights = {}
    for label, (left, top, right, bottom) in boxes.items():
        central = max(left, top) < CELL_PX - CORE_PX and min(right, bottom) > CORE_PX
        on_rim = min(left, top) <= RIM_PX or max(right, bottom) >= CELL_PX - RIM_PX
        frame = max(right - left, bottom - top) >= CELL_PX - 2 * RIM_PX - 2 and label not in labels[CORE]
        if areas[label] >= 5 and (central or not on_rim) and not frame:
            weights[label] = areas[label] * (4 if central else 1)
    if not weights:
        return None
    main, *others = sorted(weights, key=lambda label: -weights[label])
    box, kept = boxes[main], [main]
    for label in others:
        piece = boxes[label]
        if max(piece.left - box.right, box.left - piece.right, piece.top - box.bottom, box.top - piece.bottom) <= 2:
            box, kept = Box.union([box, piece]), [*kept, label]
    if max(box.width, box.height) < 6:
        return None
    around = np.s_[box.top - 1 : box.bottom + 1, box.left - 1 : box.right + 1]
    patch = ink[around]
    strokes = patch * select_pieces(labels[around], kept)
    depth = cv2.minMaxLoc(strokes)[1]
    colour = cv2.mean(pixels[around], (strokes >= 0.85 * depth).view(np.uint8))
    edges = cv2.magnitude(patch[1:, :-1] - patch[:-1, :-1], patch[:-1, 1:] - patch[:-1, :-1])
    stroke_px = 2 * cv2.sumElems(patch[1:-1, 1:-1])[0] / cv2.sumElems(edges)[0]
    return Glyph(
        row, column, ink, box, depth, stroke_px, tuple(colour[:3] if pixels.ndim == 3 else [colour[0]] * 3), paper
    )
