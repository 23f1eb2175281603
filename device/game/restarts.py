"""Start a station again after a safe stop, as systemd does."""

from collections.abc import Callable

from numbra.errors import StationError

MAX_FRUITLESS_STOPS = 3


def run_with_restarts(
    run: Callable[[], None], progress: Callable[[], int], before_restart: Callable[[StationError], None]
) -> None:
    """Call `run` until it returns. Give up once it has stopped three times in a row with `progress` unchanged."""
    stops: list[int] = []
    while True:
        try:
            return run()
        except StationError as error:
            stops = [*stops[1 - MAX_FRUITLESS_STOPS :], progress()]
            if stops.count(stops[-1]) == MAX_FRUITLESS_STOPS:
                raise
            before_restart(error)
