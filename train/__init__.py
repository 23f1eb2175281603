"""Train the networks, which needs the `train` extra, or fit the histogram matcher's tables, which needs none."""

from typing import TYPE_CHECKING

from numbra.lazy import lazy_names

__all__ = ["fit_tables", "train", "train_cells", "train_prints"]

# These are here so that the commands' help can name them without importing torch.
RECIPE_STEPS, FINETUNE_STEPS = 24000, 1000
PRINT_RECIPE_STEPS, PRINT_FINETUNE_STEPS = 50000, 2000
CELL_RECIPE_STEPS, CELL_FINETUNE_STEPS = 24000, 2000

if TYPE_CHECKING:
    from numbra.train.pipeline import train, train_cells, train_prints
    from numbra.train.tables import fit_tables
else:
    __getattr__ = lazy_names(__name__, dict.fromkeys(__all__, "pipeline") | {"fit_tables": "tables"})
