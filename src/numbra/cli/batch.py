"""Read many pictures, and go on past a bad one."""

from collections.abc import Callable
from pathlib import Path

import typer

from numbra.cli.console import BAD_INPUT, REFUSED, complain, print_json, progress
from numbra.errors import ImageError, UsageError
from numbra.frontend.image import check_picture_name, list_pictures


def expand(paths: list[Path]) -> list[Path]:
    """Return the paths, with each folder replaced by the pictures in it."""
    return [picture for path in paths for picture in (list_pictures(path) or [path] if path.is_dir() else [path])]


def output_paths(wanted: Path | None, pictures: list[Path], keep: list[Path | None]) -> dict[Path, Path]:
    """Return where each picture's drawing goes: `out.png` for one, `out-NAME.png` for several. Never over an input."""
    if not wanted:
        return {}
    check_picture_name(wanted)
    names = [picture.stem for picture in pictures]
    if len(set(names)) < len(names):
        names = [f"{index + 1}-{name}" for index, name in enumerate(names)]
    outputs = [wanted] if len(names) == 1 else [wanted.with_stem(f"{wanted.stem}-{name}") for name in names]
    taken = {path.resolve() for path in (*pictures, *keep) if path}
    for output in outputs:
        if output.resolve() in taken:
            raise UsageError(f"{output} is already an input or an output of this command; choose another name")
    return dict(zip(pictures, outputs, strict=True))


def run_batch(pictures: list[Path], read: Callable[[Path], bool], as_json: bool) -> None:
    """Call `read`, which says whether the reading was accepted, on each picture; then exit with the worst status."""
    status = 0
    for picture in progress(pictures, "Reading", len(pictures)):
        try:
            if picture.is_dir():
                raise ImageError(f"{picture}: no pictures in this folder")
            status = max(status, 0 if read(picture) else REFUSED)
        except ImageError as error:
            status = BAD_INPUT
            complain(str(error))
            if as_json:
                print_json({"file": str(picture), "accepted": False, "error": str(error)})
    raise typer.Exit(status)
