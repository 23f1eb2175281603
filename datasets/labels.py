"""Read a labelled folder: `labels.csv` as a spreadsheet saves it, or Wicht's `.dat` files."""

import csv
import hashlib
import io
import re
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from numbra.errors import LabelError
from numbra.frontend.image import list_pictures
from numbra.labelling import DELIMITERS, PERSON, column_names

MAX_NAMED_FAULTS = 10
UNGROUPED = "ungrouped"
PEOPLE_AND_TRUTH = (PERSON, "operator", "human", "hand", "manual", "dataset", "synth", "truth")


@dataclass(frozen=True)
class Case:
    """One ball or puzzle. `label` is its number, or its 81 digits, or empty where there is nothing to read.

    `visible` is a grid with the typed entries too.
    """

    name: str
    paths: tuple[Path, ...]
    label: str
    visible: str = ""
    group: str = UNGROUPED
    label_source: str = ""

    def fingerprints(self) -> set[str]:
        """Return a short SHA-256 of each of its files that exists."""
        return {hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in self.paths if path.is_file()}


@dataclass(frozen=True)
class LabelledFolder:
    sudoku: bool
    cases: list[Case]


def is_trusted(label_source: str) -> bool:
    """Return whether a label is anything but a model's own call."""
    return not label_source or label_source.lower().startswith(PEOPLE_AND_TRUTH)


def find_table(folder: Path) -> Path | None:
    return next((path for path in sorted(folder.iterdir()) if path.name.lower() == "labels.csv"), None)


def load_folder(folder: Path) -> LabelledFolder:
    """Return every case, or raise one error that names each bad row."""
    if folder.suffix.lower() == ".csv" and folder.is_file():
        return _from_table(folder)
    if not folder.is_dir():
        raise LabelError(f"{folder}: no such folder")
    if table := find_table(folder):
        return _from_table(table)
    labelled = [picture for picture in list_pictures(folder) if picture.with_suffix(".dat").is_file()]
    if not labelled:
        raise LabelError(f"{folder}: has no labels.csv, and no pictures with a .dat file beside them")
    cases = [Case(str(path.relative_to(folder)), (path,), _dat_grid(path.with_suffix(".dat"))) for path in labelled]
    return LabelledFolder(True, cases)


def _dat_grid(path: Path) -> str:
    """Return the last nine lines, as the two before them name the phone and the picture's format."""
    lines = [line.split() for line in path.read_text("latin-1").splitlines() if line.strip()][-9:]
    grid = "".join(digit for line in lines for digit in line)
    if any(len(line) != 9 for line in lines) or not re.fullmatch("[0-9]{81}", grid):
        raise LabelError(f"{path}: must end in nine lines of nine digits, with spaces between them")
    return grid


def read_table(path: Path) -> tuple[list[list[str]], int, list[str], str]:
    """Return the rows as they stand, the index of the header, its names in lower case, and the delimiter."""
    try:
        text = path.read_text("utf-8-sig")
        for delimiter in DELIMITERS:
            rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
            for at, row in enumerate(rows):
                header = column_names(row)
                if "file" in header and len(header) > 1:
                    return rows, at, header, delimiter
    except UnicodeDecodeError as error:
        raise LabelError(f'{path}: not UTF-8 text; save it as "CSV UTF-8"') from error
    except csv.Error as error:
        raise LabelError(f"{path}: not a CSV table ({error})") from error
    raise LabelError(f"{path}: no header row; it needs a column `file`, and `number` or `grid`")


def _from_table(path: Path) -> LabelledFolder:
    lines, start, header, _ = read_table(path)
    ends = accumulate(1 + "".join(row).count("\n") for row in lines)
    (line, _), *rows = [(end, [field.strip() for field in row]) for end, row in zip(ends, lines, strict=True)][start:]
    rows = [(end, row) for end, row in rows if any(row)]
    if ("number" in header) == ("grid" in header):
        raise LabelError(f"{path}, line {line}: the header needs either `number`, for balls, or `grid`, for Sudoku")
    if twice := [name for name in ("file", "second_exposure", "number", "grid", "visible") if header.count(name) > 1]:
        raise LabelError(f"{path}, line {line}: the header has two columns called `{twice[0]}`")
    cases, faults = [], []
    first_seen: dict[Path, int] = {}
    for line, row in rows:
        try:
            case = _case(path.parent, header, row)
            if (earlier := first_seen.setdefault(case.paths[0], line)) != line:
                raise LabelError(f"{case.name} is already on line {earlier}")
            cases.append(case)
        except LabelError as error:
            faults.append(f"line {line}: {error}")
    if faults:
        more = f"; and {len(faults) - MAX_NAMED_FAULTS} more rows" if len(faults) > MAX_NAMED_FAULTS else ""
        raise LabelError(f"{path}, {'; '.join(faults[:MAX_NAMED_FAULTS])}{more}")
    if not cases:
        raise LabelError(f"{path}: has no rows under its header")
    return LabelledFolder("grid" in header, cases)


def _case(folder: Path, header: list[str], row: list[str]) -> Case:
    key = "grid" if "grid" in header else "number"
    if any(row[len(header) :]) or len(row) <= header.index(key):
        raise LabelError(f"it has {len(row)} fields, but the header has {len(header)}")
    fields = dict(zip(header, row, strict=False))
    if not fields.get("file"):
        raise LabelError("the `file` field is empty")
    names = [fields["file"], fields.get("second_exposure") if key == "number" else None]
    return Case(
        name=fields["file"],
        paths=tuple(folder / name.replace("\\", "/") for name in names if name),
        label=parse_label(key, fields[key]),
        visible=_grid(fields.get("visible", "")) if key == "grid" else "",
        group=fields.get("group") or UNGROUPED,
        label_source=fields.get("label_source", ""),
    )


def parse_label(key: str, field: str) -> str:
    return _grid(field.strip()) if key == "grid" else _number(field.strip())


def _unguarded(field: str) -> str:
    """Return a field without the marks that keep a spreadsheet from making a number of it: '007 or ="007"."""
    return re.sub(r"""^'|^="(.*)"$""", lambda match: match[1] or "", field)


def _number(field: str) -> str:
    if match := re.fullmatch(r"0*([0-9]{1,2})(?:[.,]0{1,2})?", _unguarded(field)):
        return match[1]
    if field:
        raise LabelError(f"the number {field!r} is not a whole number from 0 to 99; leave it empty for no number")
    return ""


def _grid(field: str) -> str:
    advice = "format the column as text, or write dots for empty cells, and enter it again"
    if re.fullmatch(r"[0-9][.,]?[0-9]*[eE]\+?[0-9]+", field):
        raise LabelError(f"a spreadsheet turned the grid into the number {field}, and its digits are lost; {advice}")
    grid = re.sub(r"\s", "", _unguarded(field)).replace(".", "0")
    if odd := re.search("[^0-9]", grid):
        raise LabelError(f"the grid holds {odd[0]!r}; use 1 to 9, and 0 or a dot for an empty cell")
    if grid and len(grid) != 81:
        cause = f"; if a spreadsheet dropped its leading zeros, {advice}" if len(grid) < 81 and grid[0] != "0" else ""
        raise LabelError(f"the grid has {len(grid)} cells, not 81{cause}")
    return grid
