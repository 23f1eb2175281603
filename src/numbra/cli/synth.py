"""`numbra synth` and `numbra fonts`."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import Terminal, note, progress
from numbra.cli.options import FontFolder, Seed, choose_fonts
from numbra.errors import UsageError


class Subject(StrEnum):
    BALL = "ball"
    SUDOKU = "sudoku"


def synth(
    subject: Subject,
    out: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    count: Annotated[int, typer.Option(min=1, help="The number of cases.")] = 100,
    seed: Seed = 0,
    font_folder: FontFolder = None,
    make: Annotated[
        list[str] | None,
        typer.Option(
            help="ring-t, ring-underline, barcode, discs, pool, lettered, all, or a .toml file; may be repeated. "
            "The default is both ring makes."
        ),
    ] = None,
    wear: Annotated[
        float, typer.Option(min=0, max=1, help="Scratches and dirt on balls; blur and shadow on pages.")
    ] = 0,
) -> None:
    """Render a labelled folder of balls or Sudoku pages."""
    from numbra.datasets.ball.make import load_makes
    from numbra.datasets.synth import ball_samples, sudoku_samples, write_folder

    if math.isnan(wear):
        raise UsageError("--wear must be a number from 0 to 1")
    if make and subject is Subject.SUDOKU:
        raise UsageError("--make describes balls; leave it out for sudoku")
    makes = load_makes(make or ["ring-t", "ring-underline"])
    faces = choose_fonts(font_folder)
    balls = subject is Subject.BALL
    samples = ball_samples(makes, faces, count, seed, wear) if balls else sudoku_samples(faces, count, seed, wear)
    write_folder(out, progress(samples, "Rendering", count))
    note(f"Wrote {count} cases and labels.csv to {out}.")


def fonts() -> None:
    """Fetch the open fonts that the shipped model was trained on. Needs npm."""
    from numbra.datasets.fonts.download import fetch_fonts

    fetch_fonts(progress=Terminal())
    choose_fonts(None)
