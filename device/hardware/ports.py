"""Serial ports, by name or by pyserial URL."""

import sys

import serial

# pyserial's own error is an OSError, but its URL handlers let the others through on a mistyped address.
PORT_ERRORS: tuple[type[Exception], ...] = (OSError, ValueError, TypeError, KeyError)
if sys.platform != "win32":
    import termios

    PORT_ERRORS += (termios.error,)


def make_port(url: str, baud: int, read_s: float, write_s: float, exclusive: bool = False) -> serial.Serial:
    """Return a port that is not yet open."""
    networked = url.lower().startswith("rfc2217://")  # it has no write time-out but that of its socket
    return serial.serial_for_url(
        url,
        baud,
        timeout=read_s,
        write_timeout=None if networked else write_s,
        exclusive=exclusive or None,  # a COM port is never shared, and pyserial refuses False for one
        do_not_open=True,
    )
