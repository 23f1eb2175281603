"""The requests that a station with a camera alone takes in its own way."""

from collections.abc import Callable
from dataclasses import replace

from numbra.device.game.commands import OperatorCommands
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import OPERATOR, Draw, Hold, Pocket, State
from numbra.device.journal.requests import Request
from numbra.device.journal.sightings import Doubt
from numbra.errors import RefusedError

HIDDEN_DIGIT = "a digit was hidden when the ball was first read"


def draw_to_correct(journal: Journal, hold: Hold) -> Draw | None:
    """Return the draw that called a held ball by one of its digits."""
    seen = journal.sightings.at(hold.stop)
    if not seen or seen.half_of is None:
        return None
    return next((draw for draw in journal.draws_from(seen.half_of) if draw.stop == seen.half_of), None)


class CameraCommands(OperatorCommands):
    """`on_typed` hears of each ball that is called by typing its number."""

    def __init__(self, journal: Journal, numbers: frozenset[int], on_typed: Callable[[int], None]) -> None:
        super().__init__(journal, numbers)
        self._on_typed = on_typed

    def carry_out(self, request: Request, by: str = OPERATOR) -> None:
        if request.action == "look":
            raise RefusedError("the camera is still looking; turn the ball, or type its number")
        super().carry_out(request, by)

    def _call(self, request: Request) -> None:
        """Call a ball that the camera has missed. Whatever is in view may be another ball, and keeps its own turn."""
        journal, game = self._journal, self._game_of(request)
        last = journal.last_drawn(game.game)
        if last and last.number == request.number:
            return  # the camera was quicker, or the button was tapped twice
        number, stop = self.new_number(request.number, game.game), journal.next_stop()
        if hold := journal.holds.current():
            if not draw_to_correct(journal, hold):
                raise RefusedError(f"hold {hold.id} waits for an answer; give that first")
            journal.close_hold(hold, f"another ball, {number}")
            stop = hold.stop
        journal.record_pocket(Pocket(stop, game.game, State.READ, number, source=OPERATOR))
        self._on_typed(number)

    def _question(self, ball: Pocket) -> None:
        journal, seen = self._journal, self._journal.sightings.at(ball.stop)
        if not seen:  # it was typed, and is now the corrected draw
            return journal.release(ball.stop, None)
        journal.record_pocket(Pocket(ball.stop, ball.game, State.HELD, model=ball.model, threshold=ball.threshold))
        return journal.sightings.record(replace(seen, number=ball.number, doubt=Doubt.DUPLICATE))

    def _name_pocket(self, hold: Hold, request: Request) -> None:
        """A held ball may have another stop: it was called by half its number, typed, or read on a second showing."""
        journal, game = self._journal, self._journal.game()
        if request.action != "number" or not game:
            return super()._name_pocket(hold, request)
        if draw := draw_to_correct(journal, hold):
            details = {"game": draw.game, "sequence": draw.sequence, "number": request.number, "reason": HIDDEN_DIGIT}
            self.carry_out(Request.model_validate({"action": "correct", **details}))
            return journal.release(hold.stop, None)
        last = journal.last_drawn(game.game, before=hold.stop)
        if last and last.number == request.number and last.source == OPERATOR:
            return journal.release(hold.stop, None)
        for waiting in journal.waiting_pockets():
            if waiting.state is State.READ and waiting.number == request.number:
                journal.release(waiting.stop, None)
        return super()._name_pocket(hold, request)
