"""`numbra train`, `numbra train-prints` and `numbra train-cells`."""

from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import Terminal, note
from numbra.cli.options import Seed
from numbra.train import (
    CELL_FINETUNE_STEPS,
    CELL_RECIPE_STEPS,
    FINETUNE_STEPS,
    PRINT_FINETUNE_STEPS,
    PRINT_RECIPE_STEPS,
    RECIPE_STEPS,
)


def train(
    out: Annotated[Path, typer.Option(help="The folder for best.ckpt, the metrics and their pictures.")],
    steps: Annotated[
        int | None,
        typer.Option(min=10, help=f"Batches of crops [default: {RECIPE_STEPS}; {FINETUNE_STEPS} to fine-tune]."),
    ] = None,
    seed: Seed = 0,
    font_folder: Annotated[Path | None, typer.Option("--fonts", help="Add the fonts in this folder.")] = None,
    make: Annotated[list[str] | None, typer.Option(help="Teach these makes of ball, by name or .toml file.")] = None,
    real: Annotated[Path | None, typer.Option(help="Learn from the pictures of this labelled folder too.")] = None,
    finetune: Annotated[bool, typer.Option("--finetune", help="Start from the shipped weights.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False,
    recipe: Annotated[
        Path | None, typer.Option(help="A TOML file of learning rate, batch size, augmentation and width.")
    ] = None,
    tensorboard: Annotated[bool, typer.Option("--tensorboard", help="Log to the folder tensorboard in --out.")] = False,
    devices: Annotated[int, typer.Option(min=1, help="GPUs, or else CPU processes, on each node.")] = 1,
    nodes: Annotated[int, typer.Option(min=1, help="Computers that train together.")] = 1,
) -> None:
    """Train the CNN on rendered crops, on any GPU. --fonts, --make and --real teach the print network too."""
    from numbra.train import train

    if best := train(
        out,
        steps=steps,
        seed=seed,
        fonts=font_folder,
        makes=make or (),
        real=real,
        finetune=finetune,
        resume=resume,
        recipe=recipe,
        tensorboard=tensorboard,
        devices=devices,
        nodes=nodes,
        progress=Terminal(),
    ):
        note(f"Wrote {best}.")


def train_prints(
    out: Annotated[Path, typer.Option(help="The folder for prints.ckpt; export looks for it beside best.ckpt.")],
    steps: Annotated[
        int | None,
        typer.Option(
            min=10, help=f"Batches of 128 [default: {PRINT_RECIPE_STEPS}; {PRINT_FINETUNE_STEPS} to fine-tune]."
        ),
    ] = None,
    seed: Seed = 0,
    font_folder: Annotated[Path | None, typer.Option("--fonts", help="Add the fonts in this folder.")] = None,
    make: Annotated[list[str] | None, typer.Option(help="Show these makes of ball more often.")] = None,
    finetune: Annotated[bool, typer.Option("--finetune", help="Start from the shipped weights.")] = False,
) -> None:
    """Train the print network, which finds and judges the prints on a ball, on rendered scenes."""
    from numbra.train import train_prints

    path = train_prints(
        out, steps=steps, seed=seed, fonts=font_folder, makes=make or (), finetune=finetune, progress=Terminal()
    )
    note(f"Wrote {path}.")


def train_cells(
    out: Annotated[Path, typer.Option(help="The folder for cells.ckpt; export looks for it beside best.ckpt.")],
    steps: Annotated[
        int | None,
        typer.Option(
            min=10, help=f"Batches of 128 [default: {CELL_RECIPE_STEPS}; {CELL_FINETUNE_STEPS} to fine-tune]."
        ),
    ] = None,
    seed: Seed = 0,
    font_folder: Annotated[Path | None, typer.Option("--fonts", help="Add the fonts in this folder.")] = None,
    finetune: Annotated[bool, typer.Option("--finetune", help="Start from the shipped weights.")] = False,
) -> None:
    """Train the cell network, which tells a Sudoku's givens from the rest and reads handwriting, on rendered grids."""
    from numbra.train import train_cells

    path = train_cells(out, steps=steps, seed=seed, fonts=font_folder, finetune=finetune, progress=Terminal())
    note(f"Wrote {path}.")
