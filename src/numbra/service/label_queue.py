"""The pictures of a folder that no person has labelled, each with the reader's guess, the least sure first."""

import secrets
from collections import deque
from dataclasses import dataclass, field, replace
from pathlib import Path

from numbra.datasets.labels import Case, find_table, is_trusted, load_folder, read_table
from numbra.errors import ImageError, LabelError, UsageError
from numbra.frontend.image import list_pictures, pages_of, save_picture
from numbra.frontend.video import Video
from numbra.labelling import PERSON
from numbra.parallel import in_parallel
from numbra.progress import Progress
from numbra.reader import Reader
from numbra.results import grid_line
from numbra.service.label_checks import check_grid, check_number, parse_typed
from numbra.service.label_table import LabelTable, Row
from numbra.service.wording import reason_for_a_page
from numbra.tracking.watcher import cut_out, watch

SAMPLED = 5  # pictures that are tried as Sudokus, where nothing says what a folder holds


@dataclass(frozen=True)
class Question:
    """`guess` is the reader's, or else the label that a model gave the case earlier. No two runs share a `key`."""

    case: Case
    guess: str
    sureness: float
    remark: str
    key: str = field(default_factory=secrets.token_hex)


@dataclass(frozen=True)
class Answered:
    """What an undo takes back. `label` is None for a skip, and `replaced` is the row that the label took over."""

    question: Question
    label: str | None
    replaced: Row | None = None


class LabelQueue:
    """`turn` names the queue as it stands, and every change must quote it, so that no old page can make one."""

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
        self.turn = secrets.token_hex()
        self._waiting = deque(self.questions)
        self._skipped: list[Question] = []
        self._answered: list[Answered] = []

    @property
    def current(self) -> Question | None:
        return self._waiting[0] if self._waiting else None

    @property
    def last(self) -> Answered | None:
        return self._answered[-1] if self._answered else None

    @property
    def skipped(self) -> int:
        return len(self._skipped)

    @property
    def confirmed(self) -> int:
        return len(self.questions) - len(self._waiting) - self.skipped

    def answer(self, turn: str, typed: str | None, insist: bool = False) -> None:
        """Confirm a label for the current question, or with None skip it. An empty label is nothing to read.

        A doubtful label is saved only if the person insists. After any error, the queue is as it was.
        """
        self._check_turn(turn)
        question = self.current
        if not question:
            raise LabelError("no picture is left to label")
        if typed is None:
            self._skipped.append(question)
            self._answered.append(Answered(question, None))
        else:
            label = parse_typed(typed, self.sudoku)
            if label and not insist:
                self._check_label(label)
            replaced = self._table.confirm(question.case, label)
            self._answered.append(Answered(question, label, replaced))
        self._waiting.popleft()
        self.turn = secrets.token_hex()

    def undo(self, turn: str) -> None:
        """Take back the last answer, and ask its question again with the label that the person gave."""
        self._check_turn(turn)
        last = self.last
        if not last:
            return
        question = last.question
        if last.label is not None:
            self._table.restore(replace(question.case, label=last.label, label_source=PERSON), last.replaced)
        self._answered.pop()
        self._skipped = [each for each in self._skipped if each.key != question.key]
        self._waiting = deque(each for each in self._waiting if each.key != question.key)
        self._waiting.appendleft(replace(question, guess=last.label or question.guess))
        self.turn = secrets.token_hex()

    def ask_skipped_again(self, turn: str) -> None:
        self._check_turn(turn)
        self._waiting.extend(self._skipped)
        self._skipped.clear()
        self.turn = secrets.token_hex()

    def _check_turn(self, turn: str) -> None:
        if turn != self.turn:
            raise LabelError("this page was out of date, so nothing was changed; it now shows the current picture")

    def _check_label(self, label: str) -> None:
        if self.sudoku:
            check_grid(label)
        else:
            check_number(label, self.reader.numbers)

    def _ask(self, case: Case) -> Question | str:
        """Return the question about a case, or else why there can be none."""
        if case.name.encode(errors="replace").decode() != case.name:
            return f"{case.paths[0]}: labels.csv cannot hold a name that is not Unicode, so rename the file"
        try:
            if (count := len(pages_of(case.paths[0]))) > 1:
                return f"{case.paths[0]}: one label cannot stand for its {count} pages, so split the file"
            reading = self.reader.read_sudoku(case.paths[0]) if self.sudoku else self.reader.read_ball(*case.paths)
        except ImageError as error:
            return str(error)
        guess = grid_line(reading.guess).replace(".", "0") if isinstance(reading.guess, tuple) else str(reading.guess)
        if reading.guess is None:
            guess = ""
        remark = reason_for_a_page(reading) or f"confidence {reading.confidence:.4f}"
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
