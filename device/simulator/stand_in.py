"""Stand-ins for the people at a station: an operator who looks at the carousel, and an installer."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from numbra.device.hardware.doctor import Question
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import STATION, Hold, HoldCode, State
from numbra.device.journal.requests import Action, Request

if TYPE_CHECKING:  # they need a pty, and the camera simulator must run without one
    from numbra.device.simulator.remote import RemoteRig
    from numbra.device.simulator.rig import Rig


class StandIn:
    """Call `tick` between the station's steps. It starts each next game, and answers holds with `answer`, if given."""

    def __init__(self, journal: Journal, answer: Callable[[Hold], Request] | None) -> None:
        self._journal, self._answer, self._followed_game = journal, answer, 0
        self._posted: int | None = None

    def tick(self) -> None:
        journal = self._journal
        # Another game follows one whose balls ran out, but not one that somebody ended.
        if (last := journal.last_game()) != self._followed_game and journal.ended_by(last) == STATION:
            journal.want_start(True)
            self._followed_game = last
        if self._posted and journal.requests.answer(self._posted):
            journal.requests.withdraw(self._posted)
            self._posted = None
        if self._answer and not self._posted and (hold := journal.holds.current()):
            self._posted = journal.requests.post(self._answer(hold))


def end_open_game(journal: Journal) -> None:
    """Ask for a new game: a new simulation has none of the balls that an old journal left in play."""
    if game := journal.game():
        journal.end_game(game.game, STATION)
    if journal.ended_by(journal.last_game()) in (None, STATION):  # not after one that somebody ended
        journal.want_start(True)


def answer_hold(rig: "Rig | RemoteRig", journal: Journal, hold: Hold) -> Request:
    number, broadcast = rig.balls_in_sight()
    game = journal.game()
    if hold.code is HoldCode.POSITION:
        return Request(action=_movement(journal, hold.stop, number, broadcast), hold=hold.id)
    if number is None:
        return Request(action="empty", hold=hold.id)
    if not game or number in journal.taken_numbers(game.game):
        return Request(action="void", hold=hold.id)
    return Request(action="number", number=number, hold=hold.id)


def _movement(journal: Journal, stop: int, reading: int | None, broadcast: int | None) -> Action:
    last, before = journal.pocket(stop), journal.pocket(stop - 1)
    if last and last.number is not None:
        return "stayed" if reading == last.number else "moved" if broadcast == last.number else "back"
    if before and before.number is not None:
        return "stayed" if broadcast == before.number else "back" if reading == before.number else "moved"
    return "moved" if last and last.state is State.EMPTY and reading is not None else "stayed"


def answer_doctor(rig: "Rig", question: Question) -> bool:
    if question in (Question.GATE_OPEN, Question.GATE_SHUT):
        return rig.mechanics.gate_is(opened=question is Question.GATE_OPEN)
    return question is Question.WRITE_SETTINGS or rig.balls_in_sight() == [None, None]
