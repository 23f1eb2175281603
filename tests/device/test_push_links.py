"""Events to a real HTTP server and a real mosquitto, both on loopback."""

import base64
import getpass
import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from paho.mqtt import client as mqtt

from numbra import UsageError
from numbra.device.config import LinkSettings
from numbra.device.journal.journal import own_journal
from numbra.device.journal.records import Pocket, State
from numbra.device.link.push_link import PushLink


@pytest.fixture
def journal(tmp_path):
    with own_journal(tmp_path / "station.db", simulated=False, linked=True) as journal:
        journal.start_game()
        yield journal


def draw(journal, number):
    stop = journal.next_stop()
    journal.record_pocket(Pocket(stop, journal.last_game(), State.READ, number, 0.995, "model:cnn"))
    journal.arrive(stop + 1)


def notes(journal):
    return " ".join(event.detail for event in journal.events() if event.kind == "link")


def test_a_webhook_gets_each_event_in_order_until_it_takes_it(journal, until):
    heard, statuses = [], [200, 500, 302, 204]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            heard.append((self.path, self.headers["Authorization"], body))
            self.send_response(statuses.pop(0) if statuses else 200)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://hall:s3cret%2F@127.0.0.1:{server.server_port}/hook/s3cret?key=s3cret"
        draw(journal, 47)
        draw(journal, 23)
        journal.correct(journal.draws()[0], 74, "operator")
        with closing(PushLink(LinkSettings(url=url, resend_s=0.01), journal)) as link:
            until(lambda: link.pump() or link.is_clear)
        server.shutdown()
    assert {each[:2] for each in heard} == {
        ("/hook/s3cret?key=s3cret", f"Basic {base64.b64encode(b'hall:s3cret/').decode()}")
    }
    events, first = [each[2] for each in heard], journal.draws()[0]
    assert [(event["kind"], event.get("number")) for event in events] == [
        ("game", None),
        *[("draw", 47)] * 3,
        ("draw", 23),
        ("correct", 74),
    ]
    expected = {"game": first.game, "sequence": 1, "number": 47, "time": first.time, "confidence": 0.995}
    assert {key: events[1][key] for key in expected} == expected
    assert ("status 500" in notes(journal), "s3cret" in notes(journal)) == (True, False)


@contextmanager
def webhook(status_of, host="127.0.0.1"):
    """Serve on loopback. Yield the port, and the path and the event of each POST that got a 200."""
    taken = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if (status := status_of(event)) == 200:
                taken.append((self.path, event))
            self.send_response(status)
            self.end_headers()

    class Server(HTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    with Server((host, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.server_port, taken
        server.shutdown()


def test_an_event_that_a_webhook_refuses_blocks_nothing_and_is_kept_until_it_is_taken(journal, until):
    known = {"game", "draw"}
    draw(journal, 47)
    journal.undo(journal.draws()[0], "no ball")
    draw(journal, 23)
    with webhook(lambda event: 200 if event["kind"] in known else 422) as (port, taken):
        settings = LinkSettings(url=f"http://127.0.0.1:{port}/", resend_s=0.01)
        with closing(PushLink(settings, journal)) as link:
            until(lambda: link.pump() or link.is_clear)
        assert [event.get("number") for _, event in taken] == [None, 47, 23]
        told = [notice.text for notice in journal.notices.current()]
        assert ("undo of 47" in told[0], "refuses undo events (status 422)" in told[1]) == (True, True)
        known.add("undo")
        with closing(PushLink(settings, journal)) as link:
            until(lambda: link.pump() or not journal.outbox.refused_after(0))
    assert [taken[-1][1][key] for key in ("kind", "sequence", "number")] == ["undo", 1, 47]


def test_a_webhook_that_is_not_found_is_a_link_that_is_down(journal, until):
    with webhook(lambda _: 404) as (port, _):
        link = PushLink(LinkSettings(url=f"http://127.0.0.1:{port}/"), journal)
        until(lambda: link.pump() or link.is_down)
    assert ("status 404" in link.trouble, journal.outbox.first().kind) == (True, "GAME")


def test_a_webhook_may_have_an_ipv6_address(journal, until):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this computer has no IPv6")
    with webhook(lambda _: 200, "::1") as (port, taken):
        link = PushLink(LinkSettings(url=f"http://[::1]:{port}/calls"), journal)
        until(lambda: link.pump() or link.is_clear)
    assert [path for path, _ in taken] == ["/calls"]


def test_a_webhook_is_reached_through_the_proxy(journal, until, monkeypatch):
    with webhook(lambda _: 200) as (port, taken):
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{port}")
        monkeypatch.setenv("no_proxy", "")
        with closing(PushLink(LinkSettings(url="http://127.0.0.2:1/calls"), journal)) as link:
            until(lambda: link.pump() or link.is_clear)
    assert [path for path, _ in taken] == ["http://127.0.0.2:1/calls"]


@pytest.fixture
def broker(tmp_path, until):
    """Return a function that starts mosquitto, on one port each time, and subscribes to it."""
    program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("mosquitto is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    subprocess.run(["mosquitto_passwd", "-c", "-b", tmp_path / "passwords", "hall", "s3cret"], check=True)
    (tmp_path / "rights").write_text("user hall\ntopic readwrite bingo/#\n")
    lines = [f"user {getpass.getuser()}", f"listener {port} 127.0.0.1", "password_file passwords", "acl_file rights"]
    (tmp_path / "mosquitto.conf").write_text("\n".join(lines))

    def start(heard):
        stack, subscribed = ExitStack(), threading.Event()
        process = subprocess.Popen([program, "-c", "mosquitto.conf"], cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        stack.enter_context(process)
        stack.callback(process.kill)
        assert any("running" in line for line in process.stderr)
        client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        client.username_pw_set("hall", "s3cret")
        client.on_message = lambda _client, _data, message: heard.append(json.loads(message.payload))
        client.on_subscribe = lambda *_: subscribed.set()
        client.connect("127.0.0.1", port)
        client.subscribe("bingo/calls", 1)
        client.loop_start()
        until(subscribed.is_set)
        return stack

    start.port = port
    return start


def test_a_broker_gets_every_draw_in_order_though_it_restarts(journal, broker, until):
    heard, url = [], f"mqtt://hall:s3cret@127.0.0.1:{broker.port}/bingo/calls"
    with closing(PushLink(LinkSettings(url=url, resend_s=0.01), journal)) as link:
        with broker(heard):
            draw(journal, 47)
            until(lambda: link.pump() or (link.is_clear and len(heard) == 2))
        draw(journal, 23)
        draw(journal, 72)
        until(lambda: link.pump() or link.is_down)
        with broker(heard):
            until(lambda: link.pump() or (link.is_clear and len(heard) == 4))
    assert [(event.get("sequence"), event.get("number")) for event in heard[1:]] == [(1, 47), (2, 23), (3, 72)]
    assert ("down" in notes(journal), "s3cret" in notes(journal)) == (True, False)


def test_events_wait_while_nobody_subscribes_to_them(journal, broker, until):
    url = f"mqtt://hall:s3cret@127.0.0.1:{broker.port}/bingo/unheard"
    with broker([]), closing(PushLink(LinkSettings(url=url), journal)) as link:
        until(lambda: link.pump() or link.is_down)
    assert ("no program subscribes" in link.trouble, journal.outbox.first().kind) == (True, "GAME")


@pytest.mark.parametrize(("password", "topic"), [("wr0ng", "bingo/calls"), ("s3cret", "other/calls")])
def test_what_a_broker_refuses_stays_in_the_outbox(journal, broker, until, password, topic):
    url = f"mqtt://hall:{password}@127.0.0.1:{broker.port}/{topic}"
    with broker([]), closing(PushLink(LinkSettings(url=url), journal)) as link:
        until(lambda: link.pump() or link.is_down)
    assert ("Not authorized" in link.trouble, password in link.trouble) == (True, False)
    assert journal.outbox.first()


@pytest.mark.parametrize(
    "url", ["http://u:s3cret/x@127.0.0.1", "mqtt://u:s3cret#@127.0.0.1", "https://u:s3cret@", "mqtt://127.0.0.1/+"]
)
def test_an_address_that_cannot_be_understood_is_not_quoted(journal, url):
    with pytest.raises(UsageError, match="cannot be understood") as failure:
        PushLink(LinkSettings(url=url), journal)
    assert "s3cret" not in str(failure.value)
