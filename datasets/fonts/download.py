"""Fetch the open font collection that the shipped model was trained on."""

import re
import shutil
import subprocess
import tarfile
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from numbra.datasets.fonts.collection import Family, collection_folder, listed_families
from numbra.errors import FontError
from numbra.progress import SILENT, Progress

WANTED_FILE = re.compile(r"-latin-(300|400|700|900)-normal\.woff$")
ORDER, AT_ONCE = 8, 8  # packages for one npm, which is slow to start, and how many of those run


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
    missing = [family for family in families if not family.folder.is_dir()]
    orders = [missing[start : start + ORDER] for start in range(0, len(missing), ORDER)]
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(progress.track(pool.map(_fetch, orders), "Fetching fonts", len(orders)))
    progress.note(f"{len(families)} font packages, each with its licence, are in {collection_folder()}.")
    return collection_folder()


def _fetch(families: list[Family]) -> None:
    if not (npm := shutil.which("npm")):
        raise FontError("the fonts come as npm packages, and npm was not found; install Node.js")
    with tempfile.TemporaryDirectory() as scratch:
        packages = [f"@fontsource/{family.name}@{family.version}" for family in families]
        command = [npm, "pack", "--ignore-scripts", "--loglevel=error", *packages]
        done = subprocess.run(command, cwd=scratch, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode:
            cause = " ".join(done.stderr.splitlines()[:3])
            raise FontError(f"npm could not fetch the fonts ({cause}); run this again to go on")
        for family in families:
            try:
                unpack_family(Path(scratch) / f"fontsource-{family.name}-{family.version}.tgz", family.folder)
            except (FileNotFoundError, tarfile.TarError, EOFError, zlib.error) as error:
                cause = f"the package of the font {family.name} came damaged"
                raise FontError(f"{cause}; run this again to go on") from error
