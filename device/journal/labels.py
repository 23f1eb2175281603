"""Read back the `labels.csv` of a station's pictures, which a person or a spreadsheet may have saved since."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from numbra.errors import LabelError
from numbra.labelling import DELIMITERS, PERSON, column_names


def label_rows(path: Path) -> Iterator[dict[str, str]]:
    """Yield the rows one at a time, by the header's names. A file that is not there has none."""
    if not path.exists():
        return
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        for line in file:
            for delimiter in DELIMITERS:
                names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                header = column_names(names)
                if {"file", "number"} <= set(header):
                    for row in csv.reader(file, delimiter=delimiter, skipinitialspace=True):
                        yield dict(zip(header, map(str.strip, row), strict=False))
                    return
    raise LabelError(f'{path}: no header row with `file` and `number`; save it as "CSV UTF-8"')


def is_confirmed(row: dict[str, str]) -> bool:
    return row.get("label_source", "").lower() == PERSON


def confirmed_numbers(path: Path) -> dict[str, int]:
    """Return the numbers that a person has confirmed, by the name of the picture."""
    numbers = {}
    try:
        for row in label_rows(path):
            if not is_confirmed(row) or not row.get("number"):
                continue
            if not (match := re.fullmatch(r"""['="]*0*([0-9]{1,2})(?:[.,]0{1,2})?"?""", row["number"])):
                raise LabelError(f"{path}: the number of {row['file']}, {row['number']!r}, is not one from 0 to 99")
            numbers[row["file"]] = int(match[1])
    except csv.Error as error:
        raise LabelError(f"{path}: not a CSV table ({error})") from error
    return numbers
