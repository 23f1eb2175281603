"""A rig in its own process, which outlives the station. They meet in a folder: a pty, and a socket for the rest."""

import base64
import json
import socket
import socketserver
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from numbra.datasets.fonts.catalogue import Fonts
from numbra.device.journal.lock import exclusive
from numbra.device.simulator.rig import PORT_NAME, Rig
from numbra.device.simulator.settings import RigSettings
from numbra.errors import StationError
from numbra.frontend.arrays import Picture

SOCKET_NAME = "rig.sock"
CALLS = (
    "grab",
    "read",
    "release",
    "balls_in_sight",
    "shown",
    "injected",
    "disk_fills",
    "power_cut",
    "dropped",
    "put_back",
)


def serve_rig(rig: Rig, folder: Path) -> None:
    """Answer calls until interrupted. A call is a method's name on a line, and its answer a line of JSON."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            with suppress(ConnectionError):  # the station was killed
                name = self.rfile.readline().decode("latin-1").strip()
                answer = getattr(rig, name)() if name in CALLS else None
                if isinstance(answer, np.ndarray):
                    answer = [answer.shape, base64.b64encode(answer.tobytes()).decode()]
                self.wfile.write(json.dumps(answer).encode() + b"\n")

    (folder / SOCKET_NAME).unlink(missing_ok=True)
    with socketserver.UnixStreamServer(str(folder / SOCKET_NAME), Handler) as server:
        try:
            server.serve_forever()
        finally:
            (folder / SOCKET_NAME).unlink(missing_ok=True)


def run_rig(folder: Path, settings: RigSettings, fonts: Fonts) -> None:
    """Run a rig in a folder until interrupted."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with exclusive(folder / "rig"), closing(Rig(folder, settings, fonts)) as rig:
        serve_rig(rig, folder)


class RemoteRig:
    """The methods of a `Rig` that runs elsewhere."""

    def __init__(self, folder: Path) -> None:
        self.port, self._folder = folder / PORT_NAME, folder
        self.injected()

    def _call(self, name: str) -> Any:
        """Each call has its own connection, so that one cut short by a signal cannot confuse the next."""
        try:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.settimeout(30)
                connection.connect(str(self._folder / SOCKET_NAME))
                connection.sendall(f"{name}\n".encode())
                with connection.makefile("rb") as answer:
                    return json.loads(answer.readline())
        except (OSError, ValueError) as error:
            raise StationError(f"no rig is running in {self._folder}; start `numbra station rig`") from error

    def grab(self) -> None:
        self._call("grab")

    def read(self) -> Picture:
        shape, pixels = self._call("read")
        return np.frombuffer(base64.b64decode(pixels), np.uint8).reshape(shape)

    def release(self) -> None:
        self._call("release")

    def balls_in_sight(self) -> list[int | None]:
        return list(self._call("balls_in_sight"))

    def dropped(self) -> list[int]:
        return list(self._call("dropped"))

    def put_back(self) -> None:
        self._call("put_back")

    def shown(self) -> list[int]:
        return list(self._call("shown"))

    def injected(self) -> dict[str, int]:
        return dict(self._call("injected"))

    def disk_fills(self) -> bool:
        return bool(self._call("disk_fills"))

    def power_cut(self) -> bool:
        return bool(self._call("power_cut"))
