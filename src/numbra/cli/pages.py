"""`numbra label`."""

import threading
from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import Terminal, note
from numbra.cli.options import Numbers, RecognizerName
from numbra.cli.signals import stoppable

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 picks a free one.")]


def label(
    source: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder of pictures, or a video of balls.")],
    sudoku: Annotated[bool, typer.Option("--sudoku", help="They are Sudokus, even if none can be read.")] = False,
    numbers: Numbers = "0-99",
    recognizer: RecognizerName = "cnn",
    port: Port = 0,
) -> None:
    """Label pictures on a page in your browser, the least sure first. Each label is saved at once."""
    from numbra import service
    from numbra.reader import Reader

    reader = Reader(recognizer, numbers=numbers)
    with stoppable(), service.label(source, reader, sudoku=sudoku, port=port, progress=Terminal()) as address:
        print(address, flush=True)
        note("Open that address. Ctrl-C stops.")
        threading.Event().wait()
