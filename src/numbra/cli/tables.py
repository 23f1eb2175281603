"""`numbra tables`."""

from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import complain, note, progress
from numbra.cli.options import FontFolder, Seed, choose_fonts
from numbra.errors import ImageError, UsageError


def tables(
    out: Annotated[Path, typer.Option(help="The .npz file to write; use it as --recognizer.")],
    font_folder: FontFolder = None,
    real: Annotated[Path | None, typer.Option(help="Take the digits from this labelled folder instead.")] = None,
    seed: Seed = 0,
) -> None:
    """Build the histogram matcher's tables from fonts, or from your own labelled pictures."""
    import numpy as np

    from numbra.datasets.labels import load_folder
    from numbra.datasets.training_set import table_crops
    from numbra.evaluation.harvest import Harvest, harvest
    from numbra.frontend.crop import stack_crops
    from numbra.model.cnn import OnnxRecognizer
    from numbra.model.histogram import Tables

    if out.suffix.lower() != ".npz":
        raise UsageError(f"{out}: the name of the tables must end in .npz")
    found = Harvest()
    if real:
        labelled, judge = load_folder(real), OnnxRecognizer()
        for case in progress(labelled.cases, "Cutting digits", len(labelled.cases)):
            try:
                found += harvest(case, labelled.sudoku, [judge])
            except ImageError as error:
                complain(f"{error}; left out")
        if not found.crops:
            raise UsageError(f"{real}: no labelled digit was found in it")
        note(f"Cut {len(found.crops)} digits; skipped {found.skipped} prints whose digit count is not the label's.")
        if lacking := sorted(set(range(10)) - set(found.digits)):
            note(f"The folder shows no {', '.join(map(str, lacking))}; those tables come from fonts.")
    crops, labels = table_crops(choose_fonts(font_folder), seed)
    rendered = ~np.isin(labels, found.digits)
    built = Tables.build(
        np.vstack([crops[rendered], stack_crops(found.crops)]), np.append(labels[rendered], found.digits).astype(int)
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    built.save(out)
    note(f"Wrote {len(built.rows)} tables to {out}.")
