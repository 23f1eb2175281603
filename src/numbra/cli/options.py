"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numbra.arguments import MAX_SEED
from numbra.cli.console import Terminal

if TYPE_CHECKING:
    from numbra.datasets.fonts.catalogue import Fonts

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
RecognizerName = Annotated[
    str,
    typer.Option(
        "--recognizer", help="cnn, histogram, floodfill, or an .onnx or .npz file; NAME@0.99 sets a threshold."
    ),
]
Numbers = Annotated[str, typer.Option(help="The ball numbers in play, within 0-99.")]
Threshold = Annotated[
    float | None, typer.Option(min=0, max=1, help="The least confidence of a call, if not the model's own.")
]
Nearest = Annotated[bool, typer.Option("--nearest", help="Read only the print nearest the camera.")]
Seed = Annotated[int, typer.Option(min=0, max=MAX_SEED, help="The same seed gives the same result.")]
FontFolder = Annotated[Path | None, typer.Option("--fonts", help="Use the fonts in this folder.")]


def choose_fonts(folder: Path | None) -> "Fonts":
    """Return the fonts in a folder, or else the best at hand, and say which they are."""
    from numbra.datasets.fonts import catalogue

    return catalogue.choose_fonts(folder, Terminal())
