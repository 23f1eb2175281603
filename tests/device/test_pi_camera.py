"""H.264 over TCP and UDP, as a Raspberry Pi's `rpicam-vid` sends it. Here ffmpeg sends it, on loopback."""

import shutil
import socket
import subprocess
import threading
import time

import pytest

from numbra.device.config import CameraSettings, Config
from numbra.device.game.camera_station import CameraStation
from numbra.device.hardware.camera import hall_camera
from numbra.device.journal.journal import own_journal

FPS = 30


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
@pytest.mark.parametrize(
    ("scheme", "query", "container"), [("udp", "", "mpegts"), ("tcp", "?listen=1", "h264")], ids=["udp", "tcp"]
)
def test_a_camera_station_calls_a_ball_from_a_bare_stream(film, tmp_path, scheme, query, container):
    with socket.socket(type=socket.SOCK_DGRAM if scheme == "udp" else socket.SOCK_STREAM) as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{probe.getsockname()[1]}"
    frames = [frame for _, frame in film(0.5, 47, 0.1)]
    height, width = frames[0].shape[:2]
    command = f"ffmpeg -v quiet -f rawvideo -pix_fmt bgr24 -s {width}x{height} -r {FPS} -i - -pix_fmt yuv420p"
    command += f" -c:v libx264 -preset ultrafast -tune zerolatency -g 15 -f {container} {address}{query}"
    config = Config(journal=tmp_path / "station.db", camera=CameraSettings(device=address))
    is_over = threading.Event()

    def send():
        """The holder is empty until the station has a picture."""
        shown = 0
        while not is_over.wait(1 / FPS):
            sender.stdin.write(frames[min(shown // 3, len(frames) - 1)].tobytes())
            shown += station.live_view is not None

    with (
        own_journal(config.journal, simulated=False, linked=False) as journal,
        subprocess.Popen(command.split(), stdin=subprocess.PIPE, bufsize=0) as sender,
    ):
        station = CameraStation(config, hall_camera(config.camera, patient=True), journal)
        thread, deadline = threading.Thread(target=send, daemon=True), time.monotonic() + 60

        def go_on():
            if not journal.draws() and time.monotonic() < deadline:
                return True
            is_over.set()
            thread.join(5)
            sender.kill()
            return False

        thread.start()
        station.run(go_on)
        assert [draw.number for draw in journal.draws()] == [47]
