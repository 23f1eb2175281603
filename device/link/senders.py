"""Deliver one JSON event to a webhook or an MQTT broker.

No error from here quotes the address, which may hold a key.
"""

import base64
import http.client
import queue
from contextlib import closing
from typing import Protocol
from urllib.parse import SplitResult, unquote

from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

TIMEOUT_S = 5
DEFAULT_TOPIC = "numbra/events"


class Sender(Protocol):
    """Each method returns once it has succeeded, and raises `OSError` otherwise."""

    def reach(self) -> None: ...

    def send(self, event: bytes) -> None: ...

    def close(self) -> None: ...


class Webhook:
    """Any 2xx answer is an acknowledgement. A redirect is not followed, as that could drop the body or leak the key."""

    def __init__(self, url: SplitResult) -> None:
        kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        self._connection = kind(url.hostname or "", url.port, timeout=TIMEOUT_S)
        self._path = (url.path or "/") + f"?{url.query}" * bool(url.query)
        self._headers = {"Content-Type": "application/json"}
        if url.username is not None:
            pair = f"{unquote(url.username)}:{unquote(url.password or '')}"
            self._headers["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"

    def reach(self) -> None:
        with closing(self._connection):
            self._connection.connect()

    def send(self, event: bytes) -> None:
        with closing(self._connection):
            try:
                self._connection.request("POST", self._path, event, self._headers)
                status = self._connection.getresponse().status
            except http.client.HTTPException as error:
                raise OSError("it gives no HTTP answer") from error
        if status // 100 != 2:
            raise OSError(f"it answers with status {status}")

    def close(self) -> None:
        self._connection.close()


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
        if answer is None or answer.is_failure:
            self.close()
            raise OSError(f"the broker says: {answer}" if answer else "the broker does not answer")
