import http.client
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from numbra.device.game.station import Station
from numbra.device.journal.database import Database
from numbra.device.journal.journal import Journal
from numbra.device.web.monitor import serve_monitor


@pytest.fixture
def monitor(hall):
    """The address of a running station that has drawn 12 and holds an unreadable 35, and its journal."""
    hall, stations, stop = hall([12, -35, 47]), [], threading.Event()
    hall.run_to_draw(2)

    def run():
        stations.append(Station(hall.config, hall.machine, Journal(Database(hall.config.journal))))
        ready.set()
        stations[0].run(lambda: not stop.is_set())

    ready, thread = threading.Event(), threading.Thread(target=run)
    thread.start()
    ready.wait()
    with serve_monitor(stations[0], "127.0.0.1", 0) as address:
        yield address, hall
    stop.set()
    thread.join()


def test_operator_sees_the_game_and_resolves_a_hold(monitor, browser, tmp_path):
    address, hall = monitor
    page = browser.new_page()
    page.goto(address)
    expect(page.locator("#last")).to_have_text("12")
    expect(page.locator("#state")).to_contain_text("held")
    assert "#" not in page.url
    page.click("#look")
    expect(page.locator("#stages")).to_be_visible()
    page.wait_for_function("() => shown.hold?.id === 2")
    page.fill("#number", "12")
    page.press("#number", "Enter")
    expect(page.locator("#message")).to_contain_text("already drawn")
    page.screenshot(path=tmp_path / "monitor.png", full_page=True)
    page.fill("#number", "35")
    page.press("#number", "Enter")
    expect(page.locator("#board .drawn")).to_have_text(["12", "35", "47"])
    expect(page.locator("#rereads")).to_have_text("Reread rate: 33.3%")
    page.fill("#sequence", "1")
    page.fill("#truth", "13")
    page.press("#truth", "Enter")
    expect(page.locator("#board .drawn")).to_have_text(["13", "35", "47"])
    assert hall.numbers == [13, 35, 47]


def test_actions_need_the_token_and_the_monitors_own_origin(monitor):
    address, hall = monitor
    parts = urlsplit(address)

    def status(**headers):
        connection = http.client.HTTPConnection(parts.netloc)
        connection.request(
            "POST", "/request", json.dumps({"action": "pause"}), {"Content-Type": "application/json", **headers}
        )
        return connection.getresponse().status

    token = {"X-Token": parts.fragment}
    assert [status(), status(**{"X-Token": "guess"})] == [403, 403]
    assert [status(**token, Origin="http://other.example"), status(**token, Host="other.example")] == [403, 403]
    assert not hall.journal.game().paused
    assert status(**token) == 200
    assert hall.journal.game().paused


def test_a_page_on_another_site_cannot_act_even_with_the_token(monitor, browser, tmp_path):
    address, hall = monitor
    (tmp_path / "site").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        threading.Thread(target=site.serve_forever).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        script = """([url, token]) => Promise.allSettled(["cors", "no-cors"].map((mode) => fetch(url + "request", {
            method: "POST", mode, body: '{"action": "pause"}',
            headers: {"X-Token": token, "Content-Type": "application/json"}
        }))).then((results) => results[0].status)"""
        outcome = page.evaluate(script, address.split("#"))
        site.shutdown()
    assert (outcome, hall.journal.game().paused) == ("rejected", False)
