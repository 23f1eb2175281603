"""Read a TOML file into a validated model; a mistake names its key."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from numbra.errors import UsageError


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


S = TypeVar("S", bound=Settings)


def load_settings(path: Path, kind: type[S]) -> S:
    try:
        return checked_settings(tomllib.loads(path.read_text("utf-8-sig")), kind, str(path))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from error


def checked_settings(values: Mapping[str, object], kind: type[S], source: str) -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: " * bool(fault["loc"])
            + ("no such key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, "))
            for fault in error.errors()
        ]
        raise UsageError(f"{source}: {'; '.join(faults)}") from None  # pydantic's own text quotes the values
