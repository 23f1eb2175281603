"""`numbra tables`."""

from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import Terminal, note
from numbra.cli.options import FontFolder, Seed


def tables(
    out: Annotated[Path, typer.Option(help="The .npz file to write; use it as --recognizer.")],
    font_folder: FontFolder = None,
    real: Annotated[Path | None, typer.Option(help="Take the digits from this labelled folder instead.")] = None,
    seed: Seed = 0,
) -> None:
    """Build the histogram matcher's tables from fonts, or from your own labelled pictures."""
    from numbra.train import fit_tables

    built = fit_tables(out, fonts=font_folder, real=real, seed=seed, progress=Terminal())
    note(f"Wrote {len(built.rows)} tables to {out}.")
