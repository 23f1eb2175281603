"""The link to the hall's server: one message at a time, sent again until it is acknowledged."""

import math
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

import serial

from numbra.device.config import LinkSettings
from numbra.device.hardware.grbl import PORT_ERRORS
from numbra.device.journal.journal import Journal
from numbra.device.link.protocol import frame, join_fields, unframe
from numbra.errors import RefusedError, UsageError

PING = 0  # the number of a ping, and of its acknowledgement
SILENT_RESENDS = 3  # after this many with no sound line, the link counts as down
MAX_BUFFER = 4096
COMMANDS = ("START", "PAUSE", "RESUME", "END")


class Link:
    """Call `pump` often. `obey` carries out a command of the server's, or raises `RefusedError`."""

    def __init__(self, settings: LinkSettings, journal: Journal, obey: Callable[[str], None]) -> None:
        self._settings, self._journal, self._obey = settings, journal, obey
        try:
            self._port = serial.serial_for_url(
                settings.url, settings.baud, timeout=0, write_timeout=2, do_not_open=True
            )
        except (ValueError, *PORT_ERRORS) as error:
            raise UsageError(f"link.url: {error}") from error
        self._received, self._in_flight = b"", PING
        self._sent_at = self._heard_at = self._opened_at = -math.inf

    @property
    def is_up(self) -> bool:
        return monotonic() - self._heard_at < SILENT_RESENDS * self._settings.resend_s

    @property
    def is_clear(self) -> bool:
        """Whether the server is there and has everything, so that drawing may go on."""
        return self.is_up and self._journal.db.value("SELECT id FROM outbox LIMIT 1") is None

    def close(self) -> None:
        with suppress(*PORT_ERRORS):
            self._port.close()

    def pump(self) -> None:
        """Take in what has come, and send what is due. A broken port is only a link that is down."""
        try:
            if not self._port.is_open:
                if monotonic() - self._opened_at < self._settings.resend_s:
                    return
                self._opened_at = monotonic()
                self._port.open()
            *lines, rest = (self._received + self._port.read(MAX_BUFFER)).split(b"\n")
            self._received = rest[-MAX_BUFFER:]
            for message in filter(None, map(unframe, lines)):
                self._receive(*message)
            self._send_due()
        except PORT_ERRORS:
            self._heard_at = -math.inf
            self.close()

    def send_once(self, *fields: object) -> None:
        """Send a message that the journal could not take. Like a ping, it has no number of its own."""
        with suppress(*PORT_ERRORS):
            self._port.write(frame(PING, join_fields(*fields)))

    def _send_due(self) -> None:
        waiting = self._journal.db.run("SELECT id, message FROM outbox ORDER BY id LIMIT 1")
        number, message = waiting[0] if waiting else (PING, "PING")
        if number not in (PING, self._in_flight) or monotonic() - self._sent_at >= self._settings.resend_s:
            self._in_flight, self._sent_at = number, monotonic()
            self._port.write(frame(number, message))

    def _receive(self, number: int, fields: list[str]) -> None:
        if fields == ["ACK"]:
            self._heard_at = monotonic()
            if number == self._in_flight != PING:
                self._journal.db.run("DELETE FROM outbox WHERE id = ?", number)
        elif len(fields) == 1 and fields[0] in COMMANDS:
            self._port.write(frame(number, self._answer(f"{number},{fields[0]}", fields[0])))

    def _answer(self, identity: str, command: str) -> str:
        """Obey a command once, however often it comes, even across a restart."""
        db = self._journal.db
        with db.transaction():
            if db.value("SELECT last_command FROM station") == identity:
                return str(db.value("SELECT last_answer FROM station"))
            try:
                self._obey(command.lower())
                answer = "OK"
            except RefusedError as error:
                answer = join_fields("NO", error)
            db.run("UPDATE station SET last_command = ?, last_answer = ?", identity, answer)
        return answer
