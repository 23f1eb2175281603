"""Cut out each cell that is not plainly empty, for the cell network, and measure its ink against its page."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from numbra.frontend.arrays import Array, Crops, Grey, Picture
from numbra.frontend.crop import CROP_HEIGHT, CROP_WIDTH, DARK_NOISE
from numbra.frontend.image import resize
from numbra.frontend.sudoku.content import CONTENT, DIGIT, FORM, INK_FEATURES
from numbra.frontend.sudoku.glyphs import CELL_PX
from numbra.frontend.sudoku.mesh import Mesh

PITCH_PX, PATCH_PX = 32, 36  # a patch reaches a little beyond its cell, as a pen does
PAPER_LEVEL, INK_LEVELS = 64, 128  # in a patch: the paper, and how far above it the page's usual ink is
CORE_PX = 18  # the middle of a cell, which its lines do not reach
FAINTEST, OTHER_PAPER = 0.13, 0.12  # of the usual ink, and of the paper around: from these a cell is looked at
USUAL_RANK = 11  # the cell with the page's usual ink, counted from the deepest
SAMPLES = 10  # pixels from which a colour is taken
_CORE = slice((PITCH_PX - CORE_PX) // 2, (PITCH_PX + CORE_PX) // 2)


@dataclass(frozen=True)
class Patches:
    """`pictures` and `ink` have a row for each of `cells`, which count from 0 to 80. `ink` has the INK_FEATURES."""

    cells: Array
    pictures: Crops
    ink: Array

    def turned(self, quarters: int) -> "Patches":
        """Return the patches once the whole grid is turned anticlockwise."""
        cells, pictures = self.cells, self.pictures
        for _ in range(quarters):
            cells, pictures = 9 * (8 - cells % 9) + cells // 9, pictures.swapaxes(1, 2)[:, ::-1]
        return Patches(cells, np.ascontiguousarray(pictures), self.ink)

    def table(self, outputs: Array, crops: dict[int, Grey]) -> Array:
        """Return the page's table, from the cell network's outputs and the crops of the cells that have one."""
        measured = [chances(outputs[:, CONTENT]), outputs[:, FORM], self.ink, outputs[:, DIGIT].argmax(1) + 1]
        blank = np.zeros((CROP_HEIGHT, CROP_WIDTH), np.uint8)
        shapes = np.array([crops.get(cell, blank)[5:-5:2, ::2].ravel() for cell in self.cells.tolist()], np.float32)
        shapes -= shapes.mean(1, keepdims=True)
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-6
        return np.column_stack([*measured, *np.divmod(self.cells, 9), shapes @ shapes.T]).astype(np.float32)


def chances(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(1, keepdims=True), dtype=float)
    return np.asarray(odds / odds.sum(1, keepdims=True))


def cut_patches(
    grey: Grey, paper: Array, wanted: Array, picture: Picture, mesh: Mesh, theme: tuple[bool, bool]
) -> Patches:
    """Return the patches of a squared grid whose ink is dark. The `wanted` cells are among them, whatever they show."""
    margin = (PATCH_PX - PITCH_PX) // 2
    small = cv2.copyMakeBorder(resize(grey, (9 * PITCH_PX,) * 2), margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    windows = sliding_window_view(small, (PATCH_PX,) * 2)[::PITCH_PX, ::PITCH_PX]
    soft = cv2.blur(small, (2, 2))[margin:-margin, margin:-margin].reshape(9, PITCH_PX, 9, PITCH_PX)
    around = cv2.medianBlur(paper.astype(np.uint8), 3).ravel() + np.float32(DARK_NOISE)
    levels, cores = paper.ravel().astype(np.float32), soft[:, _CORE, :, _CORE].swapaxes(1, 2).reshape(81, -1)
    depths, shade = (levels - cores.min(1)) / (levels + DARK_NOISE), np.log((levels + DARK_NOISE) / around)
    usual = max(float(np.sort(depths)[-USUAL_RANK]), 0.04)
    (cells,) = np.nonzero(wanted.ravel() | (depths > FAINTEST * usual) | (np.abs(shade) > OTHER_PAPER))
    if not len(cells):
        return Patches(cells, windows[0, :0], np.zeros((0, len(INK_FEATURES))))
    places = np.divmod(cells, 9)
    gain = (INK_LEVELS / usual / (levels[cells] + DARK_NOISE))[:, None, None]
    pictures = (PAPER_LEVEL + (levels[cells, None, None] - windows[places]) * gain).clip(0, 255).astype(np.uint8)

    order = np.argsort(cores[cells], axis=1, kind="stable")
    y, x = np.divmod(np.hstack([order[:, :SAMPLES], order[:, -8 * SAMPLES :: 8]]), CORE_PX)
    rows, columns = (
        line[:, None] * CELL_PX + (offset + _CORE.start) * CELL_PX // PITCH_PX
        for line, offset in zip(places, (y, x), strict=True)
    )
    colours = np.atleast_3d(mesh.sample(picture, rows, columns)).reshape(len(cells), 2, SAMPLES, -1).mean(2)
    ink, ground = colours.swapaxes(0, 1) * np.full(3, 1 / 255)
    taken = np.abs(ground - ink) / (np.maximum(ground, ink) + 0.03) + 0.01  # blur and light leave its hue as it is
    hue = taken / taken.mean(1, keepdims=True)
    features = (
        np.log(np.maximum(depths[cells] / usual, 0.02)),
        hue[:, 0] - hue[:, 2],
        hue[:, 1] - 1,
        ink.mean(1),
        ink[:, 0] - ink[:, 1],
        ink[:, 2] - ink[:, 1],
        ground.mean(1),
        shade[cells],
        *(np.full(len(cells), flag) for flag in theme),
    )
    return Patches(cells, pictures, np.stack(features, 1))
