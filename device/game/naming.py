"""Work out which hold or game a typed request is for, where it does not say and only one can be meant."""

from datetime import UTC, datetime, timedelta

from numbra.device.journal.journal import Journal
from numbra.device.journal.requests import HOLD_ANSWERS, Request
from numbra.errors import RefusedError

LATE = timedelta(hours=1)  # an answer may be meant for any hold or game that was open this long ago
IN_A_GAME = ("call", "pause", "resume", "end", "claim")


def name_target(journal: Journal, request: Request) -> Request:
    """Return the request with its hold or game, or refuse it if it could be meant for an earlier one."""
    since = datetime.now(UTC) - LATE
    if request.action in HOLD_ANSWERS and request.hold is None:
        if not (hold := journal.holds.current()):
            return request
        if (closed := journal.holds.last_of_another(hold)) and closed > since:
            raise RefusedError(
                f"another ball was held in the last hour, so say which is meant. Hold {hold.id} waits now: "
                f"{hold.reason}. To answer it, add --hold {hold.id}"
            )
        return request.model_copy(update={"hold": hold.id})
    if request.action in ("correct", "undo") and request.game is None:
        last = journal.last_game()
        earlier = [game for game in journal.games_since(since) if game != last and journal.draws(game)]
        if earlier:
            raise RefusedError(f"this could be meant for game {earlier[-1]} or game {last}; say which with --game")
        return request.model_copy(update={"game": last})
    if request.action == "reopen" and request.game is None:
        return request.model_copy(update={"game": journal.last_game()})
    if request.action in IN_A_GAME and request.game is None and (game := journal.game()):
        return request.model_copy(update={"game": game.game})
    return request
