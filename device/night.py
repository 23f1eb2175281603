"""Put a whole bingo night together: a station with a camera alone, which is set up and played from its page."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from numbra.datasets.fonts.catalogue import find_fonts
from numbra.device.config import CameraSettings, Config, GameSettings
from numbra.device.game.camera_station import Camera, CameraStation
from numbra.device.hall.folder import HallFolder
from numbra.device.hardware.chosen_camera import ChosenCamera, open_live
from numbra.device.journal.journal import Journal, open_journal, own_journal
from numbra.device.simulator.evening import SimulatedCaller
from numbra.device.web.hall import HallPage
from numbra.device.web.monitor import serve_monitor
from numbra.device.web.sharing import Sharing
from numbra.errors import StationError
from numbra.frontend.video import webcams


def run_hall(
    on_ready: Callable[[str, Path], None],
    folder: Path | None = None,
    camera: str | None = None,
    simulate: bool = False,
    port: int = 0,
) -> None:
    """Run a hall until `KeyboardInterrupt`. `on_ready` gets the address of the operator's page, and the journal.

    Example:
        >>> run_hall(print, simulate=True)
    """
    files = HallFolder(folder, simulate)
    config = Config(journal=files.tonight(), camera=CameraSettings(), game=GameSettings(start="never"))

    def open_simulated(_device: int | str) -> Camera:
        return SimulatedCaller(config.journal, find_fonts().split()[1])

    if simulate:
        chosen = ChosenCamera(files.choices.camera or CameraSettings(), open_simulated)
    else:
        chosen = ChosenCamera(files.choices.camera, open_live)
    remembered = chosen.settings
    with own_journal(config.journal, simulate, linked=False) as journal:
        carry_model_over(files, journal)
        station = CameraStation(config, chosen, journal)
        with closing(Sharing(station, port and port + 1)) as sharing:
            page = HallPage(station, chosen, files, sharing, (lambda: {0: "Simulated camera"}) if simulate else webcams)
            if camera is not None:
                page.choose_camera(camera)
                chosen.is_setting_up = False
            with serve_monitor(station, "127.0.0.1", port, hall=page) as address:
                page.share_as_before()
                on_ready(address, config.journal)
                _run(station, chosen, remembered)


def carry_model_over(files: HallFolder, tonight: Journal) -> None:
    """A new night reads with the model that the last one had."""
    earlier = files.nights_besides(tonight.db.path)
    if not earlier or tonight.models.choice():
        return
    try:
        with open_journal(earlier[0]) as last:
            choice = last.models.choice()
    except StationError as error:
        tonight.notify(f"Tonight starts with the usual model, as the last night's cannot be found out. {error}.")
        return
    if choice:
        tonight.models.record(choice)


def _run(station: CameraStation, camera: ChosenCamera, watched: CameraSettings | None) -> None:
    """The places in the journal are in the view that was `watched` so far."""

    def go_on() -> bool:
        nonlocal watched
        if camera.settings != watched:
            watched = camera.settings
            station.forget_places()
        return True

    with suppress(KeyboardInterrupt):
        station.run(go_on)
