"""`numbra demo`."""

from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import REFUSED, note, print_json
from numbra.cli.options import Json, RecognizerName
from numbra.cli.text import ball_text, sudoku_text


def demo(
    out: Annotated[Path, typer.Option(help="The folder for the pictures.")] = Path("demo"),
    recognizer: RecognizerName = "cnn",
    as_json: Json = False,
) -> None:
    """Render a ball and a Sudoku page, read both, and save pictures of the results."""
    from numbra import drawing
    from numbra.datasets.demo import DEMO_NUMBER, write_demo
    from numbra.reader import Reader

    reader = Reader(recognizer)
    first, second, photo = write_demo(out)
    ball, page = reader.trace_ball(first, second), reader.trace_sudoku(photo)
    drawing.explain(ball, out / "ball_explained.png")
    drawing.overlay(page, out / "sudoku_overlay.png", solve=True)
    if as_json:
        print_json({"file": str(first), **ball.reading.to_dict()})
        print_json({"file": str(photo), **page.reading.to_dict()})
    else:
        print(f"{first}, rendered as {DEMO_NUMBER}: {ball_text(ball.reading)}")
        print(f"{photo}: {sudoku_text(page.reading, solve=False)}")
    note(f"See {out / 'ball_explained.png'} and {out / 'sudoku_overlay.png'}.")
    note("To see a game called from a camera, with no hardware: numbra station run --simulate --camera-only --balls 10")
    raise typer.Exit(0 if ball.reading.accepted and page.reading.accepted else REFUSED)
