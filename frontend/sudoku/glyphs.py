"""Isolate what is written in each cell of a squared grid."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from numbra.frontend.arrays import Array, Grey, Ink
from numbra.frontend.crop import Box, find_pieces, make_crop

CELL_PX = 48
RIM_PX, CORE_PX = 3, 13  # from a cell's side: where lines lie, and where every digit reaches
CORE = np.s_[CORE_PX:-CORE_PX, CORE_PX:-CORE_PX]
WITHIN_RIM = np.pad(np.ones((CELL_PX - 2 * RIM_PX,) * 2, bool), RIM_PX)
INK_LEVEL = 0.45  # of the cell's own strongest ink
SPECK_PX = 5


@dataclass(frozen=True)
class Glyph:
    """The ink in one cell. `depth` is its contrast."""

    row: int
    column: int
    ink: Ink
    box: Box
    depth: float

    def turned(self, quarters: int) -> "Glyph":
        """Return the glyph once the whole grid is turned anticlockwise."""
        if not quarters:
            return self
        row, column, ink, (left, top, right, bottom) = self.row, self.column, self.ink, self.box
        for _ in range(quarters):
            row, column, ink = 8 - column, row, ink.T[::-1]
            left, top, right, bottom = top, CELL_PX - right, bottom, CELL_PX - left
        return Glyph(row, column, ink, Box(left, top, right, bottom), self.depth)

    def crop(self) -> Grey:
        return make_crop(self.ink, self.box)


def by_cell(sheet: Array) -> Array:
    """Return a view (row, column, y, x) of a squared picture."""
    return sheet.reshape(9, CELL_PX, 9, CELL_PX).swapaxes(1, 2)


def find_glyphs(ink: Grey, peaks: Array) -> list[Glyph]:
    """Return the glyphs in the cells whose peak of ink is not 0."""
    rows, columns = peaks.nonzero()
    if not len(rows):
        return []
    inks = by_cell(ink)[rows, columns]  # all the cells go through each step at once, one below the other
    inked = (inks > (INK_LEVEL * peaks[rows, columns, None, None]).astype(np.uint8)) & WITHIN_RIM
    labels, boxes, areas = find_pieces(inked.reshape(-1, CELL_PX))
    labels, pieces = labels.reshape(inks.shape), defaultdict[int, dict[int, Box]](dict)
    for label, (left, top, right, bottom) in boxes.items():
        if areas[label] >= SPECK_PX:
            pieces[top // CELL_PX][label] = Box(left, top % CELL_PX, right, bottom - top + top % CELL_PX)
    regions = [(at, *main) for at in sorted(pieces) if (main := _main_region(pieces[at], areas, labels[at]))]
    if not regions:
        return []

    held, mains, bounds = map(list, zip(*regions, strict=True))
    inks, rows, columns = inks[held], rows[held], columns[held]
    depths = (inks * (labels[held] == np.array(mains, labels.dtype)[:, None, None])).reshape(len(held), -1).max(1)
    return list(
        map(Glyph, rows.tolist(), columns.tolist(), inks * np.float32(1 / 255), bounds, (depths / 255).tolist())
    )


def _main_region(boxes: dict[int, Box], areas: list[int], labels: Array) -> tuple[int, Box] | None:
    """Return the main piece, and its bounds with those that thin strokes have left beside it. Lines are none."""
    weights = {}
    for label, (left, top, right, bottom) in boxes.items():
        central = max(left, top) < CELL_PX - CORE_PX and min(right, bottom) > CORE_PX
        on_rim = min(left, top) <= RIM_PX or max(right, bottom) >= CELL_PX - RIM_PX
        frame = max(right - left, bottom - top) >= CELL_PX - 2 * RIM_PX - 2 and label not in labels[CORE]
        if (central or not on_rim) and not frame:
            weights[label] = areas[label] * (4 if central else 1)
    if not weights:
        return None
    main, *others = sorted(weights, key=weights.__getitem__, reverse=True)
    box = boxes[main]
    for label in others:
        piece = boxes[label]
        if max(piece.left - box.right, box.left - piece.right, piece.top - box.bottom, box.top - piece.bottom) <= 2:
            box = Box.union([box, piece])
    return (main, box) if max(box.width, box.height) >= 6 else None
