"""What the monitor is told. A viewer's part is built from the called numbers alone."""

from dataclasses import asdict
from typing import Any

from numbra.device.game.caller import Caller
from numbra.device.game.camera_commands import draw_to_correct
from numbra.device.game.camera_station import CameraStation
from numbra.device.journal.journal import Journal
from numbra.device.journal.sightings import Doubt


def viewer_state(station: Caller, journal: Journal) -> dict[str, Any]:
    game, last = journal.game(), journal.last_game()
    cut_off = station.link_trouble and not isinstance(station, CameraStation)
    waits = bool(game and (game.paused or journal.holds.current() or cut_off))
    return {
        "operator": False,
        "state": "waiting for a game" if not game else "paused" if waits else "drawing",
        "live": not station.camera_trouble,
        "simulated": journal.db.simulated,
        "game": last,
        "playing": bool(game),
        "numbers": sorted(station.reader.numbers),
        "draws": [draw.number for draw in journal.draws(last)],
    }


def operator_state(station: Caller, journal: Journal) -> dict[str, Any]:
    state, game, hold = viewer_state(station, journal), journal.game(), journal.holds.current()
    is_camera = isinstance(station, CameraStation)
    held_stop = hold.stop if hold else None
    state |= {
        "operator": True,
        "state": station.state,
        "link": station.link_trouble,
        "camera_only": is_camera,
        "camera": station.camera_trouble,
        "paused": bool(game and game.paused),
        "rereads": sum(draw.looks > station.usual_looks for draw in journal.draws(state["game"])),
        "look": journal.looks.last_id(),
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
