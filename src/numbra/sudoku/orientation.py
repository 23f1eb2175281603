"""Find which way is up: the quarter turn with the most upright digits and the fewest duplicates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numbra.frontend.arrays import Array, Crops
from numbra.frontend.crop import stack_crops
from numbra.frontend.sudoku.glyphs import Glyph
from numbra.model.recognizer import Recognizer, Scores
from numbra.rules import conflicts

SAMPLE = 6  # the glyphs that are tried at each likely turn
CONTENDER = 0.75  # a turn whose sample scores this share of the best one's is read in full
DUPLICATE_COST = 0.5  # in upright digits


@dataclass(frozen=True)
class Turn:
    """The glyphs after `quarters` anticlockwise quarter turns, with their crops and scores."""

    quarters: int
    glyphs: list[Glyph]
    crops: Crops
    scores: Scores

    @cached_property
    def cells(self) -> list[int]:
        return [9 * glyph.row + glyph.column for glyph in self.glyphs]

    @cached_property
    def printed(self) -> Array:
        """How much each glyph looks like an upright printed digit from 1 to 9."""
        return np.asarray(self.scores.classes[:, 1:10].sum(1))

    @cached_property
    def digits(self) -> Array:
        return np.asarray(self.scores.classes[:, 1:10].argmax(1) + 1)

    @property
    def merit(self) -> float:
        board = np.zeros(81, int)
        board[self.cells] = self.digits * (self.printed > 0.5)
        return float(self.printed.sum()) - DUPLICATE_COST * len(conflicts(board.tolist()))


def find_upright(glyphs: list[Glyph], recognizer: Recognizer) -> Turn:
    sample = sorted(glyphs, key=lambda glyph: -glyph.depth * max(glyph.box.width, glyph.box.height))[:SAMPLE]
    # A region wider than it is tall is not an upright digit.
    tall = sum(glyph.box.height > glyph.box.width for glyph in sample)
    turns = (0, 2) if tall == len(sample) else (1, 3) if not tall else (0, 1, 2, 3)
    tried = score_glyphs([glyph.turned(quarters) for quarters in turns for glyph in sample], 0, recognizer)
    merits = tried.printed.reshape(len(turns), -1).sum(1)
    doubtful = merits.max() < SAMPLE / 2  # the sample may be all handwriting
    contenders = range(4) if doubtful else np.compress(merits >= CONTENDER * merits.max(), turns).tolist()
    read = [score_glyphs([glyph.turned(quarters) for glyph in glyphs], quarters, recognizer) for quarters in contenders]
    return max(read, key=lambda turn: turn.merit) if len(read) > 1 else read[0]


def score_glyphs(glyphs: list[Glyph], quarters: int, recognizer: Recognizer) -> Turn:
    crops = stack_crops([glyph.crop() for glyph in glyphs])
    return Turn(quarters, glyphs, crops, recognizer.score(crops))
