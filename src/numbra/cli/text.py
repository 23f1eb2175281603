"""Readings as text for a terminal."""

from numbra.cli.console import printable
from numbra.numbers import spell_numbers
from numbra.results import BallReading, Code, Grid, Reading, SetCheck, SudokuReading, grid_line, name_cells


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


def sudoku_text(reading: SudokuReading, solve: bool, check: bool = False) -> str:
    lines = [f"accepted (confidence {reading.confidence:.4f})" if reading.accepted else _refusal(reading)]
    if reading.guess:
        lines += [grid_text(reading.guess), reading.line or "That grid is only a guess."]
    lines += [
        f"The rules settled {name_cells((repair.cell,))}: {repair.taken or 'empty'}, not {repair.read or 'empty'}."
        for repair in reading.repairs
    ]
    if reading.by_hand:
        lines.append(f"Set by hand: {name_cells(reading.by_hand)}")
    if reading.guess and reading.code in (Code.COVERED, Code.UNSURE):
        lines.append(
            f"To settle a cell by hand, add --set {name_cells(reading.faults[:1])}=DIGIT, with 0 for no given."
        )
    for title, cells in (("Handwriting or notes", reading.written), ("Typed entries", reading.entries)):
        if cells and not (check and reading.filled):
            lines.append(f"{title}, left out: {name_cells(cells)}")
    if check and reading.filled:
        unread = tuple(
            (row, column) for row, column in reading.written + reading.entries if not reading.filled[row][column]
        )
        count = len(grid_line(reading.filled).replace(".", "")) - len((reading.line or "").replace(".", ""))
        lines += [f"With the {count} entries that were read:", grid_text(reading.filled)]
        lines.append(f"Mistakes: {name_cells(reading.mistakes)}" if reading.mistakes else "No mistakes among them.")
        lines += [f"Not checked, as they are notes or unclear: {name_cells(unread)}"] * bool(unread)
    if solve and reading.solution:
        lines += ["Solution:", grid_text(reading.solution), grid_line(reading.solution)]
    return "\n".join(lines)


def grid_text(grid: Grid) -> str:
    rule = "+-------+-------+-------+"
    rows = ["| {} {} {} | {} {} {} | {} {} {} |".format(*(digit or "." for digit in row)) for row in grid]
    return "\n".join([rule, *rows[:3], rule, *rows[3:6], rule, *rows[6:], rule])


def as_cell(value: object) -> object:
    """Join a list with spaces, and keep a spreadsheet from taking text for a formula."""
    value = " ".join(map(str, value)) if isinstance(value, tuple) else value
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r\n")) else value


def table_text(header: list[str], rows: list[list[str]]) -> str:
    """Return aligned columns. No cell is ever cut or wrapped, so that the text can be searched."""
    cells = [header, *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
