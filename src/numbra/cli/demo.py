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
    import numpy as np

    from numbra.datasets.ball.cases import plain_case
    from numbra.datasets.ball.make import load_make
    from numbra.datasets.fonts.catalogue import BUILT_IN, Fonts
    from numbra.datasets.sudoku.page import page_case
    from numbra.drawing.ball import explain_ball
    from numbra.drawing.sudoku import overlay_sudoku
    from numbra.frontend.image import save_picture
    from numbra.reader import Reader

    reader, fonts = Reader(recognizer), Fonts((BUILT_IN,))
    case = plain_case(load_make("ring-t"), fonts, 0.3, np.random.default_rng(3), number=68)
    first, second, photo = out / "ball_a.png", out / "ball_b.png", out / "sudoku.jpg"
    for path, exposure in zip((first, second), case.exposures, strict=True):
        save_picture(path, exposure)
    save_picture(photo, page_case("curved", fonts, np.random.default_rng(5), wear=0.3).picture)

    ball, page = reader.trace_ball(first, second), reader.trace_sudoku(photo)
    save_picture(out / "ball_explained.png", explain_ball(ball, reader.recognizer))
    save_picture(out / "sudoku_overlay.png", overlay_sudoku(page))
    if as_json:
        print_json({"file": str(first), **ball.reading.to_dict()})
        print_json({"file": str(photo), **page.reading.to_dict()})
    else:
        print(f"{first}, rendered as {case.ball.number}: {ball_text(ball.reading)}")
        print(f"{photo}: {sudoku_text(page.reading, solve=False)}")
    note(f"See {out / 'ball_explained.png'} and {out / 'sudoku_overlay.png'}.")
    raise typer.Exit(0 if ball.reading.accepted and page.reading.accepted else REFUSED)
