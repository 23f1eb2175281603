"""One self-contained page about a game, for a regulator."""

import base64
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import jinja2

from numbra.arguments import PathName, output_file
from numbra.device.journal.database import now
from numbra.device.journal.history import PictureFile, game_history
from numbra.device.journal.journal import open_journal
from numbra.device.web.portrait import jpeg, whole
from numbra.errors import ImageError

PICTURE_PX = 220


@dataclass(frozen=True)
class Report:
    """`suspect` names each picture that has changed or gone since it was recorded."""

    path: Path
    game: int
    draws: int
    suspect: tuple[str, ...]


def write_report(journal: PathName, out: PathName | None = None, game: int | None = None) -> Report:
    """Write the report of a game, by default the last. The station may be running.

    Example:
        >>> write_report("station.db", "game.html").suspect
        ()
    """
    with open_journal(Path(journal)) as opened:
        game = opened.last_game() if game is None else game
        history = game_history(opened, game)
    path = output_file(out or f"game-{game}.html", "a report", ".html", ".htm")
    suspect = [file for stop in sorted(history.pictures) for file in history.pictures[stop] if file.is_suspect]
    listed = {draw.stop for draw in history.draws} | {
        row["stop"] for row in history.holds + history.voids + history.undone
    }
    template = (files("numbra.device.web") / "report.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        history=history,
        shown={stop: _last_look(pictures) for stop, pictures in history.pictures.items()},
        suspect=suspect,
        unlisted=[stop for stop in sorted(history.pictures) if stop not in listed and history.pictures[stop]],
        written=now(),
        version=version("numbra"),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, "utf-8")
    return Report(path, game, len(history.draws), tuple(file.path.name for file in suspect if file.path))


def _last_look(pictures: list[PictureFile]) -> str | None:
    """Return the last look that is still there, as a data URL."""
    there = [file for file in pictures if file.found]
    paths = [file.path for file in there if file.path and file.look == there[-1].look]
    try:
        return (
            f"data:image/jpeg;base64,{base64.b64encode(jpeg(whole(paths[:1], PICTURE_PX))).decode()}" if paths else None
        )
    except ImageError:  # its hash flags it
        return None
