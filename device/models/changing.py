"""Check a model on the latest pictures, and ask the station to change to it. This runs beside the station's loop."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from numbra.device.journal.journal import Journal, open_journal
from numbra.device.journal.models import ModelChoice
from numbra.device.journal.past import Call, PastBall, past_balls
from numbra.device.journal.requests import Request
from numbra.device.models.kept import KeptModels, reader_for
from numbra.device.models.replay import replay
from numbra.errors import RefusedError

RECENT_BALLS = 100
FEWEST_BALLS = 10
TOLERATED_LOSS = 0.05  # the share of the balls that a model may hold, beyond those that the one in use holds


class DoubtfulModelError(RefusedError):
    """A model loads, but has not passed its check. The operator may insist on it."""


@dataclass(frozen=True)
class Comparison:
    """Of so many `balls`: how many each model reads right, and how many only the candidate calls wrong."""

    balls: int
    right: int
    right_in_use: int
    newly_wrong: int

    @property
    def objection(self) -> str | None:
        if self.balls < FEWEST_BALLS:
            return f"a check needs the pictures of {FEWEST_BALLS} balls"
        if self.newly_wrong:
            return "it makes new wrong calls"
        if self.right_in_use - self.right > max(1, TOLERATED_LOSS * self.balls):
            return "it reads clearly fewer balls"
        return None

    @property
    def words(self) -> str:
        return (
            f"Of the last {self.balls} balls it reads {self.right} right, and the model in use {self.right_in_use}. "
            f"New wrong calls: {self.newly_wrong}."
        )


def choice_of(journal: Journal) -> ModelChoice:
    if not (choice := journal.models.choice()):
        raise RefusedError(f"{journal.db.path} does not say which model is in use; start the station first")
    return choice


def keep_candidate(journal: Journal, typed: str) -> str:
    """Return the kept name of a model, or raise the reason why it does not load."""
    reader_for(typed, choice_of(journal).reading)
    return KeptModels(journal.db.path).add(typed)


def way_back(journal: Journal) -> str:
    if not (kept := choice_of(journal).way_back):
        raise RefusedError("the model has not been changed, so there is none to go back to")
    return kept


def change_model(journal: Journal, kept: str, force: bool = False, earlier_journals: Sequence[Path] = ()) -> str:
    """Have the running station change to a kept model, and return what was done. `force` overrules the check."""
    journal.requests.check_running()
    if kept == choice_of(journal).in_use:
        journal.requests.ask(Request(action="model", model=kept))
        return f"{kept} stays in use."
    comparison = _compare(journal, kept, earlier_journals)
    if comparison.objection and not force:
        raise DoubtfulModelError(f"{kept} does not take over, as {comparison.objection}. {comparison.words}")
    reason = f"{comparison.words} The check was overruled." if comparison.objection else comparison.words
    journal.requests.ask(Request(action="model", model=kept, reason=reason))
    game = journal.game()
    when = f"when game {game.game} ends" if game else "now"
    return f"{kept} takes over {when}. {comparison.words}"


def _compare(journal: Journal, kept: str, earlier_journals: Sequence[Path]) -> Comparison:
    """The model in use reads the pictures afresh too, as the calls may be another's, or rest on more frames."""
    choice, models = choice_of(journal), KeptModels(journal.db.path)
    candidate = models.reader(kept, choice.reading)
    in_use = models.reader(choice.in_use, choice.reading)
    balls = list(islice(_latest_balls(journal, earlier_journals), RECENT_BALLS))
    calls = [
        (new.call, old.call)
        for ball in balls
        for new in replay([ball], candidate, choice.reading)
        for old in replay([ball], in_use, choice.reading)
    ]
    return Comparison(
        balls=len(calls),
        right=sum(new is Call.RIGHT for new, _ in calls),
        right_in_use=sum(old is Call.RIGHT for _, old in calls),
        newly_wrong=sum(new is Call.WRONG and old is not Call.WRONG for new, old in calls),
    )


def _latest_balls(journal: Journal, earlier_journals: Sequence[Path]) -> Iterator[PastBall]:
    yield from past_balls(journal, latest_first=True)
    for path in earlier_journals:
        with open_journal(path) as earlier:
            yield from past_balls(earlier, latest_first=True)
