"""Fit the histogram matcher's tables."""

from pathlib import Path

import numpy as np

from numbra.arguments import MAX_SEED, PathName, check_whole, output_file
from numbra.datasets.fonts.catalogue import choose_fonts
from numbra.datasets.training_set import table_crops
from numbra.evaluation.harvest import Harvest, harvest_folder
from numbra.frontend.crop import stack_crops
from numbra.model.matchers.histogram import Tables
from numbra.progress import SILENT, Progress


def fit_tables(
    out: PathName,
    *,
    fonts: PathName | None = None,
    real: PathName | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Tables:
    """Build the histogram matcher's tables, write them to an `.npz` file, and return them.

    Args:
        fonts: a folder of fonts to use in place of the open collection.
        real: a labelled folder to take the digits from. Those that it lacks come from the fonts.

    Example:
        >>> tables = numbra.train.fit_tables("mine.npz", real="balls")
        >>> reader = numbra.Reader("mine.npz")
    """
    check_whole("seed", seed, 0, MAX_SEED)
    path, found = output_file(out, "the tables", ".npz"), Harvest()
    if real is not None:
        for each in harvest_folder(Path(real), progress).values():
            found += each
        if lacking := sorted(set(range(10)) - set(found.digits)):
            progress.note(f"The folder shows no {', '.join(map(str, lacking))}; those tables come from fonts.")
    crops, labels = table_crops(choose_fonts(fonts, progress), seed)
    rendered = ~np.isin(labels, found.digits)
    tables = Tables.build(
        np.vstack([crops[rendered], stack_crops(found.crops)]), np.append(labels[rendered], found.digits).astype(int)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    tables.save(path)
    return tables
