"""`numbra tables`."""

from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import note
from numbra.cli.options import FontFolder, Seed, choose_fonts
from numbra.cli.real import harvest_folder
from numbra.errors import UsageError


def tables(
    out: Annotated[Path, typer.Option(help="The .npz file to write; use it as --recognizer.")],
    font_folder: FontFolder = None,
    real: Annotated[Path | None, typer.Option(help="Take the digits from this labelled folder instead.")] = None,
    seed: Seed = 0,
) -> None:
    """Build the histogram matcher's tables from fonts, or from your own labelled pictures."""
    import numpy as np

    from numbra.datasets.training_set import table_crops
    from numbra.evaluation.harvest import Harvest
    from numbra.frontend.crop import stack_crops
    from numbra.model.matchers.histogram import Tables

    if out.suffix.lower() != ".npz":
        raise UsageError(f"{out}: the name of the tables must end in .npz")
    found = Harvest()
    if real:
        for each in harvest_folder(real).values():
            found += each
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
