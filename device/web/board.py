"""What any viewer may ask for: the flashboard, the calls, their pictures and their events."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import fastapi
from fastapi.responses import JSONResponse, Response, StreamingResponse

from numbra.device.game.caller import Caller
from numbra.device.journal.feed import FIELDS, PUBLIC
from numbra.device.journal.journal import open_journal
from numbra.device.journal.pictures import picture_folder
from numbra.device.journal.records import Look
from numbra.device.journal.requests import Count
from numbra.device.web.events import event_stream
from numbra.device.web.portrait import jpeg, portrait
from numbra.device.web.state import operator_state, viewer_state
from numbra.errors import NumbraError
from numbra.frontend.arrays import Picture
from numbra.webserver import add_files

BOARD_PARTS = ("board.css", "board.js", "board-claim.js", "card.css", "card.js", "voice.js")
BOARD_FILES = {"/board": "board.html"} | {f"/{name}": name for name in BOARD_PARTS}


def jpeg_response(picture: Picture | None) -> Response:
    return Response(status_code=204) if picture is None else Response(jpeg(picture), media_type="image/jpeg")


def add_board(
    app: fastapi.FastAPI,
    station: Caller,
    closing: threading.Event,
    is_operator: Callable[[fastapi.Request], bool] = lambda _: False,
    describe_hall: Callable[[], object] = lambda: None,
) -> None:
    path = station.journal.db.path
    add_files(app, "numbra.device.web", BOARD_FILES)

    @lru_cache(4)  # every phone in the room asks for the same ball
    def upright(looks: tuple[Look, ...], number: int) -> Picture | None:
        return portrait(picture_folder(path), looks, number, station.reader)

    @app.exception_handler(NumbraError)
    def refused(request: fastapi.Request, error: NumbraError) -> Response:
        return JSONResponse({"detail": str(error) if is_operator(request) else "the station has stopped"}, 409)

    @app.get("/state")
    def state(request: fastapi.Request) -> dict[str, Any]:
        with open_journal(path) as journal:
            if is_operator(request):
                return operator_state(station, journal) | {"hall": describe_hall()}
            return viewer_state(station, journal)

    @app.get("/called/{game}/{sequence}.jpg")
    def called(game: Count, sequence: Count) -> Response:
        with open_journal(path) as journal:
            draw = journal.draw(game, sequence)
            return jpeg_response(upright(tuple(journal.looks.at(draw.stop)), draw.number) if draw else None)

    @app.get("/events")
    def events(request: fastapi.Request) -> Response:
        kinds = tuple(FIELDS) if is_operator(request) else PUBLIC
        stream = event_stream(path, request.headers.get("last-event-id"), kinds, closing.is_set)
        return StreamingResponse(stream, media_type="text/event-stream")
