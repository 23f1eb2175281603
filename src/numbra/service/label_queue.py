"""The pictures of a folder that no person has labelled, each with the reader's guess, the least sure first."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from numbra.datasets.labels import Case, find_table, is_trusted, load_folder, read_table
from numbra.errors import ImageError, LabelError, UsageError
from numbra.frontend.image import list_pictures, save_picture
from numbra.frontend.video import Video
from numbra.labelling import PERSON
from numbra.parallel import in_parallel
from numbra.progress import Progress
from numbra.reader import Reader
from numbra.results import grid_line
from numbra.service.label_table import LabelTable, Row
from numbra.tracking.watcher import cut_out, watch

SAMPLED = 5  # pictures that are tried as Sudokus, where nothing says what a folder holds


@dataclass(frozen=True)
class Question:
    """`guess` is the reader's, or else the label that a model gave the case earlier."""

    case: Case
    guess: str
    sureness: float
    remark: str


class LabelQueue:
    def __init__(self, folder: Path, reader: Reader, sudoku: bool, progress: Progress) -> None:
        if not folder.is_dir():
            raise LabelError(f"{folder}: no such folder")
        known, stated = _known_cases(folder)
        cases = [case for case in known if not is_trusted(case.label_source)] + _unlisted(folder, known)
        if not cases and not known:
            raise LabelError(f"{folder}: no pictures in this folder")
        if stated is False and sudoku:
            raise UsageError(f"{folder}: its labels are those of balls, so it cannot be labelled as Sudokus")
        self.reader, self.sudoku = reader, stated if stated is not None else sudoku or _shows_grids(cases, reader)
        self._table = LabelTable(folder, "grid" if self.sudoku else "number", known)
        asked = list(progress.track(in_parallel(lambda at: self._ask(cases[at]), len(cases)), "Reading", len(cases)))
        for error in (each for each in asked if isinstance(each, str)):
            progress.warn(f"{error}; left out")
        self.questions = sorted((each for each in asked if isinstance(each, Question)), key=lambda each: each.sureness)
        self._done: list[tuple[Case, Row | None] | None] = []

    @property
    def position(self) -> int:
        return len(self._done)

    @property
    def confirmed(self) -> int:
        return sum(each is not None for each in self._done)

    def answer(self, position: int, label: str | None) -> None:
        """Confirm a label for the question at a position, or with None skip it. An empty label is nothing to read."""
        if position != self.position or position >= len(self.questions):
            raise LabelError("that picture has been dealt with already; here is the next")
        if label is None:
            return self._done.append(None)
        if not re.fullmatch("([0-9]{81})?" if self.sudoku else "[0-9]{0,2}", label):
            raise LabelError("a grid is 81 digits" if self.sudoku else "a number is one or two digits")
        case, label = self.questions[position].case, label if self.sudoku or not label else str(int(label))
        return self._done.append((replace(case, label=label, label_source=PERSON), self._table.confirm(case, label)))

    def undo(self) -> None:
        if self._done and (last := self._done[-1]):
            self._table.restore(*last)
        del self._done[-1:]

    def _ask(self, case: Case) -> Question | str:
        try:
            reading = self.reader.read_sudoku(case.paths[0]) if self.sudoku else self.reader.read_ball(*case.paths)
        except ImageError as error:
            return str(error)
        guess = grid_line(reading.guess).replace(".", "0") if isinstance(reading.guess, tuple) else str(reading.guess)
        guess, remark = guess * (reading.guess is not None), reading.reason or f"confidence {reading.confidence:.4f}"
        if case.label and guess != case.label:
            return Question(case, guess or case.label, -1, f"{case.label_source} said {case.label}; {remark}")
        return Question(case, guess, reading.confidence + reading.accepted, remark)


def _known_cases(folder: Path) -> tuple[list[Case], bool | None]:
    """Return the cases that have a label, and whether they are Sudokus, if anything says so."""
    if table := find_table(folder):
        lines, start, header, _ = read_table(table)
        if not any("".join(line).strip() for line in lines[start + 1 :]):
            return [], "grid" in header
    elif not any(folder.rglob("*.dat")):
        return [], None
    labelled = load_folder(folder)
    return labelled.cases, labelled.sudoku


def _unlisted(folder: Path, known: list[Case]) -> list[Case]:
    """Return the other pictures. NAME_a and NAME_b are two exposures of one ball."""
    listed = {path for case in known for path in case.paths}
    left, cases = dict.fromkeys(path for path in list_pictures(folder) if path not in listed), []
    paired = {
        path: second
        for path in left
        if path.stem.endswith("_a") and (second := path.with_stem(f"{path.stem[:-1]}b")) in left
    }
    seconds = set(paired.values())
    for path in (path for path in left if path not in seconds):
        name = path.relative_to(folder).as_posix()
        # A spreadsheet must not take a name for a formula, and the table's reader strips spaces.
        name = f"./{name}" if name.startswith(tuple("=+-@\t\r ")) else name
        cases.append(Case(name, (path, paired[path]) if path in paired else (path,), ""))
    return cases


def _shows_grids(cases: list[Case], reader: Reader) -> bool:
    found = []
    for case in cases[:: max(len(cases) // SAMPLED, 1)]:
        try:
            found.append(reader.read_sudoku(case.paths[0]).guess is not None)
        except ImageError:  # it is named when it is read
            continue
    return 2 * sum(found) > len(found)


def save_balls_of(video: Path, reader: Reader, progress: Progress) -> Path:
    """Save a picture of each ball in a video into a folder beside it, and return that folder."""
    folder = video.with_name(f"{video.stem}-balls")
    for seen in watch(Video(video).frames(progress.note), reader.method):
        if not (path := folder / f"{video.stem}-{seen.reading.time_s or 0:08.2f}s.png").exists():
            save_picture(path, cut_out(seen)[0])
    if not folder.is_dir():
        raise LabelError(f"{video}: no ball comes to rest in it")
    progress.note(f"The video's balls are in {folder}.")
    return folder
