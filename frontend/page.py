"""One page of a file that has several."""

from dataclasses import dataclass, field
from pathlib import Path

from numbra.errors import TooLargeError

MAX_PAGES = 2000


@dataclass(frozen=True)
class Page:
    """One page of a PDF or TIFF, counted from 1. Any reading method takes it."""

    file: Path | bytes = field(repr=False)
    name: str
    number: int

    def __str__(self) -> str:
        return f"{self.name}, page {self.number}"


def check_page_count(name: str, count: int) -> None:
    if count > MAX_PAGES:
        raise TooLargeError(f"{name}: {count} pages is over the limit of {MAX_PAGES}; split the file")
