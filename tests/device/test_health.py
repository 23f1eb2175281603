"""A program watches a running station: `/health`, `/metrics`, and systemd's watchdog."""

import socket
import threading
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from numbra.device.config import CameraSettings, Config
from numbra.device.game.camera_station import CameraStation
from numbra.device.journal.journal import own_journal
from numbra.device.web.monitor import serve_monitor
from numbra.frontend.video import Video


def metrics_at(address):
    text = httpx.get(address.partition("#")[0] + "metrics", trust_env=False).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}


def health_at(address):
    reply = httpx.get(address.partition("#")[0] + "health", trust_env=False)
    return reply.status_code, reply.json()


def test_a_carousels_metrics_count_its_work_and_do_not_tell_which_ball_is_held(hall):
    hall = hall([12, -35, 47, 47])
    hall.run_to_draw(2)
    hall.ask("number", number=35)
    hall.run_to_draw(4)
    hall.journal.outbox.add("DRAW,1,3,47")
    assert "47" in hall.hold.reason
    hall.station.state = f"fault: {hall.hold.reason}"
    with serve_monitor(hall.station, "127.0.0.1", 0) as address:
        metrics, health = metrics_at(address), health_at(address)
    counts = ("calls_total", "holds_total", "rereads_total", "held", "outbox_messages")
    assert [metrics[f"numbra_{name}",] for name in counts] == [3, 2, 1, 1, 1]
    assert metrics["numbra_look_seconds_count",] >= 2
    assert metrics["numbra_disk_free_bytes",] > 1e6
    assert health == (503, {"healthy": False, "problems": ["fault"]})
    labelled = {name for name, *labels in metrics if labels}
    assert labelled == {"numbra_look_seconds_bucket", "numbra_problem", "numbra_model_info"}


def test_a_cameras_frame_rate_and_looks_are_measured(film, tmp_path, monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr("numbra.device.game.vitals.monotonic", lambda: clock.now)

    def eight_a_second():
        for tick in range(64):
            clock.now = tick / 8
            yield clock.now, empty

    empty = film(0.1)[0][1]
    with own_journal(tmp_path / "station.db", simulated=False, linked=False) as journal:
        station = CameraStation(
            Config(journal=journal.db.path, camera=CameraSettings()), Video(eight_a_second()), journal
        )
        station.run(lambda: True)
        with serve_monitor(station, "127.0.0.1", 0) as address:
            metrics = metrics_at(address)
    assert (metrics["numbra_frames_per_second",], metrics["numbra_look_seconds_count",]) == (8, 64)


class Hanging:
    """A camera whose driver hangs while it is not `moving`."""

    trouble = None

    def __init__(self):
        self.moving, self.hung = threading.Event(), threading.Event()
        self.moving.set()

    def __iter__(self):
        while not threading.Event().wait(0.005):
            if not self.moving.is_set():
                self.hung.set()
                self.moving.wait()
            yield None


def test_a_stalled_loop_stops_feeding_the_watchdog_and_is_unhealthy(tmp_path, monkeypatch, until):
    camera, is_over, stations = Hanging(), threading.Event(), []

    def work():
        with own_journal(tmp_path / "station.db", simulated=False, linked=False) as journal:
            stations.append(CameraStation(Config(journal=journal.db.path, camera=CameraSettings()), camera, journal))
            stations[0].run(lambda: not is_over.is_set())

    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    monkeypatch.setenv("NOTIFY_SOCKET", "systemd")
    monkeypatch.setattr("numbra.device.game.vitals.TELL_SYSTEMD_S", 0.01)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, ExitStack() as stack:
        systemd.bind("systemd")
        systemd.settimeout(30)
        thread = threading.Thread(target=work)
        thread.start()
        for callback in (thread.join, camera.moving.set, is_over.set):
            stack.callback(callback)
        assert systemd.recv(99).split() == [b"READY=1", b"WATCHDOG=1"]
        address = stack.enter_context(serve_monitor(stations[0], "127.0.0.1", 0))
        assert health_at(address) == (200, {"healthy": True, "problems": []})

        camera.moving.clear()
        camera.hung.wait(30)
        systemd.setblocking(False)
        with suppress(BlockingIOError):
            while systemd.recv(99):
                pass
        monkeypatch.setattr("numbra.device.web.health.STALLED_S", 0.3)
        until(lambda: health_at(address) == (503, {"healthy": False, "problems": ["stalled"]}))
        with pytest.raises(BlockingIOError):
            systemd.recv(99)

        camera.moving.set()
        systemd.settimeout(30)
        assert b"WATCHDOG=1" in systemd.recv(99)
