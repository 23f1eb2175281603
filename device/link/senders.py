"""Deliver one JSON event to a webhook or an MQTT broker.

No error from here quotes the address, which may hold a key.
"""

import queue
import ssl
from typing import Protocol
from urllib.parse import SplitResult, unquote

import httpx
from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from numbra.errors import UsageError

TIMEOUT_S = 5
DEFAULT_TOPIC = "numbra/events"
HEADERS = {"Content-Type": "application/json"}
REFUSALS = (400, 406, 409, 413, 415, 422, 451)  # of one event; any other 4xx is about the address, the key or the time
NO_SUBSCRIBERS = 16  # a broker's reason code for a message that it has dropped


class EventRefusedError(Exception):
    """The server works, but will not take this event."""


class Sender(Protocol):
    """Each method returns once it has succeeded, and raises `OSError` otherwise."""

    def reach(self) -> None: ...

    def send(self, event: bytes) -> None: ...

    def close(self) -> None: ...


class Webhook:
    """Any 2xx answer is an acknowledgement. A redirect is not followed, as that could drop the body or leak the key."""

    def __init__(self, url: SplitResult) -> None:
        try:
            self._url = httpx.URL(url.geturl())
        except httpx.InvalidURL as error:
            raise ValueError from error
        try:
            self._client = httpx.Client(timeout=TIMEOUT_S, verify=ssl.create_default_context())
        except (ImportError, ValueError, httpx.InvalidURL):  # its text may quote the proxy's password
            raise UsageError("the proxy in HTTPS_PROXY or ALL_PROXY cannot be used; name an http:// proxy") from None

    def reach(self) -> None:
        self._status("OPTIONS", b"")

    def send(self, event: bytes) -> None:
        status = self._status("POST", event)
        if status in REFUSALS:
            raise EventRefusedError(f"status {status}")
        if not httpx.codes.is_success(status):
            raise OSError(f"it answers with status {status}")

    def close(self) -> None:
        self._client.close()

    def _status(self, method: str, body: bytes) -> int:
        try:
            with self._client.stream(method, self._url, content=body, headers=HEADERS) as answer:
                return answer.status_code
        except (httpx.ConnectError, httpx.ProxyError) as error:
            raise OSError(str(error)) from error
        except httpx.HTTPError as error:
            raise OSError("it gives no HTTP answer") from error


class Broker:
    """Publishes at QoS 1 with MQTT 5, as an older broker acknowledges even what it refuses."""

    def __init__(self, url: SplitResult) -> None:
        self._url, self._topic = url, unquote(url.path.lstrip("/")) or DEFAULT_TOPIC
        if set(self._topic) & set("#+"):
            raise ValueError("a topic cannot hold # or +")
        self._client: mqtt.Client | None = None
        self._answers = queue.SimpleQueue[ReasonCode]()

    def reach(self) -> None:
        if self._client and self._client.is_connected():
            return
        self.close()
        url, answers, secure = self._url, queue.SimpleQueue[ReasonCode](), self._url.scheme == "mqtts"
        client = mqtt.Client(CallbackAPIVersion.VERSION2, protocol=mqtt.MQTTv5, reconnect_on_failure=False)
        client.on_connect = client.on_publish = lambda _client, _data, _what, reason, _more: answers.put(reason)
        client.connect_timeout, self._client, self._answers = TIMEOUT_S, client, answers
        if url.username is not None:
            client.username_pw_set(unquote(url.username), url.password and unquote(url.password))
        if secure:
            client.tls_set()
        client.connect(url.hostname or "", url.port or (8883 if secure else 1883))
        client.loop_start()
        self._await_answer()

    def send(self, event: bytes) -> None:
        self.reach()
        assert self._client
        self._client.publish(self._topic, event, qos=1)
        self._await_answer()

    def close(self) -> None:
        if client := self._client:
            self._client = None
            client.disconnect()
            client.loop_stop()

    def _await_answer(self) -> None:
        try:
            answer = self._answers.get(timeout=TIMEOUT_S)
        except queue.Empty:
            answer = None
        if answer == NO_SUBSCRIBERS:
            raise OSError("no program subscribes to the topic, so the broker would drop the events")
        if answer is None or answer.is_failure:
            self.close()
            raise OSError(f"the broker says: {answer}" if answer else "the broker does not answer")
