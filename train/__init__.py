"""Train the networks, which needs the `train` extra, or fit the histogram matcher's tables, which needs none."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from numbra.lazy import lazy_names

__all__ = ["fit_tables", "train", "train_cells", "train_prints"]


@dataclass(frozen=True)
class Selection:
    """Some networks to train. A run's own settings are those of the `main` one, and it resumes from the file `last`."""

    networks: tuple[str, ...]
    main: str
    checkpoint: str = "best.ckpt"
    last: str = "last.ckpt"


SELECTIONS = {
    "all": Selection(("outline", "finder", "digits", "judge", "cells", "page"), "digits"),
    "digits": Selection(("digits",), "digits"),
    "prints": Selection(("outline", "finder", "judge"), "judge", "prints.ckpt", "prints-last.ckpt"),
    "cells": Selection(("cells", "page"), "cells", "cells.ckpt", "cells-last.ckpt"),
}

if TYPE_CHECKING:
    from numbra.train.pipeline import train, train_cells, train_prints
    from numbra.train.tables import fit_tables
else:
    __getattr__ = lazy_names(__name__, dict.fromkeys(__all__, "pipeline") | {"fit_tables": "tables"})
