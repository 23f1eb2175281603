"""`numbra evaluate` and `numbra compare`."""

from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from numbra.cli.console import BAD_INPUT, Terminal, note, print_json, printable
from numbra.cli.options import Json, Nearest, Numbers, RecognizerName
from numbra.cli.text import table_text
from numbra.numbers import DEFAULT_NUMBERS

if TYPE_CHECKING:
    from numbra.evaluation.folders import Evaluation

LABELLED = "with labels.csv, or with Wicht's .dat files"


def evaluate(
    folders: Annotated[list[Path], typer.Argument(help=f"One folder or more, {LABELLED}.")],
    recognizer: RecognizerName = "cnn",
    numbers: Numbers = DEFAULT_NUMBERS,
    nearest: Nearest = False,
    as_json: Json = False,
) -> None:
    """Count right, refused and wrong readings on labelled folders, and by threshold."""
    from numbra import evaluation

    result = evaluation.evaluate(folders, recognizer, numbers=numbers, nearest=nearest, progress=Terminal())
    _print_evaluations([result], as_json)
    for case in () if as_json else result.wrong:
        print(printable(f"Wrong: {case.name}"))
    if result.caveat:
        note(result.caveat)
    raise typer.Exit(BAD_INPUT if result.unreadable else 0)


def compare(
    folder: Annotated[Path, typer.Argument(help=f"A folder {LABELLED}. More may follow it.")],
    recognizers: Annotated[
        list[str],
        typer.Argument(
            help="Two or more. NAME@0.99 sets a threshold, and NAME:nearest reads only the print nearest the camera."
        ),
    ],
    report: Annotated[Path | None, typer.Option(help="Write one self-contained HTML page.")] = None,
    numbers: Numbers = DEFAULT_NUMBERS,
    as_json: Json = False,
) -> None:
    """Compare recognizers on the same pictures and the same front end."""
    from numbra import evaluation
    from numbra.evaluation.folders import is_folder

    more = [Path(name) for name in takewhile(is_folder, recognizers)]
    named = recognizers[len(more) :]
    result = evaluation.compare([folder, *more], named, numbers=numbers, report=report, progress=Terminal())
    _print_evaluations(result.evaluations, as_json)
    for pair in result.pairs:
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
    note(result.order) if as_json else print(f"\n{printable(result.order)}")
    if report:
        note(f"Wrote {report}.")
    raise typer.Exit(BAD_INPUT if result.evaluations[0].unreadable else 0)


def _print_evaluations(evaluations: "list[Evaluation]", as_json: bool) -> None:
    if as_json:
        for evaluation in evaluations:
            print_json(evaluation.to_dict())
        return
    summaries = [evaluation.summary for evaluation in evaluations]
    rows = []
    for summary in summaries:
        groups = [*summary.groups.items()] if len(summary.groups) > 1 else []
        rows += [
            [summary.recognizer, name, str(t.total), *t.cells()] for name, t in [*groups, ("all", summary.overall)]
        ]
    print(table_text(["recognizer", "group", "pictures", "right (95% interval)", "refused", "wrong"], rows), end="\n\n")
    rows = [[summary.recognizer, *row] for summary in summaries for row in summary.threshold_rows()]
    print(table_text(["recognizer", "threshold", "right (95% interval)", "refused", "wrong"], rows), end="\n\n")
    rows = [
        [s.recognizer, f"{s.median_ms:.1f} ms", s.digit_accuracy, ", ".join(s.worst_confusions(4))] for s in summaries
    ]
    print(table_text(["recognizer", "median time", "digits before voting or repair", "most confused"], rows))
