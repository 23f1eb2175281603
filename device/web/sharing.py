"""Share the flashboard with the room's network. It has a server of its own, on which no operator's page exists."""

import ipaddress
import threading
from contextlib import ExitStack
from functools import cache
from urllib.parse import urlsplit

import fastapi
import ifaddr
import segno

from numbra.device.game.caller import Caller
from numbra.device.web.board import BOARD_FILES, add_board
from numbra.webserver import add_files, guard, serving


@cache
def _qr_code(url: str) -> str:
    return segno.make_qr(url).png_data_uri(scale=8)


class Sharing:
    def __init__(self, station: Caller, port: int) -> None:
        self._station, self._wanted_port = station, port
        self._stack, self._lock = ExitStack(), threading.Lock()
        self.port: int | None = None

    def open(self) -> None:
        with self._lock:
            if self.port:
                return
            app, closing = fastapi.FastAPI(openapi_url=None), threading.Event()
            guard(app, lambda _: True)
            add_board(app, self._station, closing)
            add_files(app, "numbra.device.web", {"/": BOARD_FILES["/board"]})
            address = self._stack.enter_context(serving(app, "0.0.0.0", self._wanted_port, "the shared flashboard"))
            self._stack.callback(closing.set)
            self.port = urlsplit(address).port

    def close(self) -> None:
        with self._lock:
            self._stack.close()
            self.port = None

    def addresses(self) -> list[dict[str, str]]:
        """Return the flashboard's address on each network of this computer, with a QR code."""
        found = []
        for adapter in ifaddr.get_adapters() if self.port else ():
            for ip in (ipaddress.ip_address(each.ip) for each in adapter.ips if isinstance(each.ip, str)):
                if not (ip.is_loopback or ip.is_link_local):
                    url = f"http://{ip}:{self.port}/"
                    found.append({"network": adapter.nice_name, "url": url, "code": _qr_code(url)})
        return found
