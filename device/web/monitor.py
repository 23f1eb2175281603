"""The monitor's server. Anyone who can reach it may see the called numbers; all else needs the token."""

import re
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import fastapi
from fastapi.responses import JSONResponse, Response, StreamingResponse

from numbra.device.game.caller import Caller
from numbra.device.journal.feed import FIELDS, PUBLIC
from numbra.device.journal.journal import open_journal
from numbra.device.journal.pictures import picture_folder
from numbra.device.journal.requests import Count, Request
from numbra.device.web.events import event_stream
from numbra.device.web.portrait import jpeg, portrait
from numbra.device.web.state import operator_state, viewer_state
from numbra.device.web.token import load_token
from numbra.drawing.ball import explain_ball
from numbra.errors import NumbraError, RefusedError
from numbra.frontend.arrays import Picture
from numbra.frontend.image import shrink
from numbra.webserver import add_files, guard, has_token, serving

MONITOR_PARTS = ("monitor.css", "monitor.js", "client.js", "messages.js", "page.js", "taps.js", "view.js")
BOARD_PARTS = ("board.css", "board.js", "voice.js")
FILES = {"/": "monitor.html", "/board": "board.html"} | {f"/{name}": name for name in MONITOR_PARTS + BOARD_PARTS}
OPEN_TO_VIEWERS = re.compile("|".join([*map(re.escape, FILES), "/state", "/events", r"/called/\d+/\d+\.jpg"]))
LIVE_PX = 640
NEED_A_REASON = {"correct": "a correction", "undo": "an undo"}


def _jpeg(picture: Picture | None) -> Response:
    return Response(status_code=204) if picture is None else Response(jpeg(picture), media_type="image/jpeg")


def build_app(station: Caller, token: str, closing: threading.Event, names: Collection[str] = ()) -> fastapi.FastAPI:
    app = fastapi.FastAPI(openapi_url=None)
    path, reader = station.journal.db.path, station.reader

    def is_operator(request: fastapi.Request) -> bool:
        return has_token(request, token)

    def files_of(look: int) -> list[Path]:
        with open_journal(path) as journal:
            if not (found := journal.looks.get(look)) or not found.pictures:
                raise RefusedError(f"look {look} has no pictures")
        return [picture_folder(path) / name for name in found.pictures]

    def is_open(request: fastapi.Request) -> bool:
        return request.method == "GET" and bool(OPEN_TO_VIEWERS.fullmatch(request.scope["path"]))

    guard(app, lambda request: is_open(request) or is_operator(request), names=names, names_option="--allow-host")

    @app.exception_handler(NumbraError)
    def refused(request: fastapi.Request, error: NumbraError) -> Response:
        return JSONResponse({"detail": str(error) if is_operator(request) else "the station has stopped"}, 409)

    add_files(app, "numbra.device.web", FILES)

    @app.get("/state")
    def state(request: fastapi.Request) -> dict[str, Any]:
        with open_journal(path) as journal:
            return (operator_state if is_operator(request) else viewer_state)(station, journal)

    @app.get("/looks/{look}/ball.jpg")
    def ball(look: Count) -> Response:
        return _jpeg(reader.trace_ball(*files_of(look)).merged)

    @app.get("/looks/{look}/stages.jpg")
    def stages(look: Count) -> Response:
        return _jpeg(explain_ball(reader.trace_ball(*files_of(look))))

    @app.get("/live.jpg")
    def live() -> Response:
        return _jpeg(None if (view := station.live_view) is None else shrink(view, LIVE_PX))

    @app.get("/called/{game}/{sequence}.jpg")
    def called(game: Count, sequence: Count) -> Response:
        with open_journal(path) as journal:
            looks = journal.looks.at(draw.stop) if (draw := journal.draw(game, sequence)) else []
        return _jpeg(portrait(picture_folder(path), looks))

    @app.get("/events")
    def events(request: fastapi.Request) -> Response:
        kinds = tuple(FIELDS) if is_operator(request) else PUBLIC
        stream = event_stream(path, request.headers.get("last-event-id"), kinds, closing.is_set)
        return StreamingResponse(stream, media_type="text/event-stream")

    @app.post("/request")
    def act(request: Request) -> dict[str, str]:
        if request.action in NEED_A_REASON and not (request.reason or "").strip():
            raise RefusedError(f"{NEED_A_REASON[request.action]} needs a reason")
        with open_journal(path) as journal:
            journal.requests.ask(request)
        return {"detail": "done"}

    return app


@contextmanager
def serve_monitor(station: Caller, host: str, port: int, names: Collection[str] = ()) -> Iterator[str]:
    """Serve the page from a thread, and yield its address. The token follows `#`, which browsers do not send.

    `names` are further host names by which browsers may ask for it.
    """
    token = load_token(station.journal.db.path)
    closing = threading.Event()
    with serving(build_app(station, token, closing, names), host, port, "the monitor") as address:
        try:
            yield f"{address}#{token}"
        finally:
            closing.set()
