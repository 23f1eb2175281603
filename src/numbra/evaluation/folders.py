"""Evaluate one recognizer on labelled folders, or compare several."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

from numbra.arguments import PathName, output_file
from numbra.datasets.labels import Case, LabelledFolder, load_folder
from numbra.errors import LabelError, UsageError
from numbra.evaluation.comparison import Comparison, compare_runs, label_caveat, overall_order
from numbra.evaluation.scoring import Outcome, Run, read_cases, unseen
from numbra.evaluation.summary import Summary
from numbra.model.catalogue import BUILT_IN
from numbra.model.recognizer import Recognizer
from numbra.numbers import DEFAULT_NUMBERS
from numbra.progress import SILENT, Progress
from numbra.reader import Reader


@dataclass(frozen=True)
class Evaluation:
    """One recognizer on the pictures: `summary` has the counts, and `run.judged` each reading.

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
    folder: PathName | Iterable[PathName],
    recognizer: PathName | Recognizer = "cnn",
    *,
    numbers: str | Iterable[int] = DEFAULT_NUMBERS,
    nearest: bool = False,
    progress: Progress = SILENT,
) -> Evaluation:
    """Count the right, refused and wrong readings on a labelled folder. The options are those of `Reader`.

    Of several folders, each is one of the summary's groups.

    Example:
        >>> result = numbra.evaluation.evaluate("balls", "histogram")
        >>> print(result.summary.overall.right, [case.name for case in result.wrong])
    """
    return _evaluate_all(_listed(folder), [Reader(recognizer, numbers=numbers, nearest=nearest)], progress)[0]


def compare(
    folder: PathName | Iterable[PathName],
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
    folders = _listed(folder)
    evaluations = _evaluate_all(folders, readers, progress)
    runs = [evaluation.run for evaluation in evaluations]
    pairs = [compare_runs(*pair) for pair in combinations(runs, 2)]
    order, first_result = overall_order(runs, pairs), evaluations[0]
    if page:
        left_out = [
            *first_result.unreadable,
            *(f"{name}: a model here has learned from it" for name in first_result.seen),
        ]
        write_report(page, ", ".join(each.resolve().name for each in folders), runs, pairs, order, left_out)
    return Comparisons(evaluations, pairs, order)


def is_folder(typed: str) -> bool:
    """Return whether a command's argument names a labelled folder, and not a recognizer."""
    return typed.lower().endswith(".csv") or (Path(typed).is_dir() and typed not in BUILT_IN)


def _listed(folder: PathName | Iterable[PathName]) -> list[Path]:
    folders = [Path(folder)] if isinstance(folder, str | os.PathLike) else list(map(Path, folder))
    if not folders or len({each.resolve() for each in folders}) < len(folders):
        raise UsageError("name at least one labelled folder, and none of them twice")
    return folders


def _as_group(folder: Path) -> LabelledFolder:
    labelled = load_folder(folder)
    cases = [replace(case, name=str(folder / case.name), group=str(folder)) for case in labelled.cases]
    return replace(labelled, cases=cases)


def _evaluate_all(folders: list[Path], readers: list[Reader], progress: Progress) -> list[Evaluation]:
    load = _as_group if len(folders) > 1 else load_folder
    loaded = {folder: load(folder) for folder in folders}  # a bad label stops the run before any picture is read
    has_threshold = any(reader.threshold != Reader(reader.recognizer).threshold for reader in readers)
    runs = [Run(reader) for reader in readers]
    seen: list[str] = []
    errors: list[str] = []
    for folder, labelled in loaded.items():
        if labelled.sudoku and has_threshold:
            progress.note(f"A threshold is for balls, so it changes no reading in {folder}.")
        cases = unseen(labelled.cases, readers)
        new = set(cases)
        if learned := [case.name for case in labelled.cases if case not in new]:
            count = f"{len(learned)} of the {len(labelled.cases)} cases"
            progress.note(f"Left out {count}, as a model here was trained on their pictures.")
        unreadable = read_cases(progress.track(cases, "Reading", len(cases)), labelled.sudoku, runs)
        for error in unreadable:
            progress.warn(f"{error}; left out")
        if len(unreadable) == len(cases):
            raise LabelError(f"{folder}: no picture in it is both readable and new to the models")
        seen += learned
        errors += unreadable
    return [Evaluation(Summary.of(run), run, errors, seen) for run in runs]
