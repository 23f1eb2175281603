"""Square the grid, and part its ink from its paper and its lines."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey
from numbra.frontend.crop import find_ink_levels
from numbra.frontend.image import Photo, shrink
from numbra.frontend.sudoku.glyphs import CELL_PX, CORE_PX, RIM_PX, Glyph, by_cell, find_glyphs
from numbra.frontend.sudoku.grid import GridOutline
from numbra.frontend.sudoku.mesh import Mesh
from numbra.frontend.sudoku.patches import Patches, cut_patches

STROKE_PX, LINE_PX = 21, 45
LINE = np.ones((LINE_PX, 1), np.uint8)
FAINTEST, GRAIN = 0.16, 5  # of a typical digit's ink; of 255
FEWEST_GIVENS = 17


@dataclass(frozen=True)
class Sheet:
    """A squared grid."""

    grey: Grey
    ink: Grey
    glyphs: list[Glyph]
    patches: Patches
    chequered: bool  # it has black squares, as a crossword has
    flat: bool  # it has no grain, as a screenshot has none


def read_sheet(photo: Photo, grid: GridOutline) -> Sheet:
    oversize = np.sqrt(grid.area) / (9 * CELL_PX)
    longest_px = max(photo.grey.shape) / 2 ** int(np.log2(max(oversize * 1.3, 1)))
    picture, small = shrink(photo.pixels, longest_px), shrink(photo.grey, longest_px)
    mesh = Mesh((grid.crossings + 0.5) * np.divide(small.shape, photo.grey.shape)[::-1] - 0.5, CELL_PX)
    grey = mesh.square(small)

    samples = by_cell(cv2.GaussianBlur(grey, (3, 3), 0))[:, :, 6:-6:2, 6:-6:2]
    levels = np.sort(samples.reshape(9, 9, -1).astype(np.int16))
    paper = levels[..., 162]  # of 324
    grain = np.minimum(levels[..., 238] - paper, paper - levels[..., 86])  # a bold digit shows on one side alone
    flat = bool(np.count_nonzero(grain) < 0.2 * grain.size)
    darker, lighter = paper - levels[..., 6], levels[..., -7] - paper
    dark_theme = bool(lighter.sum() > darker.sum())
    usual, other = (lighter, darker) if dark_theme else (darker, lighter)

    # A highlight may swap ink and paper. The edge of a shadow does not, and it also crosses the cell's margin.
    swapped = (other > 2.5 * usual) & (other > 0.5 * _typical(usual))
    if swapped.any():
        margin = np.concatenate([samples[:, :, [0, -1]], samples.swapaxes(2, 3)[:, :, [0, -1]]], 2).reshape(9, 9, -1)
        swapped &= np.mean(np.abs(margin - paper[..., None]) < 0.15 * other[..., None], axis=2) > 0.85
    dark_on_light, inverted = grey.copy(), swapped ^ dark_theme
    by_cell(dark_on_light)[inverted] ^= 255
    unclipped, paper_as_seen = dark_on_light, np.where(inverted, 255 - paper, paper)
    if flat:  # nothing is lighter than the paper but a halo round a digit
        dark_on_light = cv2.min(dark_on_light, _spread(paper_as_seen))
    ink = _without_lines(dark_on_light)
    black = paper < 0.4 * cv2.dilate(paper.astype(np.uint8), np.ones((3, 3), np.uint8))
    peaks = _peaks(ink)
    patches = cut_patches(unclipped, paper_as_seen, peaks > 0, picture, mesh, (flat, dark_theme))
    return Sheet(grey, ink, find_glyphs(ink, peaks), patches, bool(black.sum() >= 6), flat)


def _peaks(ink: Grey) -> Array:
    """Return the strength of each cell's ink, or 0 where it is too faint to be a digit."""
    soft = cv2.GaussianBlur(ink, (3, 3), 0).reshape(9, CELL_PX, -1)
    core, whole = (
        soft[:, edge:-edge].max(1).reshape(9, 9, -1)[..., edge:-edge].max(2) for edge in (CORE_PX, 2 * RIM_PX + 1)
    )
    typical = _typical(core)
    peaks = np.minimum(np.where(core > 0.5 * whole, core, whole), typical)
    return np.asarray(peaks * (peaks > max(FAINTEST * typical, GRAIN)))


def _spread(per_cell: Array) -> Grey:
    return per_cell.astype(np.uint8).repeat(CELL_PX, 1).repeat(CELL_PX, 0)


def _typical(per_cell: Array) -> float:
    return float(np.sort(per_cell, axis=None)[-FEWEST_GIVENS * 2 // 3])


def _without_lines(grey: Grey) -> Grey:
    """Return the ink less every straight run that is longer than a digit can be."""
    levels = find_ink_levels(grey, STROKE_PX)
    # OpenCV opens columns twice as fast as rows.
    level, plumb = (cv2.morphologyEx(way, cv2.MORPH_OPEN, LINE) for way in (cv2.transpose(levels), levels))
    levels = cv2.subtract(levels, cv2.max(cv2.transpose(level), plumb))
    # Grain makes the whole cell look faintly inked.
    haze = np.sort(by_cell(levels)[:, :, 6:-6:3, 6:-6:3].reshape(9, 9, -1).astype(np.int16))[..., 144 * 2 // 5]
    return cv2.subtract(levels, _spread(haze))
