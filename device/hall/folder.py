"""A hall's own folder: what was chosen on its page, and a journal for each night."""

import time
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import ValidationError

from numbra.device.config import CameraSettings
from numbra.errors import UsageError
from numbra.files import replace_file
from numbra.settings import Settings

NIGHT_OVER_S = 6 * 3600  # once nothing has happened for this long, the next start begins another night


class Choices(Settings):
    """`shared_night` names the journal of the night that is shared: next time, the network may be another."""

    format: Literal[1] = 1
    camera: CameraSettings | None = None
    shared_night: str | None = None


class HallFolder:
    """By default it is in the user's data folder. Simulated nights keep to a folder of their own inside it."""

    def __init__(self, path: Path | None, simulated: bool) -> None:
        path = path.expanduser().absolute() if path else platformdirs.user_data_path("numbra", appauthor=False) / "hall"
        self.path = path / "simulation" if simulated else path
        self.path.mkdir(0o700, parents=True, exist_ok=True)
        self._file = self.path / "choices.json"
        try:
            self.choices = Choices.model_validate_json(self._file.read_bytes()) if self._file.exists() else Choices()
        except ValidationError:  # its text may quote the camera's password
            raise UsageError(f"{self._file} is damaged, or from a newer numbra; delete it, and set up again") from None

    def remember(self, **changes: object) -> None:
        choices = self.choices.model_copy(update=changes | {"format": 1})
        with replace_file(self._file) as draft:
            draft.touch(0o600, exist_ok=False)  # a stream's address may hold a password
            draft.write_text(choices.model_dump_json(exclude_unset=True, indent=2), "utf-8")
        self.choices = choices

    def nights(self) -> list[Path]:
        """Return the journals, the latest first."""
        return sorted(self.path.glob("night-????-??-??-????.db"), reverse=True)

    def nights_besides(self, tonight: Path) -> list[Path]:
        return [night for night in self.nights() if night != tonight]

    def tonight(self) -> Path:
        """Return the journal to play on. A restart goes on with the last one, even after midnight."""
        last = max(self.nights(), key=lambda night: night.stat().st_mtime, default=None)
        if last and time.time() - last.stat().st_mtime < NIGHT_OVER_S:
            return last
        return self.path / time.strftime("night-%Y-%m-%d-%H%M.db")
