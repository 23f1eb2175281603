"""The settings of a training run, from a TOML recipe and from arguments."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from numbra.arguments import PathName
from numbra.settings import Settings, checked_settings, load_settings

ROUNDS = 10  # of each network: each ends in a validation, and a checkpoint to resume from


class Keys(Settings):
    """What can be set for one network. Left out, most depend on the network, the device, and whether it is tuned."""

    steps: Annotated[int, Field(ge=ROUNDS)] | None = None
    learning_rate: Annotated[float, Field(gt=0, le=1)] | None = None  # at its peak
    batch_size: Annotated[int, Field(ge=8, le=8192)] | None = None
    augmentation: Annotated[float, Field(ge=0, le=4)] = 1  # a multiple of the usual variation
    width: Annotated[float, Field(ge=0.25, le=4)] = 1  # a multiple of the usual channels
    drawn_back: Annotated[float, Field(ge=0, lt=1)] | None = None  # after a fine-tuning


class Recipe(Keys):
    """Its own keys are for the main network of a run, and each network may have a table of them."""

    format: Literal[1] = 1
    outline: Keys = Keys()
    finder: Keys = Keys()
    digits: Keys = Keys()
    judge: Keys = Keys()
    cells: Keys = Keys()
    page: Keys = Keys()

    def keys_of(self, name: str, main: str) -> Keys:
        table: Keys = getattr(self, name)
        if name != main:
            return table
        return table.model_copy(update=self.model_dump(include=set(Keys.model_fields), exclude_unset=True))


def choose_recipe(file: PathName | None, arguments: dict[str, float | None]) -> Recipe:
    """Return a file's recipe, with each argument that is given in the place of its setting."""
    stored = Recipe() if file is None else load_settings(Path(file), Recipe)
    given = {name: value for name, value in arguments.items() if value is not None}
    return checked_settings(stored.model_dump(exclude_unset=True) | given, Recipe, "the recipe")
