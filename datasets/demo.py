"""The pictures of `numbra demo`, which are the same on every computer."""

from pathlib import Path

import numpy as np

from numbra.datasets.ball.cases import plain_case
from numbra.datasets.ball.make import load_make
from numbra.datasets.fonts.catalogue import BUILT_IN, Fonts
from numbra.datasets.sudoku.page import page_case
from numbra.frontend.image import save_picture

DEMO_NUMBER = 68  # upside down it is 89, so its mark matters


def write_demo(folder: Path) -> tuple[Path, Path, Path]:
    """Write two exposures of a ball and a photo of a Sudoku page, and return their paths."""
    fonts, paths = Fonts((BUILT_IN,)), (folder / "ball_a.png", folder / "ball_b.png", folder / "sudoku.jpg")
    ball = plain_case(load_make("ring-t"), fonts, 0.3, np.random.default_rng(3), DEMO_NUMBER)
    page = page_case("curved", fonts, np.random.default_rng(5), wear=0.3)
    for path, picture in zip(paths, (*ball.exposures, page.picture), strict=True):
        save_picture(path, picture)
    return paths
