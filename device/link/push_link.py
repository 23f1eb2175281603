"""The link to a webhook or an MQTT broker: events in order, each sent again until it is acknowledged."""

import json
import math
from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic
from urllib.parse import urlsplit

from numbra.addresses import public_name
from numbra.device.config import LinkSettings
from numbra.device.journal.journal import Journal
from numbra.device.journal.outbox import Message
from numbra.device.link.protocol import join_fields, untold_undo
from numbra.device.link.senders import Broker, EventRefusedError, Sender, Webhook
from numbra.errors import UsageError

LONGEST_WAIT_S = 60  # before refused events are offered again; the wait doubles up to this


class PushLink:
    """Call `pump` often. The sending is done on a thread, so that a slow server does not hold the station up."""

    def __init__(self, settings: LinkSettings, journal: Journal) -> None:
        self._settings, self._journal, self.name = settings, journal, public_name(settings.url)
        try:
            url = urlsplit(settings.url)
            if (
                not url.hostname
                or url.port == 0
                or url.fragment
                or not all("!" <= each <= "~" for each in settings.url)
            ):
                raise ValueError
            url.hostname.encode("idna")
            self._sender: Sender = Broker(url) if url.scheme.startswith("mqtt") else Webhook(url)
        except ValueError:  # its text may quote the password
            advice = "write SCHEME://USER:PASSWORD@HOST:PORT/PATH, with %XX for a space, /, #, + or ? within a part"
            raise UsageError(f"link.url cannot be understood; {advice}") from None
        self._thread = ThreadPoolExecutor(1)
        self._pending: tuple[Message | None, Future[None]] | None = None
        self._failed_at, self.trouble = -math.inf, f"{self.name} does not answer; check link.url and the server"
        self.is_up = self.is_down = False
        self._offered, self._offer_at, self._offer_wait_s = 0, -math.inf, settings.resend_s

    @property
    def is_clear(self) -> bool:
        return self.is_up and not self._journal.outbox.first()

    def pump(self) -> None:
        if self._pending and self._pending[1].done():
            self._take_result(*self._pending)
            self._pending = None
        if self._pending or monotonic() - self._failed_at < self._settings.resend_s:
            return
        if first := self._journal.outbox.first() or self._next_refused():
            event = json.dumps(self._journal.feed.of_message(*first)).encode()
            self._pending = first, self._thread.submit(self._sender.send, event)
        elif not self.is_up:
            self._pending = None, self._thread.submit(self._sender.reach)

    def _next_refused(self) -> Message | None:
        """Return the next refused event, if a round of offering them again is due."""
        if monotonic() < self._offer_at:
            return None
        if refused := self._journal.outbox.refused_after(self._offered):
            self._offered = refused.number
        elif self._offered:
            self._offered, self._offer_at = 0, monotonic() + self._offer_wait_s
            self._offer_wait_s = min(2 * self._offer_wait_s, LONGEST_WAIT_S)
        return refused

    def send_once(self, *fields: object) -> None:
        """Send a fault that the journal could not take."""
        event = self._journal.feed.untold(join_fields(*fields))
        self._thread.submit(self._sender.send, json.dumps(event).encode())

    def close(self) -> None:
        self._thread.submit(self._sender.close)

    def _take_result(self, message: Message | None, sending: Future[None]) -> None:
        try:
            sending.result()
        except EventRefusedError as refusal:
            assert message
            self._set_aside(message, refusal)
        except OSError as error:
            self.trouble = f"{self.name} cannot be used ({error.strerror or error}); check link.url and the server"
            if not self.is_down:
                self._journal.note("link", f"down: {self.trouble}")
            self.is_up, self.is_down, self._failed_at = False, True, monotonic()
            return
        else:
            if message:
                self._journal.outbox.remove(message.number)
        if self.is_down:
            self._journal.note("link", f"up: the server answers on {self.name}")
        self.is_up, self.is_down = True, False

    def _set_aside(self, message: Message, refusal: EventRefusedError) -> None:
        journal = self._journal
        with journal.db.transaction():
            if not journal.outbox.set_aside(message.number):
                return
            if message.kind == "UNDO":
                journal.notify(untold_undo(message))
            journal.notify(
                f"{self.name} refuses {message.kind.lower()} events ({refusal}), so the server's record is not whole. "
                "They are kept, and offered again until it takes them."
            )
