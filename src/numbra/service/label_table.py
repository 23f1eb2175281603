"""Change one row of a folder's `labels.csv`, and leave every other row and column as it is."""

import csv
import io
from dataclasses import dataclass, field
from pathlib import Path

from numbra.datasets.labels import Case, find_table, parse_label, read_table
from numbra.errors import LabelError
from numbra.files import replace_file
from numbra.labelling import PERSON, folder_lock

Row = dict[str, str]


@dataclass
class LabelTable:
    """The file is read afresh for each change, as a station or a spreadsheet may have written it meanwhile.

    `key` is the column of the labels. If there is no file yet, it starts with the `known` cases.
    """

    folder: Path
    key: str
    known: list[Case] = field(default_factory=list)

    def confirm(self, case: Case, label: str) -> Row | None:
        """Record a person's label for a case whose row is still as it was, and return that row."""
        second = case.paths[1].relative_to(self.folder).as_posix() if len(case.paths) > 1 else ""
        row = {"file": case.name, self.key: label.replace("0", ".") if self.key == "grid" else label}
        return self._put(case, row | ({"second_exposure": second} if second else {}) | {"label_source": PERSON})

    def restore(self, confirmed: Case, row: Row | None) -> None:
        """Put back what a confirmation replaced."""
        self._put(confirmed, row)

    def _put(self, case: Case, new: Row | None) -> Row | None:
        try:
            return self._replace_row(case, new)
        except OSError as error:
            advice = "Put that right"
            if isinstance(error, PermissionError):  # Windows does not replace a file that a program has open
                advice = "If another program, such as Excel, has it open, close it there. Check that it may be written"
            cause = f"labels.csv in {self.folder} cannot be saved ({error.strerror or error}), so it is as it was"
            raise LabelError(f"{cause}. {advice}, and try again.") from error

    def _replace_row(self, case: Case, new: Row | None) -> Row | None:
        with folder_lock(self.folder):
            path = find_table(self.folder) or self.folder / "labels.csv"
            lines, start, header, delimiter = read_table(path) if path.exists() else self._fresh()
            for name in (name for name in new or () if name not in header):
                lines[start], header = [*lines[start], name], [*header, name]
            rows = {at: dict(zip(header, line, strict=False)) for at, line in enumerate(lines) if at > start}
            at = next((at for at, row in rows.items() if self._is_of(row, case)), len(lines))
            if (old := rows.get(at)) and not self._still_says(old, case):
                raise LabelError(f"the label of {case.name} was changed elsewhere meanwhile, so it is left as it is")
            merged = (old or {}) | (new or {})
            lines[at : at + 1] = [] if new is None else [[merged.get(name, "") for name in header]]
            self._write(path, lines, delimiter)
        return old

    def _is_of(self, row: Row, case: Case) -> bool:
        return self.folder / row.get("file", "").strip().replace("\\", "/") == case.paths[0]

    def _still_says(self, row: Row, case: Case) -> bool:
        source = row.get("label_source", "").strip()
        same_source = bool(source) and source == case.label_source
        return same_source and parse_label(self.key, row.get(self.key, "")) == case.label

    def _fresh(self) -> tuple[list[list[str]], int, list[str], str]:
        header = ["file", self.key, "label_source"]
        return [header, *([case.name, case.label.replace("0", "."), ""] for case in self.known)], 0, header, ","

    def _write(self, path: Path, lines: list[list[str]], delimiter: str) -> None:
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(lines)
        encoding = "utf-8" if text.getvalue().isascii() else "utf-8-sig"
        with replace_file(path) as draft:
            draft.write_text(text.getvalue(), encoding, newline="")
