"""`numbra synth` and `numbra fonts`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from numbra.cli.console import Terminal, note
from numbra.cli.options import FontFolder, Seed, choose_fonts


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
    from numbra import datasets

    kind: Literal["ball", "sudoku"] = "ball" if subject is Subject.BALL else "sudoku"
    datasets.synth(
        kind, out, count=count, seed=seed, fonts=font_folder, makes=make or (), wear=wear, progress=Terminal()
    )
    note(f"Wrote {count} cases and labels.csv to {out}.")


def fonts() -> None:
    """Fetch the open fonts that the shipped model was trained on. Needs npm."""
    from numbra.datasets import fetch_fonts

    fetch_fonts(progress=Terminal())
    choose_fonts(None)
