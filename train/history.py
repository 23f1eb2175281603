"""How far a run has got: all that it needs to go on, besides the weights."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from torch import Tensor

from numbra.errors import NumbraError, UsageError
from numbra.model.checkpoint import read_checkpoint

Weights = dict[str, dict[str, Tensor]]  # by network


@dataclass
class History:
    """`rounds` are done, of all networks in turn, and `rows` has the metrics of each.

    The other fields are of the network that is being trained: its optimiser, and its weights of lowest validation loss.
    """

    recipes: dict[str, dict[str, Any]]
    rounds: int = 0
    rows: dict[str, list[dict[str, float]]] = field(default_factory=dict)
    optimiser: dict[str, Any] | None = None
    schedule: dict[str, Any] | None = None
    best: dict[str, Tensor] | None = None
    best_loss: float = math.inf


def load_history(path: Path, recipes: dict[str, dict[str, Any]]) -> tuple[History, Weights] | NumbraError:
    """Return the history and weights of a run with these recipes, or the error, which every process must raise."""
    try:
        stored = read_checkpoint(path)
    except NumbraError as error:
        return error
    if not stored.get("progress"):
        return UsageError(f"{path} is from an earlier numbra, and cannot be resumed; go on from it with --finetune")
    history = History(**stored["progress"])
    if list(history.recipes) != list(recipes):
        return UsageError(f"{path} is a run of {', '.join(history.recipes)}; resume with the options that it had")
    changed = {
        key: None for name, recipe in recipes.items() for key in recipe if recipe[key] != history.recipes[name][key]
    }
    if changed:
        return UsageError(f"{path} was trained with other {', '.join(changed)}; resume with the options that it had")
    return history, {name: network["weights"] for name, network in stored["networks"].items()}
