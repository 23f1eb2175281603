"""Find which way is up: the quarter turn with the most upright digits and the fewest duplicates."""

from dataclasses import dataclass

import numpy as np

from numbra.frontend.arrays import Array, Crops
from numbra.frontend.crop import stack_crops
from numbra.frontend.sudoku.glyphs import Glyph
from numbra.model.recognizer import Recognizer, Scores
from numbra.rules import conflicts

SAMPLE = 8  # the glyphs that are tried at all four turns
CONTENDER = 0.75  # a turn whose sample scores this share of the best one's is read in full
DUPLICATE_COST = 0.5  # in upright digits


@dataclass(frozen=True)
class Turn:
    """The glyphs after `quarters` anticlockwise quarter turns, with their crops and scores."""

    quarters: int
    glyphs: list[Glyph]
    crops: Crops
    scores: Scores

    @property
    def cells(self) -> list[int]:
        return [9 * glyph.row + glyph.column for glyph in self.glyphs]

    @property
    def printed(self) -> Array:
        """How much each glyph looks like an upright printed digit from 1 to 9."""
        return np.asarray(self.scores.classes[:, 1:10].sum(1))

    @property
    def digits(self) -> Array:
        return np.asarray(self.scores.classes[:, 1:10].argmax(1) + 1)

    @property
    def merit(self) -> float:
        board = np.zeros(81, int)
        board[self.cells] = self.digits * (self.printed > 0.5)
        return float(self.printed.sum()) - DUPLICATE_COST * len(conflicts(board.tolist()))


def find_upright(glyphs: list[Glyph], recognizer: Recognizer) -> Turn:
    sample = sorted(glyphs, key=lambda glyph: -glyph.depth * max(glyph.box.width, glyph.box.height))[:SAMPLE]
    merits = [float(_read(sample, quarters, recognizer).printed.sum()) for quarters in range(4)]
    doubtful = max(merits) < SAMPLE / 2  # the sample may be all handwriting
    contenders = [quarters for quarters in range(4) if doubtful or merits[quarters] >= CONTENDER * max(merits)]
    return max((_read(glyphs, quarters, recognizer) for quarters in contenders), key=lambda turn: turn.merit)


def _read(glyphs: list[Glyph], quarters: int, recognizer: Recognizer) -> Turn:
    return score_glyphs([glyph.turned(quarters) for glyph in glyphs], quarters, recognizer)


def score_glyphs(glyphs: list[Glyph], quarters: int, recognizer: Recognizer) -> Turn:
    crops = stack_crops([glyph.crop() for glyph in glyphs])
    return Turn(quarters, glyphs, crops, recognizer.score(crops))
