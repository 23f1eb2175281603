"""What each of the six networks takes and gives, under the names that these have in a model's graph."""

from dataclasses import dataclass

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.ball.digits import VIEW_COLUMNS, VIEW_ROWS
from numbra.frontend.ball.glyphs import FAN
from numbra.frontend.ball.outline import RING
from numbra.frontend.crop import CROP_HEIGHT, CROP_WIDTH
from numbra.frontend.sudoku.content import FEATURES
from numbra.frontend.sudoku.patches import PATCH_PX


@dataclass(frozen=True)
class Signature:
    """`shape` is that of one input. Its first `free_axes` may be shorter."""

    takes: str
    gives: str
    shape: tuple[int, ...]
    dtype: type[np.generic] = np.uint8
    free_axes: int = 0

    def blank(self, count: int) -> Array:
        return np.zeros((count, *self.shape), self.dtype)

    def noise(self, count: int) -> Array:
        levels = np.random.default_rng(0).random((count, *self.shape))
        return np.asarray(levels * (255 if self.dtype is np.uint8 else 1), self.dtype)


SIGNATURES = {
    "outline": Signature("rings", "circles", (*RING.shape, 3)),
    "finder": Signature("fans", "poses", FAN.shape),
    "digits": Signature("crops", "logits", (CROP_HEIGHT, CROP_WIDTH)),
    "judge": Signature("views", "judgements", (VIEW_ROWS, VIEW_COLUMNS)),
    "cells": Signature("patches", "contents", (PATCH_PX, PATCH_PX)),
    "page": Signature("tables", "roles", (81, len(FEATURES) + 81), np.float32, free_axes=2),
}
