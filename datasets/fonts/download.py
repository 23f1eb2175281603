"""Fetch the open font collection that the shipped model was trained on."""

import re
import shutil
import subprocess
import tarfile
import tempfile
import zlib
from pathlib import Path

from numbra.datasets.fonts.collection import Family, collection_folder, listed_families
from numbra.errors import FontError
from numbra.progress import SILENT, Progress

WANTED_FILE = re.compile(r"-latin-(300|400|700|900)-normal\.woff$")


def unpack_family(archive: Path, target: Path) -> None:
    """Write the Latin fonts and the licence in a Fontsource archive to `target`, all or nothing."""
    partial = target.with_name(target.name + ".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    with tarfile.open(archive) as package:
        for member in package:
            name = Path(member.name).name
            if (name == "LICENSE" or WANTED_FILE.search(name)) and (content := package.extractfile(member)):
                (partial / name).write_bytes(content.read())
    partial.rename(target)


def fetch_fonts(*, progress: Progress = SILENT) -> Path:
    """Fetch, with npm, the families of the open collection that are not there yet, and return its folder.

    Example:
        >>> folder = numbra.datasets.fetch_fonts()
    """
    families = listed_families()
    for family in progress.track(families, "Fetching fonts", len(families)):
        if not family.folder.is_dir():
            _fetch(family)
    progress.note(f"{len(families)} font packages, each with its licence, are in {collection_folder()}.")
    return collection_folder()


def _fetch(family: Family) -> None:
    if not (npm := shutil.which("npm")):
        raise FontError("the fonts come as npm packages, and npm was not found; install Node.js")
    with tempfile.TemporaryDirectory() as scratch:
        command = [npm, "pack", "--ignore-scripts", "--loglevel=error", f"@fontsource/{family.name}@{family.version}"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if done.returncode:
            cause = " ".join(done.stderr.splitlines()[:3])
            raise FontError(f"npm could not fetch the font {family.name} ({cause}); run this again to go on")
        try:
            unpack_family(next(Path(scratch).glob("*.tgz")), family.folder)
        except (StopIteration, tarfile.TarError, EOFError, zlib.error) as error:
            raise FontError(f"the package of the font {family.name} came damaged; run this again to go on") from error
