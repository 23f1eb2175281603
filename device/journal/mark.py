"""Notice that a journal has gone back in time, as a restored backup has, and never give out a number twice.

A small file beside the journal says how far it has got. A journal that is behind its mark, or has lost it, is restored.
"""

import time
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from numbra.device.journal.database import now
from numbra.device.journal.game_numbers import EPOCH_S
from numbra.device.journal.journal import Journal
from numbra.errors import StationError
from numbra.files import replace_file

UNKNOWN_DRAWS = 1000  # sequences that are passed over where the mark does not say how far a game had got


class Reached(BaseModel):
    event: int
    game: int
    sequence: int


class Mark:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._path = journal.db.path.with_name(f"{journal.db.path.name}.mark")
        self._event: int | None = None

    def check(self) -> None:
        """Carry a restored journal's numbers past all that it may have given out, and tell the operator."""
        journal, reached = self._journal, self._read()
        is_behind = reached is not None and reached.event > journal.count_events()
        with journal.db.transaction():
            if is_behind or (not reached and journal.db.value("SELECT has_mark FROM station")):
                self._skip_ahead(reached)
        self.update()
        journal.db.run("UPDATE station SET has_mark = 1")

    def update(self) -> None:
        """Call this before anything that is new is sent."""
        journal = self._journal
        if (event := journal.count_events()) == self._event:
            return
        game = journal.last_game()
        reached = Reached(event=event, game=game, sequence=journal.last_sequence(game))
        try:
            with replace_file(self._path) as draft:
                draft.write_text(reached.model_dump_json(), "utf-8")
        except OSError as error:
            raise StationError(f"{self._path}: {error.strerror}") from error
        self._event = event

    def _read(self) -> Reached | None:
        with suppress(FileNotFoundError, ValidationError):
            return Reached.model_validate_json(self._path.read_bytes())
        return None

    def _skip_ahead(self, reached: Reached | None) -> None:
        journal, db = self._journal, self._journal.db
        used = max(reached.event if reached else round(time.time() - EPOCH_S), journal.count_events())
        detail = "the journal is a backup, a copy or a new one; its numbers go on from where the last one stopped"
        db.run("INSERT INTO events (id, time, kind, detail) VALUES (?, ?, 'restored', ?)", used + 1, now(), detail)
        journal.outbox.number_from(used)
        if not (game := journal.last_game()):
            return
        known = reached.sequence if reached and reached.game == game else journal.last_sequence(game) + UNKNOWN_DRAWS
        db.run("UPDATE games SET sequence_used = ? WHERE game = ?", known, game)
        if journal.game():
            journal.notify(
                f"This journal was restored or moved during game {game}, and may lack its later draws. "
                "Compare the balls with the board, or end the game if it is over."
            )
