"""Rendered inputs for every network, on which an export is checked and quantised."""

from dataclasses import dataclass

import numpy as np

from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.ball.samples import Samples
from numbra.datasets.fonts.catalogue import Fonts
from numbra.datasets.sudoku.samples import cell_samples
from numbra.datasets.training_set import render_crops
from numbra.frontend.arrays import Array
from numbra.model.cnn import shipped_model
from numbra.model.signatures import SIGNATURES

SEED = 2**33  # beyond the seeds that training can have
FEWEST_SCENES = 12  # enough to give every network some inputs
SCENES_A_PAGE = 12  # they give the judge about as many views as a page has cells


@dataclass(frozen=True)
class Labelled:
    inputs: Array
    labels: Array


def render_samples(fonts: Fonts, crops: int, scenes: int) -> dict[str, Labelled]:
    """Return samples by the name of their network. Those of Sudokus grow in number with the scenes of balls."""
    rng = np.random.default_rng(SEED)
    mixture = Mixture(fonts)
    balls = Samples(rng)
    for _ in range(scenes):
        scene = mixture.scene(rng)
        balls.add_outlines(scene)
        balls.add_prints(scene)
    arrays = balls.arrays()
    arrays["views_labels"] = arrays["views_labels"][:, 0]  # the others are of the view turned or mirrored
    arrays |= cell_samples(fonts, scenes // SCENES_A_PAGE, rng)
    arrays |= cell_samples(fonts, 2, rng, shipped_model().networks.cells)
    arrays["crops"], arrays["crops_labels"] = render_crops(fonts, crops, SEED)
    return {
        name: Labelled(arrays[signature.takes].astype(signature.dtype), arrays[f"{signature.takes}_labels"])
        for name, signature in SIGNATURES.items()
    }
