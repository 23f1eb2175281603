"""Load a station's models, and keep a copy of each file, so that a later export over it changes nothing.

A kept name is a built-in one or that of a copy, with any `:nearest` and `@THRESHOLD`.
"""

import hashlib
import re
from dataclasses import replace
from pathlib import Path

from numbra.device.config import ReadingSettings
from numbra.errors import ModelError
from numbra.files import replace_file
from numbra.model.catalogue import Named
from numbra.reader import Reader

HASH_DIGITS = 12
MAX_STEM = 40


def reader_for(typed: str, settings: ReadingSettings) -> Reader:
    """The station's threshold holds for any model that has none in its name."""
    threshold = settings.threshold if Named.parse(typed).threshold is None else None
    return Reader(typed, numbers=settings.numbers, threshold=threshold, providers=settings.providers)


def for_numbers(reader: Reader, numbers: frozenset[int]) -> Reader:
    if numbers == reader.numbers:
        return reader
    return Reader(reader.recognizer, numbers=numbers, nearest=reader.nearest, threshold=reader.threshold)


def describe(reader: Reader) -> str:
    sha256 = reader.recognizer.sha256[:HASH_DIGITS]
    return f"{Named(reader.recognizer.name, reader.nearest)}, SHA-256 {sha256}, at threshold {reader.threshold:.6g}"


class KeptModels:
    """A copy is named by its hash, so the journals of one folder can share it."""

    def __init__(self, journal: Path) -> None:
        self._folder = journal.with_name("kept-models")

    def add(self, typed: str) -> str:
        """Keep a model that is known to load, and return its kept name."""
        named = Named.parse(typed)
        if named.is_built_in:
            return str(named)
        source = Path(named.name)
        return str(replace(named, name=self._copy(source, source.read_bytes())))

    def add_sent(self, name: str, content: bytes) -> str:
        """Keep a file that a browser has sent, if it loads."""
        kept = self._copy(Path(name), content)
        try:
            self.reader(kept, ReadingSettings())
        except ModelError as error:
            (self._folder / kept).unlink()
            raise ModelError(str(error).replace(str(self._folder / kept), name)) from error
        return kept

    def reader(self, kept: str, settings: ReadingSettings) -> Reader:
        named = Named.parse(kept)
        if named.is_built_in:
            return reader_for(kept, settings)
        path = self._folder / named.name
        reader = reader_for(str(replace(named, name=str(path))), settings)
        if not path.stem.endswith(reader.recognizer.sha256[:HASH_DIGITS]):
            raise ModelError(f"{path} has changed since it was kept; give the model's own file again")
        reader.name = kept
        reader.recognizer.name = named.name  # the hall's server is told this, and has no need of the folder
        return reader

    def _copy(self, source: Path, content: bytes) -> str:
        sha256 = hashlib.sha256(content).hexdigest()[:HASH_DIGITS]
        stem = re.sub(r"[^\w-]", "_", source.stem.removesuffix(f"-{sha256}"))[:MAX_STEM]
        suffix = ".npz" if source.suffix.lower() == ".npz" else ".onnx"
        path = self._folder / f"{stem}-{sha256}{suffix}"
        if not path.is_file() or path.read_bytes() != content:
            self._folder.mkdir(exist_ok=True)
            with replace_file(path) as draft:
                draft.write_bytes(content)
        return path.name
