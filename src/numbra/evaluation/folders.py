"""Evaluate one recognizer on a labelled folder, or compare several."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from numbra.arguments import PathName, output_file
from numbra.datasets.labels import Case, load_folder
from numbra.errors import LabelError, UsageError
from numbra.evaluation.comparison import Comparison, compare_runs, label_caveat, overall_order
from numbra.evaluation.scoring import Outcome, Run, read_cases, unseen
from numbra.evaluation.summary import Summary
from numbra.model.recognizer import Recognizer
from numbra.numbers import DEFAULT_NUMBERS
from numbra.progress import SILENT, Progress
from numbra.reader import Reader


@dataclass(frozen=True)
class Evaluation:
    """One recognizer on one folder: `summary` has the counts, and `run.judged` each reading.

    Left out are the `unreadable` pictures, given by their errors, and the cases that a model has `seen`, by name.
    """

    summary: Summary
    run: Run
    unreadable: list[str]
    seen: list[str]

    @property
    def trained_on(self) -> int:
        return len(self.seen)

    @property
    def wrong(self) -> list[Case]:
        return [judged.case for judged in self.run.judged if judged.outcome is Outcome.WRONG]

    @property
    def caveat(self) -> str:
        """A warning if some labels are a model's own calls, or else an empty string."""
        return label_caveat(self.run).strip()

    def to_dict(self) -> dict[str, Any]:
        """Return the `--json` form."""
        return {**self.summary.to_dict(), "unreadable": len(self.unreadable), "trained_on": self.trained_on}


@dataclass(frozen=True)
class Comparisons:
    """An evaluation for each recognizer, all on the same cases, the verdict on each pair, and one overall `order`."""

    evaluations: list[Evaluation]
    pairs: list[Comparison]
    order: str


def evaluate(
    folder: PathName,
    recognizer: PathName | Recognizer = "cnn",
    *,
    numbers: str | Iterable[int] = DEFAULT_NUMBERS,
    nearest: bool = False,
    progress: Progress = SILENT,
) -> Evaluation:
    """Count the right, refused and wrong readings on a labelled folder. The options are those of `Reader`.

    Example:
        >>> result = numbra.evaluation.evaluate("balls", "histogram")
        >>> print(result.summary.overall.right, [case.name for case in result.wrong])
    """
    return _evaluate_all(Path(folder), [Reader(recognizer, numbers=numbers, nearest=nearest)], progress)[0]


def compare(
    folder: PathName,
    recognizers: Iterable[PathName | Recognizer],
    *,
    numbers: str | Iterable[int] = DEFAULT_NUMBERS,
    report: PathName | None = None,
    progress: Progress = SILENT,
) -> Comparisons:
    """Compare two or more recognizers on the same pictures, and write an HTML `report` if one is named.

    Example:
        >>> result = numbra.evaluation.compare("balls", ["cnn", "histogram:nearest"], report="report.html")
        >>> print(result.pairs[0].verdict)
    """
    named = [recognizers] if isinstance(recognizers, str | os.PathLike) else list(recognizers)
    if len(named) < 2:
        raise UsageError("name at least two recognizers to compare, such as cnn and histogram")
    page = None if report is None else output_file(report, "a report", ".html", ".htm")
    if page:
        from numbra.evaluation.report import write_report  # Matplotlib is slow to import

        page.parent.mkdir(parents=True, exist_ok=True)
    first = Reader(named[0], numbers=numbers)  # `numbers` may be an iterator, which can be read only once
    readers = [first, *(Reader(name, numbers=first.numbers) for name in named[1:])]
    evaluations = _evaluate_all(Path(folder), readers, progress)
    runs = [evaluation.run for evaluation in evaluations]
    pairs = [compare_runs(*pair) for pair in combinations(runs, 2)]
    order, first_result = overall_order(runs, pairs), evaluations[0]
    if page:
        left_out = [
            *first_result.unreadable,
            *(f"{name}: a model here has learned from it" for name in first_result.seen),
        ]
        write_report(page, Path(folder).resolve().name, runs, pairs, order, left_out)
    return Comparisons(evaluations, pairs, order)


def _evaluate_all(folder: Path, readers: list[Reader], progress: Progress) -> list[Evaluation]:
    labelled = load_folder(folder)
    cases, total = unseen(labelled.cases, readers), len(labelled.cases)
    new = set(cases)
    if seen := [case.name for case in labelled.cases if case not in new]:
        progress.note(f"Left out {len(seen)} of the {total} cases, as a model here was trained on their pictures.")
    runs, errors = read_cases(progress.track(cases, "Reading", len(cases)), labelled.sudoku, readers)
    for error in errors:
        progress.warn(f"{error}; left out")
    if not runs[0].judged:
        raise LabelError(f"{folder}: no picture in it is both readable and new to the models")
    return [Evaluation(Summary.of(run), run, errors, seen) for run in runs]
