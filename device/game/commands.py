"""Carry out what the operator and the server ask for. Only the journal changes here; the cycle then follows it."""

from numbra.device.journal.journal import Journal
from numbra.device.journal.records import OPERATOR, Hold, HoldCode, Pocket, State
from numbra.device.journal.requests import OK, Request
from numbra.errors import RefusedError
from numbra.numbers import spell_numbers


class Desk:
    def __init__(self, journal: Journal, numbers: frozenset[int]) -> None:
        self._journal, self._numbers = journal, numbers

    def serve(self) -> list[Request]:
        """Answer the waiting requests, and return those that were carried out."""
        db, done = self._journal.db, []
        for row in db.run("SELECT id, request FROM requests WHERE answer IS NULL ORDER BY id"):
            with db.transaction():
                if not db.run("UPDATE requests SET answer = ? WHERE id = ? RETURNING id", OK, row["id"]):
                    continue  # withdrawn meanwhile
                request = Request.model_validate_json(row["request"])
                try:
                    self.carry_out(request, OPERATOR)
                    done.append(request)
                except RefusedError as error:
                    db.run("UPDATE requests SET answer = ? WHERE id = ?", str(error), row["id"])
        return done

    def carry_out(self, request: Request, by: str) -> None:
        with self._journal.db.transaction():
            self._journal.note(by, request.model_dump_json(exclude_none=True))
            if request.action in ("number", "look", "void"):
                self._resolve(request)
            elif request.action == "correct":
                self._correct(request)
            else:
                self._steer(request.action)

    def _steer(self, action: str) -> None:
        journal, game = self._journal, self._journal.game()
        if action == "start" and game:
            raise RefusedError(f"game {game.game} is in progress; end it first")
        if action == "start" or (action == "end" and not game and journal.start_wanted):
            journal.want_start(action == "start")
        elif not game:
            raise RefusedError("no game is in progress")
        elif action == "end":
            journal.end_game(game.game)
        elif game.paused != (action == "pause"):
            journal.pause_game(game.game, action == "pause")

    def _resolve(self, request: Request) -> None:
        journal, hold, game = self._journal, self._journal.hold(), self._journal.game()
        if not hold or not game:
            raise RefusedError("no ball is held")
        if request.hold != hold.id:
            raise RefusedError("that hold is over, and another ball is held now; look again")
        journal.close_hold(hold)
        if request.action == "look":
            journal.forget_pocket(hold.stop)
            return
        number = self._in_play(request.number) if request.action == "number" else None
        stop = self._place(hold, number) if hold.code is HoldCode.POSITION else hold.stop
        if stop is not None:
            self._check_new(number, game.game)
            state, held = State.VOID if number is None else State.READ, journal.pocket(stop)
            journal.record_pocket(Pocket(stop, game.game, state, number, None, OPERATOR, held.model if held else None))

    def _place(self, hold: Hold, number: int | None) -> int | None:
        """Settle the position from what the operator sees; return the stop of that ball, unless it is journalled."""
        last = self._journal.pocket(hold.stop)
        same = last and (last.state is State.VOID if number is None else last.number == number)
        self._journal.arrive(hold.stop if same else hold.stop + 1)
        return None if same else hold.stop + 1

    def _correct(self, request: Request) -> None:
        journal, number = self._journal, self._in_play(request.number)
        game = journal.last_game() if request.game is None else request.game
        rows = journal.db.run(
            "SELECT stop, number FROM pockets WHERE game = ? AND sequence = ?", game, request.sequence
        )
        if not rows:
            raise RefusedError(f"game {game} has no draw {request.sequence}")
        stop, before = rows[0]
        self._check_new(number, game)
        journal.db.run(
            "UPDATE pockets SET number = ?, source = ?, confidence = NULL WHERE stop = ?", number, OPERATOR, stop
        )
        journal.tell("CORRECT", game, request.sequence, number, before)

    def _in_play(self, number: int | None) -> int:
        if number is None or number not in self._numbers:
            raise RefusedError(f"{number} is not in play; the numbers are {spell_numbers(self._numbers)}")
        return number

    def _check_new(self, number: int | None, game: int) -> None:
        if number in self._journal.taken_numbers(game):
            raise RefusedError(f"{number} is already drawn in game {game}; correct that call first, or void this ball")
