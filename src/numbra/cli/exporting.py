"""`numbra export`."""

from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import Terminal, note


def export(
    checkpoint: Path,
    out: Annotated[Path, typer.Option(help="The ONNX file to write. Its model card goes beside it.")],
    int8: Annotated[
        bool, typer.Option("--int8", help="Quantise each network that gains by it and loses at most 0.5% of accuracy.")
    ] = False,
    split: Annotated[
        Path | None, typer.Option(help="Also write each network into this folder, as a plain graph with samples.")
    ] = None,
    balls: Annotated[
        int, typer.Option(min=10, help="The rendered balls to calibrate on. Under 2000, the shipped fit stands.")
    ] = 3000,
    make: Annotated[
        list[str] | None, typer.Option(help="Calibrate on these makes [default: those it was taught].")
    ] = None,
    font_folder: Annotated[
        Path | None, typer.Option("--fonts", help="Calibrate on these fonts too [default: the same].")
    ] = None,
    real: Annotated[
        Path | None, typer.Option(help="Calibrate on the held-out pictures of this labelled folder.")
    ] = None,
) -> None:
    """Write a checkpoint as one calibrated ONNX file. Fails if ONNX Runtime disagrees with torch."""
    from numbra.export import export

    exported = export(
        checkpoint,
        out,
        int8=int8,
        split=split,
        balls=balls,
        makes=make or (),
        fonts=font_folder,
        real=real,
        progress=Terminal(),
    )
    for name, value in exported.measured.items():
        note(f"{name}: {value}.")
    note(f"Wrote {out} ({out.stat().st_size // 1000} kB) and {exported.card}.")
    if split:
        note(f"Wrote each network, with samples, into {split}.")
