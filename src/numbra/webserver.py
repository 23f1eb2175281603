"""What all of numbra's pages share: a guard against other sites, their files, and a server on a thread."""

import ipaddress
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import fastapi
import uvicorn
from fastapi.responses import JSONResponse, Response

from numbra.errors import UsageError

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
OTHER_SITES = "requests from other sites are refused"


def _plain_name(host: str) -> str:
    """Return a host's name without its port, its capitals or a final dot."""
    return host.partition(":")[0].lower().removesuffix(".")


def _is_own_name(host: str, names: Collection[str]) -> bool:
    """Another site can point its own name at this address, but not one of these names."""
    computer = socket.gethostname()
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return _plain_name(host) in map(_plain_name, ("localhost", computer, f"{computer}.local", *names))
    return True


def has_token(request: fastapi.Request, token: str) -> bool:
    return secrets.compare_digest(request.headers.get("x-token", "").encode(), token.encode())


def guard(
    app: fastapi.FastAPI,
    allowed: Callable[[fastapi.Request], bool],
    any_name: bool = False,
    names: Collection[str] = (),
    names_option: str | None = None,
) -> None:
    """Refuse requests from other sites, and those that are not `allowed` without a token.

    `names` are further host names of this computer, and `names_option` is the command's option that adds one.
    """

    @app.middleware("http")
    async def check(request: fastapi.Request, onward: Callable[[fastapi.Request], Awaitable[Response]]) -> Response:
        own_origin = f"http://{request.headers.get('host')}"
        host = request.url.hostname or ""
        if not (any_name or _is_own_name(host, names)):
            advice = f"if {host} is this computer, use its IP address"
            if names_option:
                advice += f", or start numbra with {names_option} {host}"
            return JSONResponse({"detail": f"{OTHER_SITES}; {advice}"}, 403)
        if request.headers.get("origin", own_origin) != own_origin:
            return JSONResponse({"detail": OTHER_SITES}, 403)
        if not allowed(request):
            return JSONResponse({"detail": "open the address that numbra printed, with its token"}, 403)
        response = await onward(request)
        response.headers.update(HEADERS)
        return response


def add_files(app: fastapi.FastAPI, package: str, routes: dict[str, str]) -> None:
    def send(request: fastapi.Request) -> Response:
        name = routes[request.scope["path"]]
        return Response((files(package) / name).read_bytes(), media_type=MEDIA_TYPES[Path(name).suffix])

    for route in routes:
        app.get(route, include_in_schema=False)(send)


@contextmanager
def serving(app: fastapi.FastAPI, host: str, port: int, name: str) -> Iterator[str]:
    """Serve from a thread, and yield the address."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"{name} cannot listen on {host} port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small answer waits 40 ms
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    finally:
        server.should_exit = True
        thread.join(3)
        listener.close()
