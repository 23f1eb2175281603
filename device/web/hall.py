"""What `numbra hall` adds to the monitor: the camera's set-up, sharing, cards and reports. All need the token."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import fastapi
from fastapi.responses import HTMLResponse, Response

from numbra.addresses import public_name
from numbra.device.config import CameraSettings
from numbra.device.game.caller import Caller
from numbra.device.hall.cards import deal_cards
from numbra.device.hall.folder import HallFolder
from numbra.device.hardware.ball_trial import Trial, try_ball
from numbra.device.hardware.chosen_camera import ChosenCamera
from numbra.device.journal.journal import open_journal
from numbra.device.models.kept import for_numbers
from numbra.device.web.board import jpeg_response
from numbra.device.web.report import render_report
from numbra.device.web.sharing import Sharing
from numbra.errors import RefusedError, UsageError
from numbra.frontend.image import shrink
from numbra.frontend.video import NO_STREAM, Region
from numbra.settings import Settings, checked_settings

PREVIEW_PX = 960


class Change(Settings):
    """Only what is given changes. `device` is a webcam's number or a stream's address."""

    device: int | str = 0
    region: Region | None = None
    mirror: bool = False
    setting_up: bool = False
    shared: bool = False


class HallPage:
    """`cameras` returns the name of each webcam, by its number."""

    def __init__(
        self,
        station: Caller,
        camera: ChosenCamera,
        folder: HallFolder,
        sharing: Sharing,
        cameras: Callable[[], dict[int, str]],
    ) -> None:
        self._camera, self._folder, self._sharing, self._cameras = camera, folder, sharing, cameras
        self._station, self._tonight = station, station.journal.db.path
        self._changing = threading.Lock()

    def add_routes(self, app: fastapi.FastAPI) -> None:
        app.post("/hall")(self._change)
        app.get("/hall/cameras")(self._list_cameras)
        app.get("/hall/camera.jpg")(self._preview)
        app.get("/hall/trial")(self._trial)
        app.get("/hall/cards.pdf")(self._cards)
        app.get("/hall/nights")(self._list_nights)
        app.get("/hall/report.html")(self._report)

    def choose_camera(self, device: int | str) -> None:
        """Another camera starts with its whole picture, unmirrored."""
        device = int(device) if str(device).isdecimal() else str(device).strip()
        self._camera.open_device(device)  # refuses what can be no camera
        if not self._camera.settings or self._camera.settings.device != device:
            self._keep({"device": device})

    def share_as_before(self) -> None:
        """After a restart in the same night, the phones in the room find the flashboard again."""
        if self._folder.choices.shared_night != self._tonight.name:
            return
        try:
            self._sharing.open()
        except UsageError as error:
            self._station.journal.notify(f"The flashboard is no longer shared: {error}.")

    def earlier_nights(self) -> list[Path]:
        return self._folder.nights_besides(self._tonight)

    def _keep(self, values: dict[str, object]) -> None:
        settings = checked_settings(values, CameraSettings, "the camera")
        self._folder.remember(camera=settings)
        self._camera.settings = settings

    def describe(self) -> dict[str, Any]:
        settings, whole = self._camera.settings, self._camera.whole
        device = settings.device if settings else None
        return {
            "setting_up": self._camera.is_setting_up,
            "device": public_name(device) if isinstance(device, str) else device,
            "region": settings.region if settings else None,
            "mirror": bool(settings and settings.mirror),
            "size": None if whole is None else whole.shape[1::-1],
            "shared": bool(self._sharing.port),
            "addresses": self._sharing.addresses(),
            "journal": str(self._tonight),
        }

    def _change(self, change: Change) -> dict[str, str]:
        given = change.model_fields_set
        with self._changing:
            if "device" in given:
                if isinstance(change.device, str) and "://" not in change.device:
                    raise RefusedError(NO_STREAM)
                self.choose_camera(change.device)
            if framing := change.model_dump(include=given & {"region", "mirror"}):
                if not self._camera.settings:
                    raise RefusedError("choose a camera first")
                self._keep(self._camera.settings.model_dump(exclude_unset=True) | framing)
            if "setting_up" in given:
                self._camera.is_setting_up = change.setting_up
            if "shared" in given:
                self._share(change.shared)
        return {"detail": "done"}

    def _share(self, shared: bool) -> None:
        if shared:
            self._sharing.open()
        else:
            self._sharing.close()
        self._folder.remember(shared_night=self._tonight.name if shared else None)

    def _list_cameras(self) -> list[tuple[int, str]]:
        return sorted(self._cameras().items())

    def _preview(self) -> Response:
        whole = self._camera.whole
        return jpeg_response(None if whole is None else shrink(whole, PREVIEW_PX))

    def _trial(self) -> dict[str, Any]:
        view, fault = self._camera.view, self._camera.fault
        if fault or view is None:
            return asdict(Trial(f"There is nothing to try: {fault or 'the camera is starting'}."))
        return asdict(try_ball(view, for_numbers(self._station.reader, self._station.usual_numbers)))

    def _cards(self, balls: int, count: int, series: int) -> Response:
        from numbra.device.hall.printing import cards_as_pdf  # no other page needs ReportLab, which is slow to import

        return Response(cards_as_pdf(deal_cards(balls, count, series)), media_type="application/pdf")

    def _list_nights(self) -> list[dict[str, object]]:
        nights: list[dict[str, object]] = []
        for path in self._folder.nights():
            with open_journal(path) as journal:
                if games := journal.games():
                    nights.append({"name": path.stem, "games": len(games)})
        return nights

    def _report(self, night: str) -> Response:
        path = next((path for path in self._folder.nights() if path.stem == night), None)
        if not path:
            raise RefusedError("there is no such night")
        return HTMLResponse(render_report(path, "all").page)
