"""What the open font collection holds, and where it is kept."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from platformdirs import user_cache_path

from numbra.errors import FontError


@dataclass(frozen=True)
class Family:
    """One Fontsource package. Its `folder` appears only once the whole package is unpacked."""

    name: str
    version: str
    handwritten: bool
    folder: Path


def collection_folder() -> Path:
    """Return where `numbra fonts` keeps the collection."""
    try:
        return user_cache_path("numbra", appauthor=False) / "fonts"
    except RuntimeError as error:
        raise FontError("this user has no home folder to keep fonts in; set XDG_CACHE_HOME to a folder") from error


def listed_families() -> list[Family]:
    listing = tomllib.loads((files("numbra.datasets.fonts") / "collection.toml").read_text("utf-8"))
    return [
        Family(name, version, kind == "handwritten", collection_folder() / kind / name)
        for kind, families in listing.items()
        for name, version in families.items()
    ]
