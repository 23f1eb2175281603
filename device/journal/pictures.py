"""Keep the frames of each look beside the journal, as a labelled folder of bounded size."""

import csv
from pathlib import Path

from numbra.device.journal.database import Database
from numbra.errors import ImageError, StationError
from numbra.frontend.arrays import Picture
from numbra.frontend.image import save_picture

LABELLED = """
    SELECT id, number, game, stop, source FROM looks JOIN pockets USING (stop)
    WHERE frame_bytes > 0 AND state IN ('read', 'announced') ORDER BY id
"""


def _names(look: int) -> tuple[str, str]:
    return f"look{look:08}_a.png", f"look{look:08}_b.png"


class Evidence:
    """Frames of void and held balls are kept too, but have no row in `labels.csv`, as their number is not known."""

    def __init__(self, db: Database, limit_mb: float) -> None:
        self._db, self._limit = db, limit_mb * 1e6
        self.folder: Path = db.path.with_name(f"{db.path.stem}-evidence")
        # A crash may have come between writing the frames of the last look and journalling them.
        for row in db.run("SELECT id FROM looks WHERE id = (SELECT max(id) FROM looks) AND frame_bytes = 0"):
            self._delete(row["id"])

    def keep(self, look: int, frames: tuple[Picture, Picture]) -> None:
        if not self._limit:
            return
        paths = [self.folder / name for name in _names(look)]
        try:
            for path, frame in zip(paths, frames, strict=True):
                save_picture(path, frame)
        except ImageError as error:
            raise StationError(f"{error}; if the disk is full, free some space or lower evidence_mb") from error
        self._db.run("UPDATE looks SET frame_bytes = ? WHERE id = ?", sum(path.stat().st_size for path in paths), look)

    def tidy(self) -> None:
        """Delete the oldest frames beyond the limit, and write the labels as the journal now has them."""
        if not self.folder.is_dir():
            return
        while self._db.value("SELECT total(frame_bytes) FROM looks WHERE frame_bytes > 0") > self._limit:
            self._delete(self._db.value("SELECT min(id) FROM looks WHERE frame_bytes > 0"))
        draft = self.folder / ".labels.csv"
        try:
            with draft.open("w", newline="", encoding="utf-8") as file:
                table = csv.writer(file)
                table.writerow(["file", "second_exposure", "number", "group", "stop", "label_source"])
                for look, number, game, stop, source in self._db.run(LABELLED):
                    table.writerow([*_names(look), number, f"game {game}", stop, source])
            draft.replace(self.folder / "labels.csv")
        except OSError as error:
            raise StationError(f"{self.folder}: the labels cannot be written ({error.strerror})") from error

    def _delete(self, look: int) -> None:
        for name in _names(look):
            (self.folder / name).unlink(missing_ok=True)
        self._db.run("UPDATE looks SET frame_bytes = 0 WHERE id = ?", look)
