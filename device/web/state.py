"""What the monitor is told. A viewer's part is built from the called numbers alone."""

from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import Any

from numbra.device.game.caller import Caller
from numbra.device.game.camera_commands import draw_to_correct
from numbra.device.game.camera_station import CameraStation
from numbra.device.hall.stages import PATTERNS, USUAL_STAGES
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import Draw
from numbra.device.journal.sightings import Doubt
from numbra.device.models.changing import choice_of
from numbra.device.models.kept import describe
from numbra.device.web.portrait import clearest_first
from numbra.device.web.stakes import stakes

JUST_ENDED = timedelta(minutes=1)  # a flashboard that has been cut off for longer goes straight to the new game


def _calls(station: Caller, journal: Journal, game: int, is_checking: bool = False) -> dict[str, Any]:
    """An undone draw leaves a gap in the sequences."""
    draws = journal.draws(game)
    return {
        "game": game,
        "numbers": sorted(journal.numbers_of(game) or station.usual_numbers),
        "draws": [draw.number for draw in draws],
        "sequences": [draw.sequence for draw in draws],
        **stakes(journal, game, is_checking),
    }


def _previous_calls(station: Caller, journal: Journal, game: int) -> dict[str, Any] | None:
    """Return the calls of the game before, if it has just ended: a flashboard may not have had its last one yet."""
    earlier = [each for each in journal.games_since(datetime.now(UTC) - JUST_ENDED) if each < game]
    return _calls(station, journal, earlier[-1]) if earlier else None


def _look_at(journal: Journal, draw: Draw) -> int | None:
    """Return the look that shows best how a draw was read, if any has its pictures."""
    return next((look.id for look in clearest_first(journal.looks.at(draw.stop)) if look.pictures), None)


def _model(station: Caller, journal: Journal) -> dict[str, Any]:
    choice = choice_of(journal)
    return {
        "in_use": describe(station.reader),
        "next": choice.next,
        "way_back": choice.way_back,
        "tally": station.shadow.tally if station.shadow else None,
    }


def viewer_state(station: Caller, journal: Journal) -> dict[str, Any]:
    game, last = journal.game(), journal.last_game()
    cut_off = station.link_trouble and not isinstance(station, CameraStation)
    waits = bool(game and (game.paused or journal.holds.current() or cut_off))
    return {
        "operator": False,
        "state": "waiting for a game" if not game else "paused" if waits else "drawing",
        "live": not station.camera_trouble,
        "simulated": journal.db.simulated,
        "playing": bool(game),
        **_calls(station, journal, last, bool(game and game.checking)),
        "previous": _previous_calls(station, journal, last),
    }


def operator_state(station: Caller, journal: Journal) -> dict[str, Any]:
    state, game, hold = viewer_state(station, journal), journal.game(), journal.holds.current()
    is_camera = isinstance(station, CameraStation)
    draws = [draw for draw in journal.draws(state["game"]) if draw.sequence in state["sequences"]]
    held_stop = hold.stop if hold else None
    state |= {
        "operator": True,
        "state": station.state,
        "link": station.link_trouble,
        "camera_only": is_camera,
        "camera": station.camera_trouble,
        "paused": bool(game and game.paused),
        "rereads": sum(draw.looks > station.usual_looks for draw in draws),
        "look": _look_at(journal, draws[-1]) if draws else None,
        "can_reopen": journal.can_reopen,
        "planned": journal.numbers_of(state["game"]) is not None,
        "offered": {"patterns": PATTERNS, "usual": USUAL_STAGES},
        "model": _model(station, journal),
        "hold": None,
        "waiting": [pocket.number for pocket in journal.waiting_pockets() if is_camera and pocket.stop != held_stop],
        "notices": [asdict(notice) for notice in journal.notices.current()],
    }
    if hold:
        last = journal.pocket(hold.stop)
        looks = [asdict(look) for look in journal.looks.of_hold(hold) if look.pictures]
        state["hold"] = {**asdict(hold), "looks": looks, "last_number": last.number if last else None}
        seen, draw = journal.sightings.at(hold.stop), draw_to_correct(journal, hold)
        state["hold"] |= {
            "offer": seen.number if seen and seen.doubt is not Doubt.DUPLICATE else None,
            "corrects": {"sequence": draw.sequence, "old": draw.number} if draw else None,
        }
    return state
