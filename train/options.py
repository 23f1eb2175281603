"""The settings of a training run, from a TOML recipe and from arguments."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from numbra.arguments import PathName
from numbra.settings import Settings, checked_settings, load_settings


class Recipe(Settings):
    """Left out, `steps` and `learning_rate` depend on whether the run is a fine-tuning."""

    format: Literal[1] = 1
    steps: Annotated[int, Field(ge=10)] | None = None
    learning_rate: Annotated[float, Field(gt=0, le=1)] | None = None  # at its peak
    batch_size: Annotated[int, Field(ge=8, le=8192)] = 256
    augmentation: Annotated[float, Field(ge=0, le=4)] = 1  # a multiple of the usual turns, shifts and stretches
    width: Annotated[float, Field(ge=0.25, le=4)] = 1  # a multiple of the usual channels


def choose_recipe(file: PathName | None, arguments: dict[str, float | None]) -> Recipe:
    """Return a file's recipe, with each argument that is given in the place of its setting."""
    stored = Recipe() if file is None else load_settings(Path(file), Recipe)
    given = {name: value for name, value in arguments.items() if value is not None}
    return checked_settings(stored.model_dump() | given, Recipe, "the recipe")
