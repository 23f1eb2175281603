"""Check claims. A claim stops the calls, any number of cards are judged, and all that win then share the stage."""

from dataclasses import replace

from numbra.device.hall.cards import find_card
from numbra.device.hall.stages import Plan, Stage
from numbra.device.hall.verdicts import Verdict, judge_card, judge_numbers
from numbra.device.journal.claims import Claim, Outcome
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import OPERATOR, Game
from numbra.errors import RefusedError, UsageError
from numbra.numbers import LAST_BINGO_NUMBER


class Checker:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def give_stages(self, game: Game, numbers: frozenset[int]) -> Game:
        """A game that was started with no stages takes the usual ones at its first claim."""
        if game.stage:
            return game
        self._journal.play_for(game.game, Plan(balls=75 if max(numbers) == LAST_BINGO_NUMBER else 90))
        return replace(game, stage=1)

    def stop_calls(self, game: Game) -> None:
        if not game.checking:
            self._journal.claims.set_checking(game.game, True)
        if not game.paused:
            self._journal.pause_game(game.game, True)

    def check(self, game: Game, typed_card: str | None, numbers: tuple[int, ...]) -> None:
        """Judge a card. If the calls are not stopped yet, a win stops them, and a false claim lets them go on."""
        journal, stage = self._journal, self._stage(game.game, game.stage)
        card = _card_for(typed_card, stage) if typed_card is not None else None
        for earlier in journal.claims.of(game.game):
            is_same = (earlier.stage, earlier.card, earlier.numbers) == (stage.stage, card, numbers)
            if is_same and earlier.outcome is Outcome.OPEN:
                return
            if is_same and earlier.outcome is Outcome.AWARDED:
                raise RefusedError(f"that card has been awarded {stage.name} already")
        last = journal.last_sequence(game.game)
        verdict = self._judge(game.game, stage, card, numbers, last)
        claim = journal.claims.add(game.game, stage.stage, card, numbers, last, verdict)
        if verdict.wins:
            self.stop_calls(game)
        self._tell(claim, _word_for(verdict))
        if not verdict.wins and not game.checking:
            self._close(claim, Outcome.REFUSED)

    def refuse(self, game: Game, claim_id: int | None) -> None:
        """Turn a claim down, whatever its verdict, or take back its award."""
        claim = next((claim for claim in self._journal.claims.of(game.game) if claim.id == claim_id), None)
        if not claim:
            raise RefusedError(f"game {game.game} has no claim {claim_id}")
        if claim.outcome is not Outcome.REFUSED:
            self._close(claim, Outcome.REFUSED)

    def settle(self, game: Game) -> bool:
        """Award the stage to the open claims that win, and return whether there are any."""
        journal, claims = self._journal, self._journal.claims.open(game.game)
        for claim in claims:
            self._close(claim, Outcome.AWARDED if claim.verdict.wins else Outcome.REFUSED)
        journal.claims.set_checking(game.game, False)
        is_won = any(claim.verdict.wins for claim in claims)
        if is_won:
            journal.tell_stage(game.game, self._stage(game.game, game.stage), "WON")
        return is_won

    def go_on(self, game: Game) -> None:
        """Settle the claims, and resume: with the next stage after a win, unless that was the last."""
        journal = self._journal
        if self.settle(game):
            later = journal.stages.of(game.game)[game.stage :]
            if not later:
                return journal.end_game(game.game, OPERATOR)
            journal.go_to_stage(game.game, later[0])
        return journal.pause_game(game.game, False)

    def change_stage(self, game: Game, stage: int | None) -> None:
        if stage == game.stage:
            return
        if self._journal.claims.open(game.game):
            raise RefusedError("cards have been checked for this stage; award or refuse them first")
        self._journal.go_to_stage(game.game, self._stage(game.game, stage))

    def judge_again(self, game: int, cause: str) -> None:
        """Follow a change to a game's calls, and tell the operator of each verdict that it changes."""
        journal = self._journal
        for claim in journal.claims.of(game):
            stage, old = self._stage(game, claim.stage), claim.verdict
            new = self._judge(game, stage, claim.card, claim.numbers, claim.last_sequence)
            judged = replace(claim, verdict=new)
            journal.claims.update(judged)
            if (new.call, new.missing) != (old.call, old.missing):
                self._tell(judged, _word_for(new))
                journal.notify(
                    f"{cause} changes a verdict in game {game}. {claim.name}, for {stage.name} ({claim.outcome}). "
                    f"Before: {old.words} Now: {new.words}"
                )

    def _stage(self, game: int, number: int | None) -> Stage:
        stage = next((stage for stage in self._journal.stages.of(game) if stage.stage == number), None)
        if not stage:
            raise RefusedError(f"game {game} has no stage {number}")
        return stage

    def _judge(self, game: int, stage: Stage, card: str | None, numbers: tuple[int, ...], last: int) -> Verdict:
        calls = {draw.number: draw.sequence for draw in self._journal.draws(game) if draw.sequence <= last}
        return judge_card(find_card(card).rows, stage, calls) if card else judge_numbers(numbers, stage, calls)

    def _close(self, claim: Claim, outcome: Outcome) -> None:
        self._journal.claims.update(replace(claim, outcome=outcome))
        self._tell(claim, outcome.upper())

    def _tell(self, claim: Claim, state: str) -> None:
        card = claim.card or " ".join(map(str, claim.numbers))
        self._journal.tell("CLAIM", claim.game, claim.id, claim.stage, state, claim.verdict.call or 0, card)


def _word_for(verdict: Verdict) -> str:
    return "WIN" if verdict.wins else "NO_WIN"


def _card_for(typed: str, stage: Stage) -> str:
    """Return a card's number as it is printed, once the card is known to be for this game."""
    try:
        card = find_card(typed)
    except UsageError as error:
        raise RefusedError(str(error)) from error
    if card.balls != stage.balls:
        raise RefusedError(f"card {card.number} is for {card.balls} balls, but this game has {stage.balls}")
    return card.number
