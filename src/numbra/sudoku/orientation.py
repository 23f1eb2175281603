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
    glyphs = sorted(glyphs, key=lambda glyph: -glyph.depth * max(glyph.box.width, glyph.box.height))
    sample = glyphs[:SAMPLE]
    # A region wider than it is tall is not an upright digit.
    tall = sum(glyph.box.height > glyph.box.width for glyph in sample)
    axes = (0,) if tall == SAMPLE else (1,) if not tall else (0, 1)
    crops = stack_crops([glyph.turned(quarters).crop() for quarters in axes for glyph in sample])
    crops = np.concatenate([crops, crops[:, ::-1, ::-1]])
    scores = recognizer.score(crops)
    merits = scores.classes[:, 1:10].reshape(2 * len(axes), -1).sum(1).tolist()
    if max(merits) < SAMPLE / 2:  # the sample may be all handwriting
        read = [score_glyphs([glyph.turned(turn) for glyph in glyphs], turn, recognizer) for turn in range(4)]
        return max(read, key=lambda turn: turn.merit)

    def read_on(index: int, quarters: int) -> Turn:
        turned, tried = [glyph.turned(quarters) for glyph in glyphs], slice(index * SAMPLE, (index + 1) * SAMPLE)
        rest = score_glyphs(turned[SAMPLE:], quarters, recognizer)
        classes = np.concatenate([scores.classes[tried], rest.scores.classes])
        sureness = np.concatenate([scores.sureness[tried], rest.scores.sureness])
        return Turn(quarters, turned, np.concatenate([crops[tried], rest.crops]), Scores(classes, sureness))

    turns = enumerate([*axes, *(quarters + 2 for quarters in axes)])
    read = [read_on(index, quarters) for index, quarters in turns if merits[index] >= CONTENDER * max(merits)]
    return max(read, key=lambda turn: turn.merit) if len(read) > 1 else read[0]


def score_glyphs(glyphs: list[Glyph], quarters: int, recognizer: Recognizer) -> Turn:
    crops = stack_crops([glyph.crop() for glyph in glyphs])
    return Turn(quarters, glyphs, crops, recognizer.score(crops))
