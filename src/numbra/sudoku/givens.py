"""Tell the puzzle's givens from handwriting, notes and dirt: givens are printed, and all alike."""

from dataclasses import dataclass

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.crop import GLYPH_HEIGHT_PX, Box
from numbra.frontend.sudoku.glyphs import CORE
from numbra.model.recognizer import Recognizer
from numbra.sudoku.orientation import Turn, score_glyphs

FEWEST_DIGITS = 10  # with fewer it is a crossword or a table, not a puzzle that was read badly
FEWEST_MODELS = 6  # clearly printed glyphs needed to learn what a given looks like
HEIGHT_SPREAD, PLACE_SPREAD_PX, DEPTH_SPREAD = 0.075, 2.4, 0.17  # what givens differ by: ratios and pixels
WEIGHT_SPREAD = 0.13
NEIGHBOURS = 5  # light, focus and the grid's fit vary, so each glyph is compared with the givens near it
LEGIBLE_DEPTH, LEGIBLE_HEIGHT = 0.3, 0.2  # of a given's: anything fainter or smaller is show-through or a speck
SYMMETRY_ODDS = 3.0
SAME_DEPTH, SAME_TINT = 0.6, 25  # of a given's depth; in BGR levels
OUT_OF_PLACE_PX = 12  # notes and stray line ends lie further than this from where givens stand
NOTE_HEIGHT = 0.6  # of a given's: a clear digit smaller than this is a note
PALE_COST = 8.0  # in log odds: glare pales a given too, so paleness alone leaves a cell in doubt
NO_FLAG, CLEAR_FLAG = 1.3, 2.1  # the widest row of a 1, in widths of its stem
OTHER_INK_COST = 5.0
LEAST_INK = 0.3  # of the lightest given's: less is a speck
LONE_MARKS = 3  # a player leaves more marks than this, or marks in another ink


@dataclass(frozen=True)
class Likeness:
    """For each glyph: the log odds that it is printed as the givens are, and whether it is more than dirt.

    `unexplained` marks those in the givens' own ink that are no given, with no sign that anyone wrote them.
    """

    odds: Array
    legible: Array
    unexplained: Array


def compare_glyphs(turn: Turn, flat: bool) -> Likeness | None:
    """Return how each glyph compares with the clearly printed ones, or None if there are too few of those.

    In a `flat` picture a pale digit is a typed entry, not pencil, and is left to `find_entries`.
    """
    height = np.log([glyph.box.height for glyph in turn.glyphs])
    depth = np.log([glyph.depth for glyph in turn.glyphs])
    place = np.array([glyph.box.centre for glyph in turn.glyphs])
    models = _models(turn, height, depth)
    if len(models) < FEWEST_MODELS:
        return None
    where = np.array([(glyph.row, glyph.column) for glyph in turn.glyphs])
    distance = np.square(where[:, None] - where[models]).sum(2)
    near = models[np.argsort(np.where(distance, distance, 999), axis=1, kind="stable")[:, :NEIGHBOURS]]
    taller, deeper = height - _middle(height[near]), depth - _middle(depth[near])
    deeper = np.maximum(deeper, _against_own_kind(turn, deeper, models))
    moved = np.linalg.norm((place - _middle(place[near])) * (0.75, 1), axis=1)
    misfit = np.stack([np.abs(taller) / HEIGHT_SPREAD, moved / PLACE_SPREAD_PX, np.maximum(-deeper, 0) / DEPTH_SPREAD])
    misfit /= np.maximum(_middle(misfit[:, models])[:, None] * 2.5, 1)  # a poor picture varies more
    printed = np.clip(turn.printed, 0.002, 0.995)
    legible = (deeper > np.log(LEGIBLE_DEPTH)) & (taller > np.log(LEGIBLE_HEIGHT))
    costs = np.square(np.maximum(misfit - 0.8, 0)).clip(max=16)
    costs[2] *= ~(legible & flat)
    odds = np.log(printed / (1 - printed)) - costs.sum(0)

    colour = np.array([glyph.colour for glyph in turn.glyphs])
    tint = colour - colour.mean(1, keepdims=True)
    retinted = np.linalg.norm(tint - _middle(tint[near]), axis=1)
    written = np.count_nonzero(legible & (odds < -4) & (taller > np.log(NOTE_HEIGHT)))
    if written > 1:
        weight = np.log([glyph.stroke_px() for glyph in turn.glyphs])
        other_pen = np.abs(weight - _middle(weight[near])) / WEIGHT_SPREAD
        if not flat:  # among handwriting, another pen, colour or pressure says more
            odds -= np.square(np.maximum(other_pen - 1, 0)).clip(max=4) + costs[2] / 2
            odds -= OTHER_INK_COST * (retinted > SAME_TINT)
        odds = _doubt_strokes(turn, odds + _twin_odds(turn, models))
    else:
        odds += legible * np.maximum(costs[2] - PALE_COST, 0)
    # Where nobody has written in the grid, whatever is like a given is one, however blurred.
    odds += np.interp(written, (1, 4), (5, 0))
    symmetry = _symmetry_odds(turn.cells, odds)
    odds += symmetry
    if np.count_nonzero(odds > 0) < FEWEST_DIGITS:
        return None

    # A given that is torn, blotted or cut by a line must not pass for handwriting: the rest may be a proper puzzle.
    same_ink = (deeper > np.log(SAME_DEPTH)) & (retinted < SAME_TINT)
    note = (turn.printed > 0.9) & (taller < np.log(NOTE_HEIGHT))
    in_place = (moved < OUT_OF_PLACE_PX) & ~note
    alone = np.count_nonzero(legible & (odds < 0) & in_place) <= LONE_MARKS
    lacking = (odds < 0) & (symmetry >= SYMMETRY_ODDS)
    only_gap = lacking & (np.count_nonzero(lacking) == 1) & same_ink & ~note
    unexplained = (odds < 0) & legible & ((same_ink & in_place & alone & (symmetry >= 0)) | only_gap)
    if unexplained.any():
        amount = np.array([glyph.ink[CORE].sum() for glyph in turn.glyphs])
        unexplained &= amount > LEAST_INK * amount[models].min()
    return Likeness(odds, legible, unexplained)


def look_again(turn: Turn, likeness: Likeness, recognizer: Recognizer) -> Turn:
    """Crop each unexplained glyph again where a given would stand, and keep the new crop if it shows a digit."""
    givens = np.array([glyph.box for glyph, odds in zip(turn.glyphs, likeness.odds, strict=True) if odds > 0])
    left, top = np.maximum(np.percentile(givens[:, :2], 20, axis=0).astype(int) - 2, 0).tolist()
    right, bottom = (np.percentile(givens[:, 2:], 80, axis=0).astype(int) + 2).tolist()
    indices = np.flatnonzero(likeness.unexplained).tolist()
    window = Box(left, top, right, bottom)
    again = score_glyphs([turn.glyphs[index].within(window) for index in indices], turn.quarters, recognizer)
    better = {
        index: glyph
        for index, glyph, printed in zip(indices, again.glyphs, again.printed, strict=True)
        if printed > 0.9
    }
    glyphs = [better.get(index, glyph) for index, glyph in enumerate(turn.glyphs)]
    return score_glyphs(glyphs, turn.quarters, recognizer) if better else turn


def _middle(rows: Array) -> Array:
    """Return the median of each row, in a fraction of the time that NumPy's own takes on so few."""
    return np.asarray(np.sort(rows, axis=1)[:, rows.shape[1] // 2])


def _models(turn: Turn, height: Array, depth: Array) -> Array:
    """Return the largest set of clearly printed glyphs that share one height, favouring large and dark ones."""
    clear = np.flatnonzero(turn.printed > 0.8)
    if not len(clear):
        return clear
    alike = (np.abs(height[clear] - height[clear, None]) < 0.16) & (np.abs(depth[clear] - depth[clear, None]) < 0.7)
    return np.asarray(clear[alike[(alike @ np.exp(2 * height[clear] + depth[clear])).argmax()]])


def _against_own_kind(turn: Turn, deeper: Array, models: Array) -> Array:
    """Return depths less that of the same digit elsewhere: blur leaves a thin 1 or 7 fainter than an 8."""
    counts, sums = (np.bincount(turn.digits[models], weights, 10) for weights in (None, deeper[models]))
    return np.asarray(deeper - np.clip(sums / np.maximum(counts, 1) * (counts > 1), -0.25, 0)[turn.digits])


def _twin_odds(turn: Turn, models: Array) -> Array:
    """Type repeats itself exactly, and a hand never does: compare each crop with others of the same digit."""
    pixels = turn.crops.reshape(len(turn.crops), -1).astype(np.float32)
    pixels -= pixels.mean(1, keepdims=True)
    pixels /= np.linalg.norm(pixels, axis=1, keepdims=True) + 1e-6
    twins = (turn.digits[:, None] == turn.digits[models]) & (np.arange(len(pixels))[:, None] != models)
    unlike = np.log(1.002 - np.where(twins, pixels @ pixels[models].T, 0).max(1))
    known = twins.any(1)
    if not known[models].any():
        return np.zeros(len(pixels))
    usual = max(float(np.median(unlike[models][known[models]])), np.log(0.03))
    return np.asarray(np.where(known, np.clip(4 * (usual + 0.9 - unlike), -5, 3), 0))


def _doubt_strokes(turn: Turn, odds: Array) -> Array:
    """A written 1 can be as straight as a printed one. Where the type's 1 has a flag, a bare stroke is written."""
    widths = np.sort(np.count_nonzero(turn.crops > 127, axis=2), axis=1)
    ones, flag = turn.digits == 1, widths[:, -2] / np.maximum(widths[:, -GLYPH_HEIGHT_PX // 2], 1)
    flagged_type = np.any(ones & (flag > CLEAR_FLAG) & (odds > 5))
    return np.where(ones & (flag < (NO_FLAG + 0.15 * flagged_type)), np.minimum(odds, -6 if flagged_type else 1), odds)


def _symmetry_odds(cells: list[int], odds: Array) -> Array:
    """Most puzzles keep their pattern under a half turn. If this one does, each cell vouches for its opposite."""
    board = np.full(81, -10.0)
    board[cells] = odds
    opposite = board[::-1][cells]
    clear = odds > 2
    if np.count_nonzero(clear) < 12 or np.mean(opposite[clear] > -2) < 0.9:
        return np.zeros(len(cells))
    return np.asarray(np.clip(opposite, -SYMMETRY_ODDS, SYMMETRY_ODDS) * (np.array(cells) != 40))
