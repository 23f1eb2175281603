"""One self-contained page about a game or a whole night, for a regulator."""

import base64
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Literal, TypeAlias

import jinja2

from numbra.arguments import PathName, output_file
from numbra.device.journal.database import now
from numbra.device.journal.history import History, PictureFile, game_history
from numbra.device.journal.journal import open_journal
from numbra.device.web.portrait import jpeg, whole
from numbra.errors import ImageError

Games: TypeAlias = int | Literal["all"]

PICTURE_PX = 220


@dataclass(frozen=True)
class Report:
    """`suspect` names each picture that has changed or gone since it was recorded."""

    path: Path
    game: Games
    draws: int
    suspect: tuple[str, ...]


@dataclass(frozen=True)
class Rendered:
    page: str
    game: Games
    histories: list[History]


def write_report(journal: PathName, out: PathName | None = None, game: Games | None = None) -> Report:
    """Write the report of a game, by default the last, or of "all". The station may be running.

    Example:
        >>> write_report("station.db", "game.html").suspect
        ()
    """
    rendered = render_report(Path(journal), game)
    path = output_file(out or f"game-{rendered.game}.html", "a report", ".html", ".htm")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(rendered.page, "utf-8")
    draws = sum(len(history.draws) for history in rendered.histories)
    suspect = (file.path.name for history in rendered.histories for file in history.suspect if file.path)
    return Report(path, rendered.game, draws, tuple(suspect))


def render_report(journal: Path, game: Games | None) -> Rendered:
    with open_journal(journal) as opened:
        game = opened.last_game() if game is None else game
        games = (opened.games() or [0]) if game == "all" else [game]  # there is no game 0, and its error says why
        histories = [game_history(opened, each) for each in games]
    template = (files("numbra.device.web") / "report.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        histories=histories,
        is_night=game == "all",
        local=lambda time: datetime.fromisoformat(time).astimezone(),
        last_look=_last_look,
        written=now(),
        version=version("numbra"),
    )
    return Rendered(page, game, histories)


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
