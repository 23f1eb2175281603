"""`numbra watch`."""

import re
from typing import Annotated

import typer

from numbra.cli.console import REFUSED, Terminal, note, print_json
from numbra.cli.options import Json, Numbers, RecognizerName, Threshold
from numbra.cli.signals import stoppable
from numbra.cli.text import ball_text, sudoku_text
from numbra.errors import UsageError
from numbra.numbers import DEFAULT_NUMBERS
from numbra.results import BallReading


def watch(
    source: Annotated[str, typer.Argument(help="A webcam's number, a video file, or an RTSP or MJPEG address.")],
    region: Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Look only at this part, in pixels.")] = None,
    mirror: Annotated[bool, typer.Option("--mirror", help="Undo the camera's mirroring.")] = False,
    sudoku: Annotated[bool, typer.Option("--sudoku", help="Read puzzles, not balls.")] = False,
    numbers: Numbers = DEFAULT_NUMBERS,
    threshold: Threshold = None,
    recognizer: RecognizerName = "cnn",
    as_json: Json = False,
) -> None:
    """Read each ball that is shown to a camera, or each puzzle, once.

    A live source is watched until Ctrl-C.
    """
    from numbra.reader import Reader

    reader, accepted = Reader(recognizer, numbers=numbers, threshold=threshold), []
    with stoppable():
        readings = reader.watch_sudokus if sudoku else reader.watch_balls
        for reading in readings(source, region=_region(region), mirror=mirror, progress=Terminal()):
            accepted.append(reading.accepted)
            if as_json:
                print_json(reading.to_dict())
            else:
                text = ball_text(reading) if isinstance(reading, BallReading) else sudoku_text(reading, False, True)
                print(f"{reading.time_s:.1f} s: {text}", flush=True)
    if not accepted:
        note("Nothing was shown. If it is small in the picture, narrow the view with --region.")
    raise typer.Exit(0 if accepted and all(accepted) else REFUSED)


def _region(text: str | None) -> tuple[int, int, int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"\s*" + r"\s*[, ]\s*".join([r"([0-9]{1,6})"] * 4) + r"\s*", text)):
        raise UsageError(f"--region is four whole numbers, such as 100,50,320,240, not {text!r}")
    x, y, width, height = map(int, match.groups())
    return x, y, width, height
