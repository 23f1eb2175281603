"""`numbra label` and `numbra serve`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import Terminal, note
from numbra.cli.options import Numbers, RecognizerName, Threshold
from numbra.cli.signals import stoppable
from numbra.numbers import DEFAULT_NUMBERS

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
        _wait_for_a_signal()


def serve(
    host: Annotated[
        str, typer.Option(help="The address to listen on. Anyone who can reach it may use it.")
    ] = "127.0.0.1",
    port: Port = 8760,
    numbers: Numbers = DEFAULT_NUMBERS,
    threshold: Threshold = None,
    recognizer: RecognizerName = "cnn",
) -> None:
    """Read pictures over HTTP, with POST /ball and POST /sudoku, and serve a page to drop them on."""
    from numbra import service
    from numbra.reader import Reader

    with stoppable(), service.serve(Reader(recognizer, numbers=numbers, threshold=threshold), host, port) as address:
        print(address, flush=True)
        _wait_for_a_signal()


def _wait_for_a_signal() -> None:
    """On Windows, Ctrl-C does not end a wait on a lock, and other signals are handled only between two sleeps."""
    while True:
        time.sleep(0.5)
