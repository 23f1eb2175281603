"""Keep the pictures of each look beside the journal, as a labelled folder of bounded size."""

import csv
import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from numbra.device.journal.database import Database, now
from numbra.device.journal.labels import is_confirmed, label_rows
from numbra.device.journal.records import picture_names
from numbra.errors import ImageError, LabelError, StationError
from numbra.files import replace_file
from numbra.frontend.arrays import Picture
from numbra.frontend.image import save_picture
from numbra.labelling import folder_lock

COLUMNS = ("file", "second_exposure", "number", "group", "stop", "label_source", "sequence")
LABELLED = """
    SELECT name, exposures, number, game, stop, source, sequence FROM looks JOIN pockets USING (stop)
    WHERE name IS NOT NULL AND frame_bytes > 0 AND state = 'announced'
"""
# Spare looks go first. The last look at a ball stays until all of those have gone.
FIRST_TO_GO = """
    SELECT id, name, frame_bytes FROM looks LEFT JOIN pockets USING (stop) WHERE name IS NOT NULL
    ORDER BY stop IS NOT NULL AND state IS NOT 'empty' AND state IS NOT 'void' AND id = (
        SELECT max(id) FROM looks AS same WHERE same.stop = looks.stop AND same.name IS NOT NULL
    ), id
"""
TRIMMED_TO = 0.9  # of the cap: deleting in batches keeps the rewriting of the labels rare


def picture_folder(journal: Path) -> Path:
    return journal.with_name(f"{journal.stem}-evidence")


def _version(path: Path) -> tuple[int, int]:
    """Return what changes when a file is written, whether it is replaced or, as by a spreadsheet, written over."""
    status = path.stat()
    return status.st_mtime_ns, status.st_size


class Pictures:
    """Only a called ball has rows in `labels.csv`. What another journal left, or a person confirmed, stays.

    Windows refuses to change a file that a spreadsheet or a viewer has open. That must not stop a game, so the labels
    then catch up at a later draw, and a picture is deleted at a later trim or start.
    """

    def __init__(self, db: Database, limit_mb: float) -> None:
        self._db, self._limit, self.folder = db, limit_mb * 1e6, picture_folder(db.path)
        self._spare: dict[int, Sequence[Picture]] = {}
        self._labels = self.folder / "labels.csv"
        self._bytes = 0
        self._labelled_stop = -1
        self._written: tuple[int, int] | None = None  # the version of the labels, if they are known to be complete

    def take_stock(self) -> None:
        """Bring the folder in line with the journal, whatever the last run left half done."""
        for look, name in self._db.run("SELECT id, name FROM looks WHERE name IS NOT NULL AND frame_bytes = 0"):
            self._delete(look, name)
        self._bytes = int(self._db.value("SELECT total(frame_bytes) FROM looks WHERE name IS NOT NULL"))
        self.rewrite_labels()

    def keep(self, look: int, frames: Sequence[Picture], wanted: bool) -> None:
        """Save a look's frames. Those that are not wanted, or have no room at all, are saved only for a hold."""
        if wanted and self._limit:
            self.save(look, frames)
        else:
            self._spare[look] = frames

    def finish_pocket(self, held: bool) -> None:
        """Save all looks for the operator if there is a hold; otherwise keep within the cap."""
        spare, self._spare = self._spare, {}
        if held:
            for look, frames in spare.items():
                self.save(look, frames)
        else:
            self.trim()

    def trim(self) -> None:
        """Delete pictures beyond the cap. The journal says so first, so that none can be taken for missing."""
        if self._bytes <= self._limit:
            return
        doomed = []
        with self._db.transaction():
            for look, name, size in self._db.run(FIRST_TO_GO):
                if self._bytes > TRIMMED_TO * self._limit:
                    self._db.run("UPDATE looks SET frame_bytes = 0, trimmed = ? WHERE id = ?", now(), look)
                    self._bytes -= size
                    doomed.append((look, name))
        with self._db.transaction():
            for look, name in doomed:
                self._delete(look, name)
        self.rewrite_labels()

    def label_new_draws(self) -> None:
        """Append the rows of the balls called since the last time."""
        if rows := self._rows("AND stop > ? ORDER BY stop, id", self._labelled_stop):
            written = self._written
            with self._changing_labels():
                if self._labels.exists() and _version(self._labels) == written:
                    with self._labels.open("a", newline="", encoding="utf-8") as file:
                        csv.DictWriter(file, COLUMNS).writerows(rows)
                else:  # `numbra label` may have their rows already
                    self._write_labels()

    def rewrite_labels(self) -> None:
        if self.folder.is_dir():
            with self._changing_labels():
                self._write_labels()

    @contextmanager
    def _changing_labels(self) -> Iterator[None]:
        self._written = None
        with self._explained(), folder_lock(self.folder), suppress(PermissionError):
            yield
            self._written = _version(self._labels)

    def _write_labels(self) -> None:
        own = {picture_names(name)[0] for (name,) in self._db.run("SELECT name FROM looks WHERE name IS NOT NULL")}
        present = {path.name for path in self.folder.iterdir()}
        try:
            rows = [row for row in label_rows(self._labels) if row.get("file") in present]
        except LabelError:  # it may still hold someone's work
            self._labels.replace(self._labels.with_name(f"labels-unread-{time.strftime('%Y%m%d-%H%M%S')}.txt"))
            rows = []
        kept = {row["file"]: row for row in rows if row["file"] not in own or is_confirmed(row)}
        with replace_file(self._labels) as draft, draft.open("w", newline="", encoding="utf-8") as file:
            table = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
            table.writeheader()
            table.writerows(kept.values())
            table.writerows(row for row in self._rows("ORDER BY id") if row["file"] not in kept)

    def _rows(self, condition: str, *values: object) -> list[dict[str, object]]:
        rows = []
        for name, exposures, number, game, stop, source, sequence in self._db.run(f"{LABELLED} {condition}", *values):
            fields = (*(*picture_names(name, exposures), "")[:2], number, f"game {game}", stop, source, sequence)
            rows.append(dict(zip(COLUMNS, fields, strict=True)))
            self._labelled_stop = max(self._labelled_stop, stop)
        return rows

    def save(self, look: int, frames: Sequence[Picture]) -> None:
        # Every journal counts its looks from 1, and so does the time of a computer that has no clock.
        name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-look{look:08}"
        while any((self.folder / file).exists() for file in picture_names(name)):
            name += "x"
        self._db.run("UPDATE looks SET name = ?, exposures = ? WHERE id = ?", name, len(frames), look)
        paths = [self.folder / file for file in picture_names(name, len(frames))]
        try:
            for path, frame in zip(paths, frames, strict=True):
                save_picture(path, frame)
        except ImageError as error:
            raise StationError(f"{error}; if the disk is full, free some space or lower evidence_mb") from error
        written = [path.read_bytes() for path in paths]
        size, hashes = sum(map(len, written)), " ".join(hashlib.sha256(content).hexdigest() for content in written)
        self._db.run("UPDATE looks SET frame_bytes = ?, hashes = ? WHERE id = ?", size, hashes, look)
        self._bytes += size

    def _delete(self, look: int, name: str) -> None:
        with self._explained(), suppress(PermissionError):
            for file in picture_names(name):
                (self.folder / file).unlink(missing_ok=True)
            self._db.run("UPDATE looks SET frame_bytes = 0, name = NULL WHERE id = ?", look)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, csv.Error) as error:
            raise StationError(f"{self.folder}: the pictures and their labels cannot be kept ({error})") from error
