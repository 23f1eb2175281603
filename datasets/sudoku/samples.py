"""Training samples for the two Sudoku networks, cut by the front end from rendered grids."""

from collections.abc import Callable

import numpy as np

from numbra.datasets.fonts.catalogue import Fonts
from numbra.datasets.sudoku.puzzles import random_pattern
from numbra.datasets.sudoku.sheets import UNLABELLED, sheet_case
from numbra.frontend.arrays import Array
from numbra.frontend.image import Photo
from numbra.frontend.sudoku.content import Content
from numbra.frontend.sudoku.grid import GridOutline
from numbra.frontend.sudoku.sheet import read_sheet

KEPT = {Content.EMPTY: 0.5, Content.PRINTED: 0.5}  # the share of these, which a page repeats


def cell_samples(
    fonts: Fonts, count: int, rng: np.random.Generator, look: Callable[[Array], Array] | None = None
) -> dict[str, Array]:
    """Return the `patches` of some grids with their labels, or given a network to `look` at those, the `tables`."""
    inputs, labels = list[Array](), list[Array]()
    while len(inputs) < count:
        case = sheet_case(fonts, *random_pattern(rng), rng)
        sheet = read_sheet(Photo(case.picture, case.picture.shape[1::-1]), GridOutline(case.crossings, 1))
        cells, pictures = sheet.patches.cells, sheet.patches.pictures
        if look and len(cells):
            crops = {9 * glyph.row + glyph.column: glyph.crop() for glyph in sheet.glyphs}
            spare = (0, 81 - len(cells))  # rows of zeros count for nothing
            inputs.append(np.pad(sheet.patches.table(look(pictures), crops), spare)[None].astype(np.float16))
            labels.append(np.pad(case.roles[cells], spare, constant_values=UNLABELLED)[None])
        elif len(cells):
            contents = case.contents[cells]
            kept = (contents != UNLABELLED) & (rng.random(len(cells)) < [KEPT.get(each, 1) for each in contents])
            inputs.append(pictures[kept])
            labels.append(np.c_[case.contents, case.digits - 1, case.forms][cells[kept]].astype(np.float32))
    name = "tables" if look else "patches"
    return {name: np.concatenate(inputs), f"{name}_labels": np.concatenate(labels)}
