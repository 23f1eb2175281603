"""Stop a command that runs until it is told to."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

if sys.platform == "win32":
    HANG_UP = signal.SIGBREAK  # Ctrl-Break
else:
    HANG_UP = signal.SIGHUP
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, HANG_UP)


@contextmanager
def stoppable() -> Iterator[None]:
    """End the block on the first signal to stop, and let no second one cut the cleaning up short."""

    def stop(*_: object) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in STOP_SIGNALS:
        if number != HANG_UP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    with suppress(KeyboardInterrupt):
        yield
