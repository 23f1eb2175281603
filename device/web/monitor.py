"""The monitor page. Anyone who can reach it may watch; actions need the token."""

import ipaddress
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import cv2
import fastapi
import uvicorn
from fastapi.responses import JSONResponse, Response

from numbra.device.game.station import Station
from numbra.device.journal.database import Database
from numbra.device.journal.journal import Journal
from numbra.device.journal.requests import Request, ask
from numbra.drawing.ball import explain_ball
from numbra.errors import StationError, UsageError

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _is_own_name(host: str | None) -> bool:
    """Another site can point its own name at this address, but not one of these names."""
    name = socket.gethostname().lower()
    try:
        ipaddress.ip_address(host or "")
    except ValueError:
        return host in ("localhost", name, f"{name}.local")
    return True


def build_app(station: Station, token: str) -> fastapi.FastAPI:
    app = fastapi.FastAPI(openapi_url=None)
    path, reader = station.journal.db.path, station.inspector.reader

    @app.middleware("http")
    async def guard(request: fastapi.Request, onward: Callable[[fastapi.Request], Awaitable[Response]]) -> Response:
        own_origin = f"http://{request.headers.get('host')}"
        if not _is_own_name(request.url.hostname) or request.headers.get("origin", own_origin) != own_origin:
            return JSONResponse({"detail": "requests from other sites are refused"}, 403)
        if request.method != "GET" and not secrets.compare_digest(
            request.headers.get("x-token", "").encode(), token.encode()
        ):
            return JSONResponse({"detail": "open the address that the station printed, with its token"}, 403)
        response = await onward(request)
        response.headers.update(HEADERS)
        return response

    @app.exception_handler(StationError)
    def refused(_: fastapi.Request, error: StationError) -> Response:
        return JSONResponse({"detail": str(error)}, 409)

    @app.get("/")
    def page() -> Response:
        return Response((files("numbra.device.web") / "monitor.html").read_bytes(), media_type="text/html")

    @app.get("/monitor.js")
    def script() -> Response:
        return Response((files("numbra.device.web") / "monitor.js").read_bytes(), media_type="text/javascript")

    @app.get("/state")
    def state() -> dict[str, Any]:
        with closing(Database(path)) as db:
            journal = Journal(db)
            game, hold, draws = journal.game(), journal.hold(), journal.draws(journal.last_game())
            return {
                "state": station.state,
                "simulated": bool(db.value("SELECT simulated FROM station")),
                "game": journal.last_game(),
                "playing": bool(game),
                "paused": bool(game and game.paused),
                "numbers": sorted(reader.numbers),
                "draws": [draw.number for draw in draws],
                "rereads": sum(draw.looks > station.inspector.agreeing for draw in draws),
                "hold": asdict(hold) if hold else None,
                "look": db.value("SELECT max(id) FROM looks"),
            }

    @app.get("/ball.jpg")
    def ball() -> Response:
        if not (trace := station.inspector.last_ball):
            return Response(status_code=404)
        return Response(
            cv2.imencode(".jpg", explain_ball(trace, reader.recognizer))[1].tobytes(), media_type="image/jpeg"
        )

    @app.post("/request")
    def act(request: Request) -> dict[str, str]:
        with closing(Database(path)) as db:
            ask(db, request)
        return {"detail": "done"}

    return app


@contextmanager
def serve_monitor(station: Station, host: str, port: int) -> Iterator[str]:
    """Serve the page from a thread, and yield its address. The token follows `#`, which browsers do not send."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"the monitor cannot listen on {host} port {port}: {error.strerror}") from error
    token = secrets.token_urlsafe(18)
    server = uvicorn.Server(uvicorn.Config(build_app(station, token), log_level="error", timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/#{token}"
    finally:
        server.should_exit = True
        thread.join(3)
        listener.close()
