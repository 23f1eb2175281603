"""Results go to stdout; messages and progress go to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from numbra.progress import Progress

T = TypeVar("T")

REFUSED, BAD_INPUT = 1, 2


def printable(text: str) -> str:
    """Return text on one line and without control characters, which a file name could use to drive the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def complain(message: str) -> None:
    note(f"numbra: {message}")


def print_json(record: dict[str, Any]) -> None:
    print(json.dumps(record), flush=True)


def progress(items: Iterable[T], title: str, total: int) -> Iterator[T]:
    """Yield the items, under a progress bar if stderr is a terminal."""
    if total < 2 or not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        yield from bar.track(items, total, description=title)


class Terminal(Progress):
    """Shows a job's progress on stderr."""

    def note(self, message: str) -> None:
        note(message)

    def warn(self, message: str) -> None:
        complain(message)

    def track(self, items: Iterable[T], title: str, total: int) -> Iterable[T]:
        return progress(items, title, total)
