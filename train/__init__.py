"""Train the CNN, which needs the `train` extra, or fit the histogram matcher's tables, which needs none."""

from typing import TYPE_CHECKING

from numbra.lazy import lazy_names

__all__ = ["fit_tables", "train"]

RECIPE_STEPS, FINETUNE_STEPS = 24000, 1000  # here, so that the command's help can name them without importing torch

if TYPE_CHECKING:
    from numbra.train.pipeline import train
    from numbra.train.tables import fit_tables
else:
    __getattr__ = lazy_names(__name__, {"train": "pipeline", "fit_tables": "tables"})
