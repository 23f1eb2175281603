"""`numbra train`."""

import logging
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numbra.cli.console import note
from numbra.cli.options import Seed, choose_fonts
from numbra.cli.real import harvest_folder

if TYPE_CHECKING:
    from numbra.train.data import Labelled

RECIPE_STEPS, FINETUNE_STEPS = 24000, 1000
HELD_OUT_ONE_IN = 5


def train(
    out: Annotated[Path, typer.Option(help="The folder for best.ckpt, the metrics and their pictures.")],
    steps: Annotated[
        int | None,
        typer.Option(min=10, help=f"Batches of 256 crops [default: {RECIPE_STEPS}; {FINETUNE_STEPS} to fine-tune]."),
    ] = None,
    seed: Seed = 0,
    font_folder: Annotated[Path | None, typer.Option("--fonts", help="Add the fonts in this folder.")] = None,
    make: Annotated[list[str] | None, typer.Option(help="Render these makes of ball, by name or .toml file.")] = None,
    real: Annotated[Path | None, typer.Option(help="Mix in the digits of this labelled folder.")] = None,
    finetune: Annotated[bool, typer.Option("--finetune", help="Start from the shipped weights.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False,
    devices: Annotated[int, typer.Option(min=1, help="GPUs, or else CPU processes, on each node.")] = 1,
    nodes: Annotated[int, typer.Option(min=1, help="Computers that train together.")] = 1,
) -> None:
    """Train the CNN on rendered crops, on a GPU if there is one."""
    from numbra.datasets.ball.make import load_makes
    from numbra.train import recipe
    from numbra.train.data import Material

    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    makes, sides = tuple(load_makes(make or []).values()), choose_fonts(None).split()
    if font_folder:
        own = choose_fonts(font_folder)
        sides = sides[0].favouring(own), sides[1].favouring(own)
    crops, pictures = _split_real(real) if real else ([None, None], ())
    training, validation = (Material(fonts, makes, labelled) for fonts, labelled in zip(sides, crops, strict=True))
    steps = steps or (FINETUNE_STEPS if finetune else RECIPE_STEPS)
    if best := recipe.train(
        recipe.Plan(training, validation, steps, seed, finetune, pictures), out, resume, devices, nodes
    ):
        note(f"Wrote {best}.")


def _split_real(folder: Path) -> "tuple[list[Labelled | None], tuple[str, ...]]":
    """Return the training and validation crops, and the pictures' hashes. All looks with one label stay together."""
    import numpy as np

    from numbra.evaluation.harvest import Harvest
    from numbra.frontend.crop import stack_crops

    harvests = harvest_folder(folder)
    labels = sorted({case.label for case in harvests}, key=lambda label: zlib.crc32(label.encode()))
    held_out, sides = set(labels[: len(labels) // HELD_OUT_ONE_IN]), [Harvest(), Harvest()]
    for case, found in harvests.items():
        sides[case.label in held_out] += found
    note(f"{len(sides[0].crops)} real digits are for training, and {len(sides[1].crops)} for validation.")
    crops = [(stack_crops(side.crops), np.array(side.digits)) if side.crops else None for side in sides]
    return crops, tuple({fingerprint for case in harvests for fingerprint in case.fingerprints()})
