"""Fetch the open font collection that the shipped model was trained on."""

import re
import shutil
import subprocess
import tarfile
import tempfile
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from numbra.errors import FontError

WANTED_FACE = re.compile(r"-latin-(300|400|700|900)-normal\.woff$")


def listed_families() -> list[tuple[str, str, str]]:
    """Return the kind (printed or handwritten), name and version of each family in the collection."""
    listing = tomllib.loads((files("numbra.datasets.fonts") / "collection.toml").read_text("utf-8"))
    return [(kind, name, version) for kind, families in listing.items() for name, version in families.items()]


def unpack_family(archive: Path, target: Path) -> None:
    """Write the Latin faces and the licence in a Fontsource archive to `target`, all or nothing."""
    partial = target.with_name(target.name + ".partial")
    partial.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive) as package:
        for member in package:
            name = Path(member.name).name
            if (name == "LICENSE" or WANTED_FACE.search(name)) and (content := package.extractfile(member)):
                (partial / name).write_bytes(content.read())
    partial.rename(target)


def fetch_families(folder: Path) -> Iterator[str]:
    """Fetch each family that `folder` lacks with npm, and yield every family's name once it is there."""
    for kind, name, version in listed_families():
        target = folder / kind / name
        if not target.is_dir():
            if not (npm := shutil.which("npm")):
                raise FontError("the fonts come as npm packages, and npm was not found; install Node.js")
            with tempfile.TemporaryDirectory() as scratch:
                command = [npm, "pack", "--ignore-scripts", "--loglevel=error", f"@fontsource/{name}@{version}"]
                done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
                if done.returncode:
                    cause = " ".join(done.stderr.splitlines()[:3])
                    raise FontError(f"npm could not fetch the font {name} ({cause}); run this again to go on")
                unpack_family(next(Path(scratch).glob("*.tgz")), target)
        yield name
