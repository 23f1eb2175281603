"""Cut the digits out of a user's labelled folder, for `train` and `tables`."""

from pathlib import Path
from typing import TYPE_CHECKING

from numbra.cli.console import complain, note, progress
from numbra.errors import ImageError, LabelError

if TYPE_CHECKING:
    from numbra.datasets.labels import Case
    from numbra.evaluation.harvest import Harvest


def harvest_folder(folder: Path) -> "dict[Case, Harvest]":
    """Return the cases that yield digits."""
    from numbra.datasets.labels import load_folder
    from numbra.evaluation.harvest import harvest
    from numbra.model.cnn import OnnxRecognizer

    labelled, judge, found = load_folder(folder), OnnxRecognizer(), {}
    for case in progress(labelled.cases, "Cutting digits", len(labelled.cases)):
        try:
            found[case] = harvest(case, labelled.sudoku, [judge])
        except ImageError as error:
            complain(f"{error}; left out")
    digits, skipped = sum(len(each.crops) for each in found.values()), sum(each.skipped for each in found.values())
    if not digits:
        raise LabelError(f"{folder}: no labelled digit was found in it")
    note(f"Cut {digits} digits; skipped {skipped} prints whose digit count is not the label's.")
    return {case: each for case, each in found.items() if each.crops}
