"""A make of ball, as a small TOML file describes it."""

import os
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

from PIL import ImageColor
from pydantic import AfterValidator, BeforeValidator, Field

from numbra.arguments import PathName
from numbra.errors import UsageError
from numbra.numbers import DEFAULT_NUMBERS, checked_numbers
from numbra.settings import Settings, load_settings

MAKES_FOLDER = Path(str(files("numbra.datasets.ball"))) / "makes"


def _colour(name: str) -> str:
    return name if name == "ball" else _plain_colour(name)


def _plain_colour(name: str) -> str:
    ImageColor.getrgb(name)
    return name


def _span(value: object) -> object:
    return (value, value) if isinstance(value, int | float) else value


def _list(value: object) -> object:
    return [value] if isinstance(value, str) else value


Degrees = Annotated[float, Field(ge=12, le=45)]
Height = Annotated[float, Field(ge=0.5, le=1.6)]
Width = Annotated[float, Field(ge=0.5, le=1.5)]
Colour = Annotated[str, AfterValidator(_colour)]
OwnColour = Annotated[str, AfterValidator(_plain_colour)]


class Make(Settings):
    """A pair of numbers is a span, from which each ball draws. The colour "ball" is the ball's own."""

    format: Literal[1] = 1
    numbers: Annotated[str, AfterValidator(checked_numbers)] = DEFAULT_NUMBERS
    ring: Literal["closed", "open", "double", "twin", "broken", "notched", "none"] = "closed"
    panel: Literal["disc", "oval", "rounded"] = "disc"
    mark: Literal["T", "underline", "arc", "barcode", "dot", "dot-below", "none"] = "T"
    marked: Literal["all", "ambiguous"] = "all"
    letter: bool | Literal["above", "below"] = False  # true is above
    leading_zero: bool = False
    plain_one: bool = False  # a 1 is one stroke, in the fonts whose I is
    slant: Annotated[float, Field(ge=-0.4, le=0.4)] = 0  # by which the top of a digit leans right, in its heights
    stripe: bool = False
    trim: bool = False  # small lettering round the number, such as a maker's name
    prints: Literal[1, 2, 4, 6, 8, 12] = 12
    print_radius_deg: Annotated[tuple[Degrees, Degrees], BeforeValidator(_span)] = (23, 29)
    digit_height: Annotated[tuple[Height, Height], BeforeValidator(_span)] = (0.8, 1.05)  # in print radii
    digit_width: Annotated[tuple[Width, Width], BeforeValidator(_span)] = (0.85, 1)  # as a share of the font's own
    margin: Annotated[float, Field(ge=-0.2, le=0.5)] = 0.05  # in print radii, from the digits' corners to the ring
    ball_colours: Annotated[tuple[OwnColour, ...], BeforeValidator(_list), Field(min_length=1)] = ("#f4f2ea",)
    disc_colour: Colour = "ball"
    ring_colour: Colour = "#151515"
    ink_colour: Colour = "#151515"

    @property
    def is_framed(self) -> bool:
        """Whether a ring or a disc surrounds the digits. Without one, nothing shows that a digit is missing."""
        return self.ring != "none" or self.disc_colour != "ball"


def make_names() -> list[str]:
    return sorted(path.stem for path in MAKES_FOLDER.glob("*.toml"))


def load_make(name: str) -> Make:
    """Return a built-in make by name, or the one in a TOML file."""
    if name in make_names():
        return load_settings(MAKES_FOLDER / f"{name}.toml", Make)
    if not Path(name).suffix:
        raise UsageError(f"no make is called {name!r}; choose from {', '.join(make_names())}, or give a .toml file")
    return load_settings(Path(name), Make)


def load_makes(makes: PathName | Iterable[PathName]) -> dict[str, Make]:
    """Return makes by a short name that is safe in a spreadsheet cell. "all" stands for every built-in one."""
    given = [os.fspath(make) for make in ([makes] if isinstance(makes, str | os.PathLike) else makes)]
    names = [each for name in given for each in (make_names() if name == "all" else [name])]
    return {Path(name).stem.lstrip("=+-@\t\r "): load_make(name) for name in names}
