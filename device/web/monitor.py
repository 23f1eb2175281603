"""The monitor's server. Anyone who can reach it may see the called numbers and its health; all else needs the token."""

import re
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import fastapi
from fastapi.responses import Response

from numbra.device.game.caller import Caller
from numbra.device.journal.journal import open_journal
from numbra.device.journal.pictures import picture_folder
from numbra.device.journal.requests import Count, Request
from numbra.device.web.board import BOARD_FILES, add_board, jpeg_response
from numbra.device.web.hall import HallPage
from numbra.device.web.health import add_health
from numbra.device.web.models import add_models
from numbra.device.web.token import load_token
from numbra.drawing.ball import explain_ball
from numbra.errors import RefusedError
from numbra.frontend.image import shrink
from numbra.webserver import add_files, guard, has_token, serving

MONITOR_PARTS = (
    *("monitor.css", "monitor.js", "client.js", "messages.js", "page.js", "taps.js", "view.js"),
    *("claim.js", "planner.js", "hall.js", "setup.js", "model.js"),
)
FILES = {"/": "monitor.html"} | {f"/{name}": name for name in MONITOR_PARTS}
OPEN_TO_VIEWERS = re.compile(
    "|".join(
        [*map(re.escape, FILES | BOARD_FILES), "/state", "/events", "/health", "/metrics", r"/called/\d+/\d+\.jpg"]
    )
)
LIVE_PX = 640
NEED_A_REASON = {"correct": "a correction", "undo": "an undo"}


def build_app(
    station: Caller, token: str, closing: threading.Event, names: Collection[str], hall: HallPage | None
) -> fastapi.FastAPI:
    app = fastapi.FastAPI(openapi_url=None)
    path = station.journal.db.path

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
    add_files(app, "numbra.device.web", FILES)
    add_board(app, station, closing, is_operator, hall.describe if hall else lambda: None)
    add_health(app, station)
    add_models(app, station, hall.earlier_nights if hall else list)
    if hall:
        hall.add_routes(app)

    @app.get("/looks/{look}/ball.jpg")
    def ball(look: Count) -> Response:
        return jpeg_response(station.reader.trace_ball(*files_of(look)).merged)

    @app.get("/looks/{look}/stages.jpg")
    def stages(look: Count) -> Response:
        return jpeg_response(explain_ball(station.reader.trace_ball(*files_of(look))))

    @app.get("/live.jpg")
    def live() -> Response:
        return jpeg_response(None if (view := station.live_view) is None else shrink(view, LIVE_PX))

    @app.post("/request")
    def act(request: Request) -> dict[str, str]:
        if request.action == "model":
            raise RefusedError("a model must be checked first, so send it to /model")
        if request.action in NEED_A_REASON and not (request.reason or "").strip():
            raise RefusedError(f"{NEED_A_REASON[request.action]} needs a reason")
        with open_journal(path) as journal:
            journal.requests.ask(request)
        return {"detail": "done"}

    return app


@contextmanager
def serve_monitor(
    station: Caller, host: str, port: int, names: Collection[str] = (), hall: HallPage | None = None
) -> Iterator[str]:
    """Serve the page from a thread, and yield its address. The token follows `#`, which browsers do not send.

    `names` are further host names by which browsers may ask for it.
    """
    token = load_token(station.journal.db.path)
    closing = threading.Event()
    with serving(build_app(station, token, closing, names, hall), host, port, "the monitor") as address:
        try:
            yield f"{address}#{token}"
        finally:
            closing.set()
