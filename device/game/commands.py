"""Carry out what the operator and the server ask for. Only the journal changes here; the cycle then follows it.

A request that repeats one already carried out succeeds and changes nothing, so a double tap is harmless.
"""

from dataclasses import replace

from numbra.device.game.claims import Checker
from numbra.device.hall.stages import Plan
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import OPERATOR, Draw, Game, Hold, HoldCode, Phase, Pocket, Position, State
from numbra.device.journal.requests import HOLD_ANSWERS, POCKET_ANSWERS, POSITION_ANSWERS, Request
from numbra.device.models.in_use import want_model
from numbra.errors import RefusedError
from numbra.numbers import spell_numbers


class OperatorCommands:
    """`numbers` are in play in any game that did not choose its own."""

    def __init__(self, journal: Journal, numbers: frozenset[int]) -> None:
        self._journal, self._numbers = journal, numbers
        self._checker = Checker(journal)

    def carry_out(self, request: Request, by: str = OPERATOR) -> None:
        with self._journal.db.transaction():
            self._journal.note(by, request.model_dump_json(exclude_none=True))
            if request.action in HOLD_ANSWERS:
                self._answer(request)
            elif request.action == "correct":
                self._correct(request)
            elif request.action == "undo":
                self._undo(request)
            elif request.action == "reopen":
                self._reopen(request.game)
            elif request.action == "start":
                self._start(request.game, request.plan)
            elif request.action == "call":
                self._call(request)
            elif request.action == "dismiss":
                self._journal.notices.dismiss(request.notice or 0)
            elif request.action == "model":
                want_model(self._journal, request.model)
            elif request.action == "claim":
                self._claim(request)
            elif request.action == "refuse":
                self._checker.refuse(self._game_of(request), request.claim)
            elif request.action == "stage":
                self._checker.change_stage(self._game_of(request), request.stage)
            else:
                self._steer(request, by)

    def _call(self, request: Request) -> None:
        raise RefusedError("a carousel calls only the balls in its pockets; answer a hold instead")

    def _start(self, after: int | None, plan: Plan | None) -> None:
        """Ask for the game that follows game `after`, unless that has started already."""
        journal = self._journal
        if after is not None and after < journal.last_game():
            return
        if game := journal.game():
            raise RefusedError(f"game {game.game} is in progress; end it first")
        journal.want_start(True, plan)

    def _reopen(self, game: int | None) -> None:
        journal, playing = self._journal, self._journal.game()
        if playing and playing.game == game:
            return
        if game is None or game != journal.last_game():
            raise RefusedError("only the last game can be reopened, and only until the next one starts")
        journal.reopen_game(game)
        journal.notify(
            f"Game {game} is reopened. No ball was called while it was closed, nor any that was waiting when it ended. "
            "Compare the balls with the board."
        )

    def _steer(self, request: Request, by: str) -> None:
        journal, action = self._journal, request.action
        if action == "end" and not journal.game():
            if journal.start_wanted and request.game is None:
                journal.want_start(False)
                return
            if request.game == journal.last_game():
                return
        game = self._game_of(request)
        if action == "end":
            self._checker.settle(game)
            journal.end_game(game.game, by)
        elif action == "resume" and game.checking:
            if by != OPERATOR:
                raise RefusedError("a claim is being checked, and only the operator can settle it")
            self._checker.go_on(game)
        elif game.paused != (action == "pause"):
            journal.pause_game(game.game, action == "pause")

    def _game_of(self, request: Request) -> Game:
        """Return the game in progress, once the request is known to be meant for it."""
        if not (game := self._journal.game()):
            raise RefusedError("no game is in progress")
        if request.game != game.game:
            meant = "no game" if request.game is None else f"game {request.game}"
            raise RefusedError(f"that was meant for {meant}, but game {game.game} is in progress; nothing was changed")
        return game

    def _claim(self, request: Request) -> None:
        game = self._game_of(request)
        game = self._checker.give_stages(game, self._numbers_of(game.game))
        if request.stage not in (None, game.stage):
            raise RefusedError(f"that was meant for stage {request.stage}, but the game is at stage {game.stage}")
        if request.card is not None and request.numbers:
            raise RefusedError("a claim has a card's number or the numbers that are read out, but not both")
        numbers = sorted({self._in_play(number, game.game) for number in request.numbers or ()})
        if request.card is None and not numbers:
            self._checker.stop_calls(game)
        else:
            self._checker.check(game, request.card, tuple(numbers))

    def _answer(self, request: Request) -> None:
        journal, hold = self._journal, self._journal.holds.current()
        answer = str(request.number) if request.action == "number" else request.action
        if request.hold is not None and journal.holds.answer(request.hold) == answer:
            return
        if not hold:
            raise RefusedError("no ball is held")
        if request.hold != hold.id:
            raise RefusedError(f"that was not meant for hold {hold.id}, which is the one that waits now; look again")
        if hold.code is HoldCode.POSITION and request.action in POCKET_ANSWERS:
            raise RefusedError("the position is in doubt: say whether the carousel moved on, stayed or went back")
        if hold.code is not HoldCode.POSITION and request.action in POSITION_ANSWERS:
            raise RefusedError("the position is not in doubt: give the ball's number, void it, or say it is empty")
        journal.close_hold(hold, answer)
        if request.action == "look":
            self._look_again(hold)
        elif request.action == "back":
            journal.record_move(Position(hold.stop, Phase.STOPPED, -1, -1))
        elif request.action in POSITION_ANSWERS:
            journal.arrive(hold.stop + (request.action == "moved"))
        else:
            self._name_pocket(hold, request)

    def _look_again(self, hold: Hold) -> None:
        if hold.code is not HoldCode.POSITION:
            self._journal.forget_pocket(hold.stop)

    def _name_pocket(self, hold: Hold, request: Request) -> None:
        game, held, number = self._journal.game(), self._journal.pocket(hold.stop), None
        if request.action == "number":
            if not game:
                raise RefusedError("no game is in progress: void the ball, or say that the pocket is empty")
            number = self.new_number(request.number, game.game)
        state = {"number": State.READ, "void": State.VOID, "empty": State.EMPTY}[request.action]
        named = Pocket(hold.stop, game.game if game else None, state, number, source=OPERATOR)
        self._journal.record_pocket(replace(named, model=held.model, threshold=held.threshold) if held else named)

    def _correct(self, request: Request) -> None:
        journal, draw = self._journal, self._draw_of(request, "a correction")
        number = self._in_play(request.number, draw.game)
        if draw.number == number:
            return
        self._check_unchanged(draw, request)
        for waiting in journal.waiting_pockets():
            if waiting.state is State.READ and waiting.number == number:
                self._question(waiting)
        self._check_new(number, draw.game)
        journal.correct(draw, number, OPERATOR)
        self._checker.judge_again(draw.game, f"The correction of {draw.number} to {number}")

    def _question(self, ball: Pocket) -> None:
        """Take its number from a ball that is read but not called, as a correction gives it to another."""
        if self._journal.holds.current() or self._journal.position().phase is not Phase.STOPPED:
            raise RefusedError(f"the next ball also reads {ball.number}; wait until the carousel's position is settled")
        self._journal.forget_pocket(ball.stop)

    def _undo(self, request: Request) -> None:
        if request.game and request.sequence and self._journal.is_undone(request.game, request.sequence):
            return
        draw = self._draw_of(request, "an undo")
        self._check_unchanged(draw, request)
        self._journal.undo(draw, request.reason or "")
        self._checker.judge_again(draw.game, f"The undo of {draw.number}")

    def _draw_of(self, request: Request, what: str) -> Draw:
        if request.game is None or request.sequence is None:
            raise RefusedError(f"{what} must name its game and draw")
        if not (draw := self._journal.draw(request.game, request.sequence)):
            raise RefusedError(f"game {request.game} has no draw {request.sequence}")
        return draw

    def _check_unchanged(self, draw: Draw, request: Request) -> None:
        if request.old not in (None, draw.number):
            raise RefusedError(f"draw {draw.sequence} is {draw.number} now, not {request.old}; look again")

    def new_number(self, typed: int | None, game: int) -> int:
        """Return a number, once it is known to be in play and not drawn."""
        self._check_new(number := self._in_play(typed, game), game)
        return number

    def _numbers_of(self, game: int) -> frozenset[int]:
        return self._journal.numbers_of(game) or self._numbers

    def _in_play(self, number: int | None, game: int) -> int:
        numbers = self._numbers_of(game)
        if number is None or number not in numbers:
            raise RefusedError(f"{number} is not in play; the numbers are {spell_numbers(numbers)}")
        return number

    def _check_new(self, number: int, game: int) -> None:
        if number in self._journal.taken_numbers(game):
            raise RefusedError(f"{number} is already drawn in game {game}; correct that call first, or void this ball")
