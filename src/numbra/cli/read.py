"""`numbra ball` and `numbra sudoku`."""

from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import print_json, printable
from numbra.cli.options import Json, Nearest, Numbers, RecognizerName
from numbra.cli.text import ball_text, sudoku_text
from numbra.errors import UsageError
from numbra.numbers import DEFAULT_NUMBERS

Images = Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Pictures, or folders of them.", readable=False)]
Explain = Annotated[Path | None, typer.Option(help="Write a sheet of every stage, with its time, to this picture.")]


def ball(
    images: Images,
    second: Annotated[Path | None, typer.Option(help="The second exposure of the same ball.")] = None,
    numbers: Numbers = DEFAULT_NUMBERS,
    nearest: Nearest = False,
    explain: Explain = None,
    recognizer: RecognizerName = "cnn",
    as_json: Json = False,
) -> None:
    """Read the number on a ball."""
    from numbra import drawing
    from numbra.cli.batch import expand, output_paths, run_batch
    from numbra.reader import Reader

    pictures = expand(images)
    if second and len(pictures) > 1:
        raise UsageError("--second belongs to one ball; give one picture with it")
    sheets = output_paths(explain, pictures, [second])
    reader = Reader(recognizer, numbers=numbers, nearest=nearest)

    def read(path: Path) -> bool:
        trace = reader.trace_ball(path, second)
        if sheets:
            drawing.explain(trace, sheets[path])
        if as_json:
            print_json({"file": str(path), **trace.reading.to_dict()})
        else:
            print(f"{printable(str(path))}: {ball_text(trace.reading)}")
        return trace.reading.accepted

    run_batch(pictures, read, as_json)


def sudoku(
    images: Images,
    solve: Annotated[bool, typer.Option("--solve", help="Print the solution too.")] = False,
    overlay: Annotated[Path | None, typer.Option(help="Write the photo with the reading and solution on it.")] = None,
    explain: Explain = None,
    recognizer: RecognizerName = "cnn",
    as_json: Json = False,
) -> None:
    """Read the givens of a Sudoku."""
    from numbra import drawing
    from numbra.cli.batch import expand, output_paths, run_batch
    from numbra.reader import Reader

    pictures = expand(images)
    overlays = output_paths(overlay, pictures, [])
    sheets = output_paths(explain, pictures, [*overlays.values()])
    reader = Reader(recognizer)

    def read(path: Path) -> bool:
        trace = reader.trace_sudoku(path)
        if overlays:
            drawing.overlay(trace, overlays[path])
        if sheets:
            drawing.explain(trace, sheets[path])
        if as_json:
            print_json({"file": str(path), **trace.reading.to_dict()})
        else:
            print(f"{printable(str(path))}: {sudoku_text(trace.reading, solve)}")
        return trace.reading.accepted

    run_batch(pictures, read, as_json)
