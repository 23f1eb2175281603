"""`numbra evaluate` and `numbra compare`."""

from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numbra.cli.console import BAD_INPUT, complain, note, print_json, printable, progress
from numbra.cli.options import Json, Nearest, Numbers, RecognizerName
from numbra.errors import LabelError, UsageError
from numbra.numbers import DEFAULT_NUMBERS

if TYPE_CHECKING:
    from numbra.evaluation.scoring import Evaluation
    from numbra.evaluation.summary import Summary
    from numbra.reader import Reader

Folder = Annotated[Path, typer.Argument(help="A folder with labels.csv, or with Wicht's .dat files.")]


def evaluate(
    folder: Folder,
    recognizer: RecognizerName = "cnn",
    numbers: Numbers = DEFAULT_NUMBERS,
    nearest: Nearest = False,
    as_json: Json = False,
) -> None:
    """Count right, refused and wrong readings on a labelled folder."""
    from numbra.evaluation.comparison import label_caveat
    from numbra.evaluation.scoring import Outcome
    from numbra.reader import Reader

    evaluation = _run(folder, [Reader(recognizer, numbers=numbers, nearest=nearest)], as_json)
    for result in evaluation.runs[0].judged:
        if result.outcome is Outcome.WRONG and not as_json:
            print(printable(f"Wrong: {result.case.name}"))
    if caveat := label_caveat(evaluation.runs[0]):
        note(caveat.strip())
    raise typer.Exit(BAD_INPUT if evaluation.errors else 0)


def compare(
    folder: Folder,
    recognizers: Annotated[
        list[str], typer.Argument(help="Two or more. NAME:nearest reads only the print nearest the camera.")
    ],
    report: Annotated[Path | None, typer.Option(help="Write one self-contained HTML page.")] = None,
    numbers: Numbers = DEFAULT_NUMBERS,
    as_json: Json = False,
) -> None:
    """Compare recognizers on the same pictures and the same front end."""
    from numbra.evaluation import comparison
    from numbra.reader import Reader

    if len(recognizers) < 2:
        raise UsageError("name at least two recognizers to compare, such as: cnn histogram")
    if report:
        from numbra.evaluation.report import write_report

        if report.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"{report}: the name of a report must end in .html")
    evaluation = _run(folder, [Reader(name, numbers=numbers) for name in recognizers], as_json)
    pairs = [comparison.compare(*pair) for pair in combinations(evaluation.runs, 2)]
    for pair in pairs:
        if as_json:
            print_json(pair.to_dict())
            continue
        print(f"\n{printable(pair.verdict)}")
        for title, counts in (("right", pair.on_right), ("wrong", pair.on_wrong)):
            only = f"only {pair.a} {counts.only_a}, only {pair.b} {counts.only_b}"
            print(
                printable(
                    f"  {title}: both {counts.both}, {only}, neither {counts.neither}; McNemar p = {counts.p:.2g}"
                )
            )
    if report:
        write_report(report, folder.resolve().name, evaluation.runs, pairs)
        note(f"Wrote {report}.")
    raise typer.Exit(BAD_INPUT if evaluation.errors else 0)


def _run(folder: Path, readers: "list[Reader]", as_json: bool) -> "Evaluation":
    """Evaluate the readers, and print each one's figures."""
    from numbra.datasets.labels import load_folder
    from numbra.evaluation import scoring
    from numbra.evaluation.summary import Summary

    labelled = load_folder(folder)
    cases = scoring.unseen(labelled.cases, readers)
    if seen := len(labelled.cases) - len(cases):
        note(f"Left out {seen} of the {len(labelled.cases)} cases, as a model here was trained on their pictures.")
    evaluation = scoring.evaluate(progress(cases, "Reading", len(cases)), labelled.sudoku, readers)
    for error in evaluation.errors:
        complain(f"{error}; left out")
    if not evaluation.runs[0].judged:
        raise LabelError(f"{folder}: no picture in it is both readable and new to the models")
    summaries = [Summary.of(run) for run in evaluation.runs]
    if as_json:
        for summary in summaries:
            print_json({**summary.to_dict(), "unreadable": len(evaluation.errors), "trained_on": seen})
    else:
        _print_summaries(summaries)
    return evaluation


def _print_summaries(summaries: "list[Summary]") -> None:
    from numbra.cli.text import table_text

    rows = []
    for summary in summaries:
        groups = [*summary.groups.items()] if len(summary.groups) > 1 else []
        rows += [
            [summary.recognizer, name, str(t.total), *t.cells()] for name, t in [*groups, ("all", summary.overall)]
        ]
    print(table_text(["recognizer", "group", "pictures", "right (95% interval)", "refused", "wrong"], rows), end="\n\n")
    rows = [
        [s.recognizer, f"{s.median_ms:.1f} ms", s.digit_accuracy, ", ".join(s.worst_confusions(4))] for s in summaries
    ]
    print(table_text(["recognizer", "median time", "digits before voting or repair", "most confused"], rows))
