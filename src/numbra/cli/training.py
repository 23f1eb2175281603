"""`numbra train`, and `train-prints` and `train-cells`, which are selections of it."""

from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import Terminal, note
from numbra.cli.options import Seed
from numbra.errors import UsageError

HELP = {
    "train": "Train the CNN, or with --all every network. --fonts, --make and --real teach the print networks too.",
    "train-prints": "Train the three networks that find a ball, and find and judge its prints.",
    "train-cells": "Train the two networks that tell a Sudoku's givens from the rest, and read handwriting.",
}


def train(
    context: typer.Context,
    out: Annotated[Path, typer.Option(help="The folder for the checkpoint, the metrics and their pictures.")],
    start: Annotated[
        Path | None, typer.Argument(help="With --finetune: the model or checkpoint to start from.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Train all six networks: the whole recipe.")] = False,
    steps: Annotated[int | None, typer.Option(min=10, help="Batches of the main network; the others follow.")] = None,
    seed: Seed = 0,
    font_folder: Annotated[Path | None, typer.Option("--fonts", help="Add the fonts in this folder.")] = None,
    make: Annotated[list[str] | None, typer.Option(help="Teach these makes of ball, by name or .toml file.")] = None,
    real: Annotated[Path | None, typer.Option(help="Learn from the pictures of this labelled folder too.")] = None,
    finetune: Annotated[bool, typer.Option("--finetune", help="Start from START, or the shipped weights.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False,
    recipe: Annotated[Path | None, typer.Option(help="A TOML file of learning rates, batch sizes and so on.")] = None,
    tensorboard: Annotated[bool, typer.Option("--tensorboard", help="Log to the folder tensorboard in --out.")] = False,
    devices: Annotated[int, typer.Option(min=1, help="GPUs, or else CPU processes, on each node.")] = 1,
    nodes: Annotated[int, typer.Option(min=1, help="Computers that train together.")] = 1,
) -> None:
    if start and not finetune:
        raise UsageError(f"to start from {start}, put --finetune before it")
    from numbra.train import train

    select = (context.info_name or "").partition("-")[2] or "digits"
    if best := train(
        out,
        select="all" if every else select,
        steps=steps,
        seed=seed,
        fonts=font_folder,
        makes=make or (),
        real=real,
        finetune=start or finetune,
        resume=resume,
        recipe=recipe,
        tensorboard=tensorboard,
        devices=devices,
        nodes=nodes,
        progress=Terminal(),
    ):
        note(f"Wrote {best}.")
