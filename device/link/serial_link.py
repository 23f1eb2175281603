"""The link to the hall's server: one message at a time, sent again until it is acknowledged."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from numbra.addresses import public_name
from numbra.device.config import LinkSettings
from numbra.device.hardware.ports import PORT_ERRORS, make_port
from numbra.device.journal.journal import Journal
from numbra.device.journal.outbox import Message
from numbra.device.link.protocol import frame, join_fields, unframe, untold_undo
from numbra.errors import RefusedError, UsageError

PING = 0  # the number of a ping, and of its acknowledgement
PINGING = Message(PING, "PING")
SILENT_RESENDS = 3  # after this many with no sound line, the link counts as down
MAX_BUFFER = 4096
WRITE_S = 2
NEWER_KINDS = ("UNDO", "STAGE", "CLAIM")  # an older server may ignore these, but not a ping
COMMAND = re.compile(r"(START|PAUSE|RESUME|END)(?:,([0-9]{1,12}))?")


class SerialLink:
    """Call `pump` often. `obey` carries out a command, for the game that it names if any, or raises `RefusedError`."""

    def __init__(self, settings: LinkSettings, journal: Journal, obey: Callable[[str, int | None], None]) -> None:
        self._settings, self._journal, self._obey = settings, journal, obey
        self.name = public_name(settings.url)
        try:
            self._port = make_port(settings.url, settings.baud, 0, WRITE_S)
        except PORT_ERRORS as error:
            raise UsageError(f"link.url: {str(error).replace(settings.url, self.name)}") from error
        self._received, self._in_flight, self._sends = b"", PINGING, 0
        self._sent_at = self._heard_at = self._opened_at = self._noise_at = -math.inf
        self._port_error: str | None = None
        self._unanswered = 0
        self.is_down = False  # until the server has had time to answer, the link is neither up nor down

    @property
    def is_up(self) -> bool:
        return self._is_recent(self._heard_at)

    @property
    def is_clear(self) -> bool:
        """Whether the server is there and has everything, so that drawing may go on."""
        return self.is_up and not self._journal.outbox.first()

    @property
    def trouble(self) -> str:
        """Why the link is not up, and what to do."""
        url = self.name
        if self._port_error:
            advice = f"write socket://{url}" if re.fullmatch(r"[\w.-]+:\d+", url) else "check link.url and the server"
            return f"{url} cannot be used ({self._port_error}); {advice}"
        if self._is_recent(self._noise_at):
            return f"what comes from {url} is no acknowledgement; check link.baud and the server"
        return f"no server answers on {url}; check the cable, link.baud and the server"

    def close(self) -> None:
        with suppress(*PORT_ERRORS):
            self._port.close()

    def pump(self) -> None:
        """Take in what has come, and send what is due. A broken port is only a link that is down."""
        try:
            if not self._port.is_open:
                if monotonic() - self._opened_at < self._settings.resend_s:
                    return
                self._port.open()
                self._port_error = None
            for message in filter(None, map(unframe, self._read_lines())):
                self._receive(*message)
            self._send_due()
        except PORT_ERRORS as error:
            self._heard_at, self._port_error = -math.inf, str(error).replace(self._settings.url, self.name)
            self.close()
            self._opened_at = monotonic()
        self._report_change()

    def send_once(self, *fields: object) -> None:
        """Send a message that the journal could not take. Like a ping, it has no number of its own."""
        with suppress(*PORT_ERRORS):
            self._port.write(frame(PING, join_fields(*fields)))

    def _is_recent(self, time: float) -> bool:
        return monotonic() - time < SILENT_RESENDS * self._settings.resend_s

    def _report_change(self) -> None:
        if self.is_down and self.is_up:
            self.is_down = False
            self._journal.note("link", f"up: the server answers on {self.name}")
        elif not self.is_down and (self._port_error or self._unanswered > SILENT_RESENDS):
            self.is_down = True
            self._journal.note("link", f"down: {self.trouble}")

    def _read_lines(self) -> list[bytes]:
        data = b""
        while len(data) < MAX_BUFFER and (part := self._port.read(MAX_BUFFER)):  # RFC 2217 gives a byte at a time
            data, self._noise_at = data + part, monotonic()
        *lines, rest = (self._received + data).split(b"\n")
        self._received = rest[-MAX_BUFFER:]
        return lines

    def _send_due(self) -> None:
        message = self._journal.outbox.first() or PINGING
        is_new = message.number not in (PING, self._in_flight.number)
        if not is_new and monotonic() - self._sent_at < self._settings.resend_s:
            return
        self._sends = 1 if is_new else self._sends + 1
        self._in_flight, self._sent_at, self._unanswered = message, monotonic(), self._unanswered + 1
        asks_if_there = message.kind in NEWER_KINDS and self._sends % 2 == 0
        self._port.write(frame(*(PINGING if asks_if_there else message)))

    def _receive(self, number: int, fields: list[str]) -> None:
        if fields in (["ACK"], ["ACK", "UNDO"]):
            self._heard_at, self._noise_at, self._unanswered = monotonic(), -math.inf, 0
            self._take_acknowledgement(number, understood=fields[-1] == "UNDO")
        elif command := COMMAND.fullmatch(",".join(fields)):
            self._port.write(frame(number, self._answer(number, command)))

    def _take_acknowledgement(self, number: int, understood: bool) -> None:
        """An undo that the server acknowledges like any message, or passes over, is left to the operator."""
        journal, message = self._journal, self._in_flight
        is_passed_over = message.kind in NEWER_KINDS and number == PING and self._sends > SILENT_RESENDS
        if message is PINGING or not (number == message.number or is_passed_over):
            return
        with journal.db.transaction():
            journal.outbox.remove(message.number)
            if message.kind == "UNDO" and not understood:
                journal.notify(untold_undo(message))
        self._in_flight = PINGING

    def _answer(self, number: int, command: re.Match[str]) -> str:
        """Obey a command once, however often it comes, even across a restart."""
        journal, identity = self._journal, f"{number},{command[0]}"
        with journal.db.transaction():
            if answer := journal.outbox.answer_given(identity):
                return answer
            try:
                game = journal.game_of(int(command[2])) if command[2] else None
                if command[2] and game is None:
                    raise RefusedError(f"there is no game {command[2]}")
                self._obey(command[1].lower(), game)
                answer = "OK"
            except RefusedError as error:
                answer = join_fields("NO", error)
            journal.outbox.remember_answer(identity, answer)
        return answer
