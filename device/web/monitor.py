"""The monitor's server. Anyone who can reach it may see the called numbers; all else needs the token."""

import ipaddress
import re
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import fastapi
import uvicorn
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
from numbra.errors import NumbraError, RefusedError, UsageError
from numbra.frontend.arrays import Picture
from numbra.frontend.image import shrink

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
FILES = {"/": "monitor.html", "/board": "board.html"} | {
    f"/{name}": name for name in ("monitor.css", "monitor.js", "board.css", "board.js")
}
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
OPEN_TO_VIEWERS = re.compile("|".join([*map(re.escape, FILES), "/state", "/events", r"/called/\d+/\d+\.jpg"]))
LIVE_PX = 640


def _is_own_name(host: str | None) -> bool:
    """Another site can point its own name at this address, but not one of these names."""
    name = socket.gethostname().lower()
    try:
        ipaddress.ip_address(host or "")
    except ValueError:
        return host in ("localhost", name, f"{name}.local")
    return True


def _jpeg(picture: Picture | None) -> Response:
    return Response(status_code=204) if picture is None else Response(jpeg(picture), media_type="image/jpeg")


def build_app(station: Caller, token: str, closing: threading.Event) -> fastapi.FastAPI:
    app = fastapi.FastAPI(openapi_url=None)
    path, reader = station.journal.db.path, station.reader

    def is_operator(request: fastapi.Request) -> bool:
        return secrets.compare_digest(request.headers.get("x-token", "").encode(), token.encode())

    def files_of(look: int) -> list[Path]:
        with open_journal(path) as journal:
            if not (found := journal.looks.get(look)) or not found.pictures:
                raise RefusedError(f"look {look} has no pictures")
        return [picture_folder(path) / name for name in found.pictures]

    @app.middleware("http")
    async def guard(request: fastapi.Request, onward: Callable[[fastapi.Request], Awaitable[Response]]) -> Response:
        own_origin = f"http://{request.headers.get('host')}"
        if not _is_own_name(request.url.hostname) or request.headers.get("origin", own_origin) != own_origin:
            return JSONResponse({"detail": "requests from other sites are refused"}, 403)
        if not is_operator(request) and (
            request.method != "GET" or not OPEN_TO_VIEWERS.fullmatch(request.scope["path"])
        ):
            return JSONResponse({"detail": "open the address that the station printed, with its token"}, 403)
        response = await onward(request)
        response.headers.update(HEADERS)
        return response

    @app.exception_handler(NumbraError)
    def refused(request: fastapi.Request, error: NumbraError) -> Response:
        return JSONResponse({"detail": str(error) if is_operator(request) else "the station has stopped"}, 409)

    def page(request: fastapi.Request) -> Response:
        name = FILES[request.scope["path"]]
        return Response((files("numbra.device.web") / name).read_bytes(), media_type=MEDIA_TYPES[Path(name).suffix])

    for route in FILES:
        app.get(route)(page)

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

    @app.get("/ball.jpg")
    def last_stages() -> Response:
        return _jpeg(explain_ball(trace) if (trace := station.last_ball) else None)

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
        if request.action == "correct" and not (request.reason or "").strip():
            raise RefusedError("a correction needs a reason")
        with open_journal(path) as journal:
            journal.requests.ask(request)
        return {"detail": "done"}

    return app


@contextmanager
def serve_monitor(station: Caller, host: str, port: int) -> Iterator[str]:
    """Serve the page from a thread, and yield its address. The token follows `#`, which browsers do not send."""
    token = load_token(station.journal.db.path)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"the monitor cannot listen on {host} port {port}: {error.strerror}") from error
    app = build_app(station, token, closing := threading.Event())
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/#{token}"
    finally:
        closing.set()
        server.should_exit = True
        thread.join(3)
        listener.close()
