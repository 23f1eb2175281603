import http.client
import json
import threading
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from numbra.device.game.station import Station
from numbra.device.journal.database import Database
from numbra.device.journal.journal import Journal
from numbra.device.web.monitor import serve_monitor
from numbra.device.web.token import load_token

TABLET = {"viewport": {"width": 820, "height": 1100}, "has_touch": True}


@contextmanager
def running(hall, port=0, names=()):
    """Restart the hall's station in a thread, and yield the address of its monitor."""
    stations, ready, stop = [], threading.Event(), threading.Event()

    def run():
        with closing(Database(hall.config.journal)) as db:
            stations.append(Station(hall.config, hall.carousel, Journal(db)))
            ready.set()
            stations[0].run(lambda: not stop.is_set())

    thread = threading.Thread(target=run)
    thread.start()
    try:
        ready.wait(30)
        with serve_monitor(stations[0], "127.0.0.1", port, names) as address:
            yield address
    finally:
        stop.set()
        thread.join()


@pytest.fixture
def monitor(hall):
    """The address of a restarted station that has drawn 12 and holds an unreadable 35, and its hall."""
    hall = hall([12, -35, 47])
    hall.run_to_draw(2)
    with running(hall) as address:
        yield address, hall


@pytest.fixture
def page(browser):
    with closing(browser.new_context(**TABLET)) as context:
        yield context.new_page()


def fetch(address, path, body=None, **headers):
    with closing(http.client.HTTPConnection(urlsplit(address).netloc)) as connection:
        headers = {"Content-Type": "application/json", **headers}
        connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
        reply = connection.getresponse()
        return reply.status, reply.read()


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_hold_shows_the_ball_first_with_every_look_and_is_answered(monitor, page, tmp_path):
    address, hall = monitor
    page.goto(address)
    expect(page.locator("#looks img[src]")).to_have_count(3)
    expect(page.locator("#stages")).to_be_visible()
    page.wait_for_function("() => document.getElementById('ball').naturalWidth")
    ball, stages = (page.locator(name).bounding_box() for name in ("#ball", "#stages"))
    assert ball["width"] > 300
    assert ball["y"] + ball["height"] < min(stages["y"], page.locator("#board").bounding_box()["y"])
    assert "#" not in page.url
    targets = [target.bounding_box() for target in page.locator("button, input, select").all() if target.is_visible()]
    assert len(targets) > 10
    assert min(min(box["width"], box["height"]) for box in targets) >= 44

    page.dblclick("#look")
    expect(page.locator("#looks img[src]")).to_have_count(6)
    assert (hall.hold.id, page.locator("#messages .error").count()) == (2, 0)
    page.fill("#number", "12")
    page.press("#number", "Enter")
    expect(page.locator("#messages .error")).to_contain_text("already drawn")
    page.screenshot(path=tmp_path / "monitor.png", full_page=True)
    page.fill("#number", "35")
    page.dblclick("#enter")
    expect(page.locator("#messages .done")).to_have_text("35 will be called.")
    expect(page.locator("#board .drawn")).to_have_text(["12", "35", "47"])
    expect(page.locator("#rereads")).to_have_text("Reread rate: 33.3%")


def test_pause_is_sent_while_another_request_waits_and_each_gets_its_answer(monitor, page):
    address, hall = monitor
    stalled = []
    page.route("**/request", lambda route: stalled.append(route), times=1)
    page.goto(address)
    page.fill("#number", "12")
    page.tap("#enter")
    expect(page.locator("#messages .sending")).to_have_text("12 for hold 1: sending…")
    page.tap("#pause")
    expect(page.locator("#messages .done")).to_have_text("The game is paused.")
    assert hall.journal.game().paused
    stalled[0].continue_()
    expect(page.locator("#messages .error")).to_contain_text("12 for hold 1: 12 is already drawn")
    page.tap("#resume")
    expect(page.locator("#messages .done")).to_have_text("The game goes on.")
    expect(page.locator("#messages .error")).to_have_count(1)


def test_nothing_meant_for_one_hold_lands_on_the_next(monitor, page):
    address, hall = monitor
    page.on("dialog", lambda box: box.accept())
    page.clock.set_fixed_time(1000)  # so that every tap comes just after the last change
    page.goto(address)
    page.fill("#number", "12")
    page.press("#number", "Enter")
    expect(page.locator("#messages .error")).to_contain_text("already drawn")
    page.keyboard.type("3")
    void = centre(page.locator("#void"))
    fetch(address, "/request", {"action": "look", "hold": 1}, **{"X-Token": urlsplit(address).fragment})
    expect(page.locator("#hold-title:visible")).to_contain_text("Hold 2")
    assert page.locator("#messages p").all_inner_texts() == ["Hold 1 is over, so what you typed (3) was not sent."]
    page.keyboard.type("5\n")
    assert page.input_value("#number") == ""
    page.touchscreen.tap(*void)
    expect(page.locator("#messages .error").last).to_contain_text("The page changed under that tap")
    assert hall.hold.id == 2
    page.touchscreen.tap(*centre(page.locator("#pause")))  # which has not moved
    expect(page.locator("#messages .done")).to_have_text("The game is paused.")
    page.clock.set_fixed_time(1001)
    page.tap("#void")
    expect(page.locator("#messages p")).to_contain_text(["The ball is void."])
    assert hall.journal.holds.answer(2) == "void"


def test_the_stages_name_their_ball_and_it_is_never_the_next_one(hall, page):
    hall = hall([12, 35])
    hall.run_until(lambda: 35 in hall.journal.taken_numbers(1))
    hall.journal.pause_game(1, True)
    (draw,) = hall.journal.draws()
    with running(hall) as address, page.expect_request("**/stages.jpg") as stages:
        page.goto(address)
        expect(page.locator("#stages")).to_be_visible()
        expect(page.locator("#stages-title")).to_have_text("How the reader saw the last call, 12")
    assert hall.journal.looks.get(int(stages.value.url.split("/")[-2])).stop == draw.stop


def test_only_the_token_replaces_the_token(monitor, page):
    address, _ = monitor
    root, token = address.split("#")
    page.goto(f"{root}#top")
    expect(page.locator("#watching")).to_be_visible()
    page.goto(address)
    expect(page.locator("#pause")).to_be_visible()
    with page.expect_response(lambda reply: reply.request.headers.get("x-token") == "board"):
        page.goto(f"{root}#board")
    page.tap("#pause")
    expect(page.locator("#messages .done")).to_have_text("The game is paused.")
    assert page.evaluate("localStorage.token") == token


def test_a_host_name_is_refused_with_advice_until_it_is_allowed(hall):
    with running(hall([]), names=["Bingo.lan"]) as address:
        allowed = ("bingo.lan", "BINGO.lan.:8750", "localhost")
        assert [fetch(address, "/board", Host=name)[0] for name in allowed] == [200] * 3
        assert fetch(address, "/state", Host="bingo.lan", Origin="http://other.example")[0] == 403
        status, body = fetch(address, "/board", Host="tv.bingo.lan:8750")
    assert status == 403
    assert json.loads(body)["detail"].endswith("--allow-host tv.bingo.lan")


def test_a_correction_shows_the_game_and_old_number_asks_first_and_records_the_reason(monitor, page):
    (address, hall), questions, reason = monitor, [], "<b>smudged</b>, said the caller"
    page.on("dialog", lambda box: questions.append(box.message) or (box.accept() if questions[1:] else box.dismiss()))
    page.goto(address)
    page.select_option("#sequence", label="1: called as 12")
    page.fill("#truth", "13")
    page.fill("#why", reason)
    page.press("#why", "Enter")
    assert (questions, hall.numbers) == (["Game 1, draw 1 was called as 12. Change it to 13?"], [12])
    page.press("#why", "Enter")
    expect(page.locator("#messages .done")).to_have_text("Game 1, draw 1: 12 is now 13.")
    assert (hall.numbers, json.loads(hall.events("operator")[0])["reason"]) == ([13], reason)


def test_an_end_confirmed_late_does_not_end_the_next_game(monitor, page):
    address, hall = monitor
    token = {"X-Token": urlsplit(address).fragment}

    def confirm_late(box):
        for action in ("end", "start"):
            fetch(address, "/request", {"action": action, "game": 1}, **token)
        while hall.journal.last_game() == 1:
            fetch(address, "/state")
        box.accept()

    page.on("dialog", confirm_late)
    page.goto(address)
    page.click("#end")
    expect(page.locator("#messages .error")).to_contain_text("meant for game 1")
    assert hall.journal.game().game == 2


def test_a_position_hold_asks_whether_the_carousel_moved(hall, page):
    hall = hall()
    hall.run_until(lambda: 35 in hall.journal.taken_numbers(1))
    hall.turn_by_hand(90)
    with running(hall) as address:
        page.on("dialog", lambda box: box.accept())
        page.goto(address)
        expect(page.locator("#looks button")).to_have_text(["Before", "Now"])
        expect(page.locator("#void")).to_be_hidden()
        page.click("#moved")
        expect(page.locator("#board .drawn")).to_have_text(["12", "35", "47", "58", "70"])


def test_a_viewer_gets_the_called_numbers_alone_and_is_told_so(hall, page):
    hall = hall([12, 35, 35])
    hall.run_to_draw(3)
    assert "35" in hall.hold.reason
    with running(hall) as address:
        state = json.loads(fetch(address, "/state", **{"X-Token": "guess"})[1])
        look = hall.journal.looks.of_hold(hall.hold)[0].id
        paths = ("/live.jpg", f"/looks/{look}/ball.jpg", f"/looks/{look}/stages.jpg")
        assert [fetch(address, path)[0] for path in paths] == [403] * 3
        page.goto(address.split("#")[0])
        expect(page.locator("#watching")).to_be_visible()
        expect(page.locator("#last")).to_have_text("35")
        assert page.locator("button:visible, img:visible").count() == 0
    assert state.pop("numbers") == list(range(1, 91))
    assert state == {
        "live": True,
        "operator": False,
        "state": "paused",
        "simulated": True,
        "game": 1,
        "playing": True,
        "draws": [12, 35],
        "sequences": [1, 2],
        "previous": None,
        "stages": [],
        "stage": None,
        "checking": False,
        "claims": [],
        "shown": [],
    }


def test_a_stalled_or_dead_station_is_unmistakable_and_the_token_outlives_a_restart(hall, page):
    hall = hall([12, -35])
    hall.run_to_draw(2)
    with ExitStack() as stack:
        address = stack.enter_context(running(hall))
        page.goto(address)
        expect(page.locator("#hold")).to_be_visible()
        page.clock.install()
        page.route("**/state", lambda route: None)  # the request is never answered
        page.wait_for_event("request", lambda request: request.url.endswith("/state"))
        page.clock.run_for(2900)
        expect(page.locator("#offline")).to_be_visible()
        assert page.evaluate("document.getElementById('page').inert")
        page.unroute("**/state")
        expect(page.locator("#offline")).to_be_hidden()
    expect(page.locator("#offline")).to_be_visible()
    with running(hall, urlsplit(address).port) as again:
        expect(page.locator("#offline")).to_be_hidden()
        expect(page.locator("#void")).to_be_visible()
    assert again == address


def test_only_the_owner_can_read_the_token_and_one_that_others_could_is_replaced(tmp_path):
    token, path = load_token(tmp_path / "station.db"), tmp_path / "station.db.token"
    assert (load_token(tmp_path / "station.db"), path.stat().st_mode & 0o777) == (token, 0o600)
    path.chmod(0o644)
    assert (load_token(tmp_path / "station.db") != token, path.stat().st_mode & 0o777) == (True, 0o600)


def test_actions_need_the_token_and_the_monitors_own_origin(monitor):
    address, hall = monitor

    def status(**headers):
        return fetch(address, "/request", {"action": "pause", "game": 1}, **headers)[0]

    token = {"X-Token": urlsplit(address).fragment}
    assert [status(), status(**{"X-Token": "guess"})] == [403, 403]
    assert [status(**token, Origin="http://other.example"), status(**token, Host="other.example")] == [403, 403]
    assert not hall.journal.game().paused
    assert status(**token) == 200
    assert hall.journal.game().paused


def test_a_page_on_another_site_is_refused_by_the_monitor_even_with_the_token(monitor, page, tmp_path):
    """A browser would not let that page send the token, so it is added on the way; only the guard is left to refuse."""
    address, hall = monitor
    url, token = address.split("#")
    replies = []

    def add_the_token(route):
        headers = route.request.all_headers() | {"x-token": token, "content-type": "application/json"}
        replies.append(route.fetch(headers=headers))
        route.fulfill(response=replies[-1])

    (tmp_path / "site").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        page.route("**/request", add_the_token)
        script = """(url) => fetch(url, {method: "POST", mode: "no-cors", body: '{"action": "pause", "game": 1}'})"""
        page.evaluate(script, f"{url}request")
        site.shutdown()
    assert ([reply.json()["detail"] for reply in replies], hall.journal.game().paused) == (
        ["requests from other sites are refused"],
        False,
    )
