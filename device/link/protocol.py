"""Lines on the link to the hall's server: `$ID,KIND,FIELD,...*CRC` and CRLF."""

import binascii
import re

from numbra.device.journal.outbox import Message

MAX_FIELD = 160
LINE = re.compile(rb"\$([0-9]{1,12}),([ -#%-)+-~]+)\*([0-9A-Fa-f]{4})\s*$")


def join_fields(*fields: object) -> str:
    """Return a message. Commas in text become semicolons, and whatever else could break a line becomes `?`."""
    return ",".join(re.sub(r"[^ -#%-)+-~]", "?", str(field).replace(",", ";"))[:MAX_FIELD] for field in fields)


def untold_undo(undo: Message) -> str:
    """Return what the operator must know if the server has not taken a draw back."""
    _, game, sequence, number = undo.text.split(",")
    draw = f"{number}, draw {sequence} of its game {game}"
    return f"The server has not confirmed the undo of {draw}. Take it back there too."


def _checksum(body: bytes) -> int:
    return binascii.crc_hqx(body, 0xFFFF)  # CRC-16/CCITT-FALSE


def frame(number: int, message: str) -> bytes:
    body = f"{number},{message}".encode("ascii")
    return b"$%s*%04X\r\n" % (body, _checksum(body))


def unframe(line: bytes) -> tuple[int, list[str]] | None:
    """Return a line's number and fields, or None if it is damaged. Noise before the `$` does no harm."""
    match = LINE.search(line)
    if not match or _checksum(match[1] + b"," + match[2]) != int(match[3], 16):
        return None
    return int(match[1]), match[2].decode("ascii").split(",")
