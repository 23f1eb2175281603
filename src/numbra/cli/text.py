"""Readings as text for a terminal."""

from numbra.cli.console import printable
from numbra.numbers import spell_numbers
from numbra.results import BallReading, Grid, Reading, SetCheck, SudokuReading, grid_line, name_cells


def _refusal(reading: Reading) -> str:
    return f"refused ({reading.code}): {reading.reason}"


def ball_text(reading: BallReading) -> str:
    return f"{reading.number} (confidence {reading.confidence:.4f})" if reading.accepted else _refusal(reading)


def place_text(reading: BallReading) -> str:
    return f"at {reading.centre[0]:.0f}, {reading.centre[1]:.0f}: " if reading.centre else ""


def set_text(check: SetCheck) -> str:
    if check.complete:
        return "the set is complete"
    lists = {"missing": check.missing, "doubled": check.doubled, "not in play": check.foreign}
    parts = [f"{name} {spell_numbers(frozenset(numbers))}" for name, numbers in lists.items() if numbers]
    unread = [f"{check.unread} unread, which may be among the missing"] if check.unread else []
    return "; ".join(parts + unread)


def sudoku_text(reading: SudokuReading, solve: bool) -> str:
    lines = [f"accepted (confidence {reading.confidence:.4f})" if reading.accepted else _refusal(reading)]
    if reading.guess:
        lines += [grid_text(reading.guess), reading.line or "That grid is only a guess."]
    lines += [
        f"The rules settled {name_cells((repair.cell,))}: {repair.taken or 'empty'}, not {repair.read or 'empty'}."
        for repair in reading.repairs
    ]
    for title, cells in (("Handwriting or notes", reading.written), ("Typed entries", reading.entries)):
        if cells:
            lines.append(f"{title}, left out: {name_cells(cells)}")
    if solve and reading.solution:
        lines += ["Solution:", grid_text(reading.solution), grid_line(reading.solution)]
    return "\n".join(lines)


def grid_text(grid: Grid) -> str:
    rule = "+-------+-------+-------+"
    rows = ["| {} {} {} | {} {} {} | {} {} {} |".format(*(digit or "." for digit in row)) for row in grid]
    return "\n".join([rule, *rows[:3], rule, *rows[3:6], rule, *rows[6:], rule])


def table_text(header: list[str], rows: list[list[str]]) -> str:
    """Return aligned columns. No cell is ever cut or wrapped, so that the text can be searched."""
    cells = [header, *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
