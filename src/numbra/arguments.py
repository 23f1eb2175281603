"""What the public functions take, and the checks that they share."""

import os
from numbers import Integral
from pathlib import Path
from typing import TypeAlias

from numbra.errors import UsageError

PathName: TypeAlias = str | os.PathLike[str]

MAX_SEED = 2**32 - 2  # Lightning takes 32 bits, and validation uses the next seed


def check_whole(name: str, value: object, least: int, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        span = f"of {least} or more" if most is None else f"from {least} to {most}"
        raise UsageError(f"{name} must be a whole number {span}, not {value!r}")


def output_file(name: PathName, what: str, *suffixes: str) -> Path:
    """Return the path of a file to write, once it is known to end in one of the suffixes."""
    path = Path(name)
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"{path}: the name of {what} must end in {suffixes[0]}")
    return path
