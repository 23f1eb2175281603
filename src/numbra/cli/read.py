"""`numbra ball` and `numbra sudoku`."""

from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import print_json, printable
from numbra.cli.options import Json, Nearest, RecognizerName, Threshold
from numbra.cli.text import ball_text, place_text, set_text, sudoku_text
from numbra.errors import UsageError
from numbra.numbers import DEFAULT_NUMBERS

Images = Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Pictures, or folders of them.", readable=False)]
Explain = Annotated[Path | None, typer.Option(help="Write a sheet of every stage, with its time, to this picture.")]


def ball(
    images: Images,
    second: Annotated[Path | None, typer.Option(help="The second exposure of the same ball.")] = None,
    numbers: Annotated[
        str | None, typer.Option(help=f"The ball numbers in play, within 0-99 [default: {DEFAULT_NUMBERS}].")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Read every ball; with --numbers, check the set.")] = False,
    threshold: Threshold = None,
    nearest: Nearest = False,
    overlay: Annotated[Path | None, typer.Option(help="Write the picture with each ball's reading on it.")] = None,
    explain: Explain = None,
    recognizer: RecognizerName = "cnn",
    as_json: Json = False,
) -> None:
    """Read the number on a ball, or on each of many."""
    from numbra import drawing
    from numbra.ball.sets import check_set
    from numbra.cli.batch import expand, output_paths, run_batch
    from numbra.reader import Reader

    pictures = expand(images)
    if second and len(pictures) > 1:
        raise UsageError("--second belongs to one ball; give one picture with it")
    overlays = output_paths(overlay, pictures, [second])
    sheets = output_paths(explain, pictures, [second, *overlays.values()])
    in_play = DEFAULT_NUMBERS if numbers is None else numbers
    reader = Reader(recognizer, numbers=in_play, nearest=nearest, threshold=threshold)

    def read(path: Path) -> bool:
        traces = reader.trace_balls(path, second) if every else [reader.trace_ball(path, second)]
        readings, name = [trace.reading for trace in traces], printable(str(path))
        if not traces:  # the refusal says why there is no ball
            traces = [reader.trace_ball(path, second)]
        if overlays:
            drawing.overlay(traces, overlays[path])
        if sheets:
            drawing.explain(traces, sheets[path])
        for trace in traces:
            if as_json:
                print_json({"file": str(path), **trace.reading.to_dict()})
            else:
                print(f"{name}: {place_text(trace.reading) * every}{ball_text(trace.reading)}")
        check = check_set(readings, reader.numbers) if every and numbers is not None else None
        if check and as_json:
            print_json({"file": str(path), **check.to_dict()})
        elif check:
            print(f"{name}: {set_text(check)}")
        return all(trace.reading.accepted for trace in traces) and (not check or check.complete)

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
