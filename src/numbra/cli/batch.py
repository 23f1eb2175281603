"""Read many pictures, on several cores and in order, and go on past a bad one."""

import csv
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numbra.cli.console import BAD_INPUT, complain, print_json, progress
from numbra.cli.text import as_cell
from numbra.errors import ImageError, UsageError, WorkerError
from numbra.frontend.image import SUFFIXES, Source, check_picture_name, list_pictures, pages_of
from numbra.frontend.memory import memory_explained
from numbra.frontend.page import Page
from numbra.parallel import in_parallel

MANY = 24  # pictures, from which starting more processes pays
AT_A_TIME = 8  # pictures that a process is handed, at most


@dataclass(frozen=True)
class Item:
    """A picture, or one page of a PDF or TIFF. `fault` says why there is neither."""

    path: Path
    source: Source
    fault: str | None = None

    @property
    def stem(self) -> str:
        return f"{self.path.stem}-page{self.source.number}" if isinstance(self.source, Page) else self.path.stem

    def __str__(self) -> str:
        return str(self.source if isinstance(self.source, Page) else self.path)


@dataclass
class Result:
    """What there is to say of an item: as text, as JSON objects, and as rows of a table."""

    status: int = 0
    lines: list[str] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)


def expand(paths: list[Path]) -> list[Item]:
    """Return an item for each picture, with folders and files of pages opened up."""
    items = []
    for given in paths:
        files = list_pictures(given, SUFFIXES | {".pdf"}) if given.is_dir() else [given]
        items += [] if files else [Item(given, given, f"{given}: no pictures in this folder")]
        for path in files:
            try:
                items += [Item(path, page) for page in pages_of(path)]
            except ImageError as error:
                items.append(Item(path, path, str(error)))
    return items


def output_paths(wanted: Path | None, items: list[Item], keep: list[Path | None]) -> list[Path | None]:
    """Return where each item's drawing goes: `out.png` for one, `out-NAME.png` for several. Never over an input."""
    if not wanted:
        return [None] * len(items)
    check_picture_name(wanted)
    names = [item.stem for item in items]
    if len(set(names)) < len(names):
        names = [f"{index + 1}-{name}" for index, name in enumerate(names)]
    outputs = [wanted] if len(names) == 1 else [wanted.with_stem(f"{wanted.stem}-{name}") for name in names]
    taken = {path.resolve() for path in (*(item.path for item in items), *keep) if path}
    for output in outputs:
        if output.resolve() in taken:
            raise UsageError(f"{output} is already an input or an output of this command; choose another name")
    return list(outputs)


def run_batch(
    items: list[Item], read: Callable[[int], Result], jobs: int | None, as_json: bool, columns: tuple[str, ...]
) -> Result:
    """Print the result of `read` for the index of each item, as CSV if there are `columns`.

    Return all the records, with the worst status.
    """
    if as_json and columns:
        raise UsageError("--csv does not go with --json")

    def attempt(index: int) -> Result:
        try:
            if fault := items[index].fault:
                raise ImageError(fault)
            with memory_explained(str(items[index])):  # drawing takes memory too
                return read(index)
        except ImageError as error:
            failure = {"accepted": False, "error": str(error)}
            return Result(BAD_INPUT, records=[failure], rows=[failure])

    table, batch = csv.DictWriter(sys.stdout, columns, extrasaction="ignore", lineterminator="\n"), Result()
    if columns:
        table.writeheader()
    results = progress(_read_all(items, attempt, jobs), "Reading", len(items))
    for result, item in zip(results, items, strict=True):
        batch.status = max(batch.status, result.status)
        batch.records += result.records
        file = {"file": str(item.path)}
        if result.status == BAD_INPUT:
            complain(result.records[0]["error"])
        if columns:
            table.writerows({name: as_cell(value) for name, value in (file | row).items()} for row in result.rows)
        elif as_json:
            for record in result.records:
                print_json(file | record)
        elif result.lines:
            print("\n".join(result.lines))
    return batch


def _read_all(items: list[Item], read: Callable[[int], Result], jobs: int | None) -> Iterator[Result]:
    size = min(len(items) // MANY + 1, AT_A_TIME)
    parts = [range(start, min(start + size, len(items))) for start in range(0, len(items), size)]
    workers = jobs or (None if len(items) >= MANY else 1)
    done = 0
    try:
        for results in in_parallel(lambda at: list(map(read, parts[at])), len(parts), workers):
            yield from results
            done += len(results)
    except WorkerError as error:
        left = f"{len(items) - done} of the {len(items)} pictures have no result, from {items[done]} on"
        raise WorkerError(f"{error}. {left}; try fewer --jobs") from error
