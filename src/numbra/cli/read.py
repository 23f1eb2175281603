"""`numbra ball` and `numbra sudoku`."""

from pathlib import Path
from typing import Annotated

import typer

from numbra.arguments import output_file
from numbra.cli.console import REFUSED, note, printable
from numbra.cli.options import Json, Nearest, RecognizerName, Threshold
from numbra.cli.text import ball_text, place_text, set_text, sudoku_text
from numbra.errors import UsageError
from numbra.files import replace_file
from numbra.numbers import DEFAULT_NUMBERS
from numbra.results import Grid, grid_line, name_cells

Images = Annotated[
    list[Path], typer.Argument(metavar="IMAGE...", help="Pictures or PDFs, or folders of them.", readable=False)
]
Explain = Annotated[Path | None, typer.Option(help="Write a sheet of every stage, with its time, to this picture.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Processes to read with [default: all cores, for many pictures].")
]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]

COLUMNS = ("file", "page", "accepted", "confidence", "code", "reason", "error")
BALL_COLUMNS = (*COLUMNS[:3], "number", "guess", "x", "y", "radius", *COLUMNS[3:])
SUDOKU_COLUMNS = (*COLUMNS[:3], "grid", "filled", "mistakes", "solution", *COLUMNS[3:])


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
    jobs: Jobs = None,
    as_csv: Csv = False,
    as_json: Json = False,
) -> None:
    """Read the number on a ball, or on each of many."""
    from numbra import drawing
    from numbra.ball.sets import check_set
    from numbra.cli.batch import Result, expand, output_paths, run_batch
    from numbra.reader import Reader

    pictures = expand(images)
    if second and len(pictures) > 1:
        raise UsageError("--second belongs to one ball; give one picture with it")
    overlays = output_paths(overlay, pictures, [second])
    sheets = output_paths(explain, pictures, [second, *overlays])
    in_play = DEFAULT_NUMBERS if numbers is None else numbers
    reader = Reader(recognizer, numbers=in_play, nearest=nearest, threshold=threshold)

    def read(index: int) -> Result:
        picture, name = pictures[index].source, printable(str(pictures[index]))
        found = reader.trace_balls(picture, second) if every else []
        traces = found or [reader.trace_ball(picture, second)]  # with no ball, its refusal says why
        if overlays[index]:
            drawing.overlay(traces, overlays[index])
        if sheets[index]:
            drawing.explain(traces, sheets[index])
        readings = [trace.reading for trace in traces]
        result = Result(0 if all(reading.accepted for reading in readings) else REFUSED)
        for reading in readings:
            result.lines.append(f"{name}: {place_text(reading) * every}{ball_text(reading)}")
            result.records.append(reading.to_dict())
            result.rows.append(result.records[-1] | dict(zip("xy", reading.centre or (), strict=False)))
        if every and numbers is not None:
            check = check_set([trace.reading for trace in found], reader.numbers)
            result.status = max(result.status, 0 if check.complete else REFUSED)
            result.lines.append(f"{name}: {set_text(check)}")
            result.records.append(check.to_dict())
            if as_csv:
                note(result.lines[-1])
        return result

    raise typer.Exit(run_batch(pictures, read, jobs, as_json, BALL_COLUMNS * as_csv).status)


def sudoku(
    images: Images,
    solve: Annotated[bool, typer.Option("--solve", help="Print the solution too, and draw it.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Print the player's entries and mistakes; exit 1 on any.")
    ] = False,
    every: Annotated[bool, typer.Option("--all", help="Read every puzzle in each picture.")] = False,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="r5c9=7", help="Settle a cell by hand; 0 means no given.")
    ] = None,
    sdm: Annotated[Path | None, typer.Option(help="Write the accepted puzzles to this .sdm file.")] = None,
    overlay: Annotated[Path | None, typer.Option(help="Write the photo with the reading on it.")] = None,
    explain: Explain = None,
    recognizer: RecognizerName = "cnn",
    jobs: Jobs = None,
    as_csv: Csv = False,
    as_json: Json = False,
) -> None:
    """Read a Sudoku, or each of many, and check what the player has filled in."""
    from numbra import drawing
    from numbra.cli.batch import Result, expand, output_paths, run_batch
    from numbra.reader import Reader
    from numbra.sudoku.by_hand import parse_by_hand

    pictures, by_hand = expand(images), parse_by_hand(settings or ())
    if by_hand and (every or len(pictures) > 1):
        raise UsageError("--set belongs to one puzzle; give one picture or page with it, and no --all")
    if sdm and not output_file(sdm, "a file of puzzles", ".sdm").parent.is_dir():
        raise UsageError(f"{sdm}: there is no folder {sdm.parent}")
    overlays = output_paths(overlay, pictures, [])
    sheets = output_paths(explain, pictures, [*overlays])
    reader = Reader(recognizer)

    def read(index: int) -> Result:
        picture, name = pictures[index].source, printable(str(pictures[index]))
        traces = (reader.trace_sudokus(picture) if every else []) or [reader.trace_sudoku(picture, by_hand)]
        if overlays[index]:
            drawing.overlay(traces, overlays[index], solve=solve)
        if sheets[index]:
            drawing.explain(traces, sheets[index])
        readings = [trace.reading for trace in traces]
        result = Result(0 if all(each.accepted and not (check and each.mistakes) for each in readings) else REFUSED)
        for count, reading in enumerate(readings, 1):
            result.lines.append(
                f"{name}{f', puzzle {count}' * (len(readings) > 1)}: {sudoku_text(reading, solve, check)}"
            )
            result.records.append(reading.to_dict())
            grids = {"grid": reading.digits, "filled": reading.filled, "solution": reading.solution}
            cells = {column: _as_text(grid) for column, grid in grids.items()}
            result.rows.append(result.records[-1] | cells | {"mistakes": name_cells(reading.mistakes)})
        return result

    batch = run_batch(pictures, read, jobs, as_json, SUDOKU_COLUMNS * as_csv)
    if sdm:
        _write_sdm(sdm, [record.get("line") for record in batch.records])
    raise typer.Exit(batch.status)


def _write_sdm(path: Path, lines: list[str | None]) -> None:
    """Write a line of 81 digits for each accepted puzzle. If there is none, leave an older file alone."""
    puzzles = [line.replace(".", "0") + "\n" for line in lines if line]
    if not puzzles:
        note(f"No puzzle was accepted, so {path} was not written.")
        return
    with replace_file(path) as draft:
        draft.write_text("".join(puzzles), "ascii")
    note(f"Wrote {path}, with {len(puzzles)} of {len(lines)} readings.")


def _as_text(grid: Grid | None) -> str:
    """Return a grid with spaces between its rows, without which a spreadsheet would round a full one as a number."""
    return " ".join(grid_line((row,)) for row in grid or ())
