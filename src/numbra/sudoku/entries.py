"""Tell the digits that a player typed into an app from the givens, by their colour or weight."""

import cv2
import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.sudoku.glyphs import Glyph
from numbra.frontend.sudoku.sheet import FEWEST_GIVENS, Sheet
from numbra.rules import Solver, conflicts

# Glyphs of one style lie closer than these to some other of that style. Only a screenshot shows the last two truly.
HUE_GAP, LIGHTNESS_GAP, WEIGHT_GAP = 13.0, 14.0, 0.17  # CIELAB units, and the log of a ratio of stroke widths
PAPER_GAP = 50  # grey levels


def find_entries(sheet: Sheet, glyphs: list[Glyph], digits: list[int], solver: Solver) -> list[int]:
    """Return the indices of the glyphs that a player entered; none, where nothing tells them apart."""
    lab = cv2.cvtColor(np.array([[glyph.colour for glyph in glyphs]], np.float32) / 255, cv2.COLOR_BGR2Lab)[0]
    features = np.zeros((len(glyphs), 4))
    features[:, :2] = lab[:, 1:] / HUE_GAP
    if sheet.flat:
        features[:, 2] = lab[:, 0] / LIGHTNESS_GAP
        features[:, 3] = np.log([glyph.stroke_px() for glyph in glyphs]) / WEIGHT_GAP
    styles = _styles(features)
    if len(styles) == 1:
        return []
    paper = np.array([glyph.paper for glyph in glyphs])

    def board(members: Array) -> list[int]:
        cells = {9 * glyphs[index].row + glyphs[index].column: digits[index] for index in members}
        return [cells.get(cell, 0) for cell in range(81)]

    # With a given hidden, the givens have several solutions, and the entries must not stand in for them.
    puzzles = [style for style in styles if len(style) >= FEWEST_GIVENS - 1 and solver.solutions(board(style))]
    if sheet.dark_theme:  # blackness does not tell the givens here, so the rules must
        puzzles = [style for style in puzzles if solver.is_proper(board(style))] or puzzles
    symmetric = [style for style in puzzles if _is_symmetric(board(style))]
    puzzles = symmetric if len(symmetric) == 1 else puzzles
    if not puzzles or (len(puzzles) > 1 and sheet.dark_theme):
        return []
    # On paper white, givens are the blackest and boldest.
    plainness = np.hypot(features[:, 0], features[:, 1]) + features[:, 2] - features[:, 3]
    givens = min(puzzles, key=lambda style: plainness[style].mean())
    given_digits = {digits[index] for index in givens}

    def is_highlight(style: Array) -> bool:
        """Apps recolour givens too: every copy of the chosen digit, or both cells of a clash."""
        hue_gap = np.linalg.norm(features[style, :2].mean(0) - features[givens, :2].mean(0))
        if hue_gap < 2 and not sheet.flat:
            return True  # in a photo, light alone shifts colours this much
        if hue_gap < 1 and np.abs(paper[style, None] - paper[givens]).min() > PAPER_GAP:
            return True  # on other paper, the same ink measures lighter or thinner
        shown = {digits[index] for index in style}
        chosen = len(shown) == 1 and not shown & given_digits
        return chosen or 2 * len(conflicts(board(style))) > len(style)

    return sorted(int(index) for style in styles if style is not givens and not is_highlight(style) for index in style)


def _is_symmetric(board: list[int]) -> bool:
    """Return whether the pattern survives a half turn, but for one cell, which may be hidden."""
    return sum(bool(one) and not other for one, other in zip(board, reversed(board), strict=True)) <= 1


def _styles(features: Array) -> list[Array]:
    """Return the groups that steps shorter than 1 connect."""
    linked = np.linalg.norm(features[:, None] - features, axis=2) < 1
    group = np.arange(len(features))
    if linked[0].all():
        return [group]
    while not np.array_equal(group, lowest := np.where(linked, group, len(group)).min(1)):
        group = lowest
    return [np.flatnonzero(group == name) for name in sorted(set(group.tolist()))]
