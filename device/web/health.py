"""`/health` and `/metrics`. They need no token, so they give fixed words and counts, and never a state or a reason."""

import shutil
from collections.abc import Iterator

import fastapi
from fastapi.responses import JSONResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, InfoMetricFamily, Metric

from numbra.device.game.caller import Caller
from numbra.device.journal.journal import open_journal

STALLED_S = 30  # a move, a look or a camera's time-out takes a fraction of this
LOW_DISK_BYTES = 100e6


def _free_bytes(station: Caller) -> int:
    return shutil.disk_usage(station.journal.db.path.parent).free


def _checks(station: Caller) -> dict[str, bool]:
    """Return whether each problem is present. The journal is not asked, as a stalled loop may have it locked."""
    return {
        "stalled": station.vitals.silent_s > STALLED_S,
        "fault": station.state.startswith(("fault:", "stopped:")) and not station.camera_trouble,
        "camera": bool(station.camera_trouble),
        "link": bool(station.link_trouble),
        "disk": _free_bytes(station) < LOW_DISK_BYTES,
    }


class StationCollector:
    def __init__(self, station: Caller) -> None:
        self._station = station

    def collect(self) -> Iterator[Metric]:
        station, reader = self._station, self._station.reader
        with open_journal(station.journal.db.path) as journal:
            calls, holds = journal.count_calls(), journal.holds.count()
            rereads = journal.looks.count_reread_calls(station.usual_looks)
            is_held, outbox = bool(journal.holds.current()), journal.outbox.count()
        yield CounterMetricFamily("numbra_calls", "The balls that were called.", calls)
        yield CounterMetricFamily("numbra_holds", "The times that the station waited for the operator.", holds)
        yield CounterMetricFamily("numbra_rereads", "The calls that needed more looks than usual.", rereads)
        yield GaugeMetricFamily("numbra_held", "1 while a hold waits for the operator.", is_held)
        yield from station.vitals.looks.collect()
        yield GaugeMetricFamily("numbra_frames_per_second", "The frames taken lately.", station.vitals.frame_rate)
        yield GaugeMetricFamily("numbra_outbox_messages", "The messages that wait for the hall's server.", outbox)
        yield GaugeMetricFamily("numbra_disk_free_bytes", "The room on the journal's disk.", _free_bytes(station))
        problems = GaugeMetricFamily("numbra_problem", "1 for each problem that /health names.", labels=["problem"])
        for name, is_present in _checks(station).items():
            problems.add_metric([name], is_present)
        yield problems
        model = {"sha256": reader.recognizer.sha256, "threshold": f"{reader.threshold:.6g}"}
        yield InfoMetricFamily("numbra_model", "The model in use.", model)


def add_health(app: fastapi.FastAPI, station: Caller) -> None:
    @app.get("/health")
    def health() -> Response:
        problems = [name for name, is_present in _checks(station).items() if is_present]
        return JSONResponse({"healthy": not problems, "problems": problems}, 503 if problems else 200)

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(StationCollector(station)), media_type=CONTENT_TYPE_LATEST)
