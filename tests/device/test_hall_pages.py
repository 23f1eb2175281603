"""The flashboard, the event stream, the camera's monitor and the report, in Chromium."""

import hashlib
import json
import os
import threading
import urllib.error
import urllib.request
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from numbra.device.config import CameraSettings, Config, ReadingSettings
from numbra.device.game.camera_station import CameraStation
from numbra.device.journal.journal import open_journal, own_journal
from numbra.device.journal.pictures import picture_folder
from numbra.device.journal.requests import Request
from numbra.device.web.monitor import serve_monitor
from numbra.frontend.video import Frame

SPEECH = "window.spoken = []; speechSynthesis.speak = (words) => spoken.push(words.text);"


class Camera:
    """Plays what it is given at full speed, and then waits."""

    def __init__(self):
        self.waiting, self.trouble, self.more = [], None, threading.Event()

    def __iter__(self):
        time_s = 0
        while True:
            if self.waiting:
                yield Frame(self.waiting[0][1], time_s := time_s + 0.1, (0, 0, 320, 240))
                self.waiting.pop(0)
            else:
                self.more.wait(0.02)
                yield None


@pytest.fixture
def hall(tmp_path, film, until):
    @contextmanager
    def run(numbers="1-90"):
        config = Config(
            journal=tmp_path / "station.db", camera=CameraSettings(), reading=ReadingSettings(numbers=numbers)
        )
        camera, stations, stop = Camera(), [], threading.Event()

        def work():
            with own_journal(config.journal, simulated=False, linked=False) as journal:
                journal.db.run("PRAGMA synchronous = OFF")
                stations.append(CameraStation(config, camera, journal))
                stations[0].run(lambda: not stop.is_set())

        def show(*script):
            camera.waiting += film(*script)
            until(lambda: not camera.waiting)

        def ask(action, **details):
            with open_journal(config.journal) as journal:
                journal.requests.ask(Request(action=action, game=1, **details))

        thread = threading.Thread(target=work)
        thread.start()
        try:
            with serve_monitor(until(lambda: stations)[0], "127.0.0.1", 0) as address:
                root, token = address.split("#")
                yield SimpleNamespace(root=root, token=token, show=show, ask=ask, camera=camera, journal=config.journal)
        finally:
            stop.set()
            thread.join()

    return run


@contextmanager
def screen(browser, width=1280, height=720):
    with closing(browser.new_context(viewport={"width": width, "height": height})) as context:
        yield context.new_page()


def look_at(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")


@pytest.mark.parametrize(("numbers", "headings"), [("1-75", list("BINGO")), ("1-90", [])])
def test_the_flashboard_shows_the_calls_and_fits_a_television_and_a_phone(hall, browser, numbers, headings):
    with hall(numbers) as running, screen(browser) as page:
        running.show(*(act for number in (12, 35, 72, 23, 58, 47) for act in (number, 0.6)))
        page.goto(f"{running.root}board")
        expect(page.locator("#call")).to_have_text("G47" if headings else "47")
        expect(page.locator("#ball")).to_be_visible()
        expect(page.locator("#offline")).to_be_hidden()
        assert page.locator("#recent li").all_inner_texts() == ["58", "23", "72", "35"]
        assert page.locator(".called").all_inner_texts() == ["12", "23", "35", "47", "58", "72"]
        assert (page.locator(".heading").all_inner_texts(), page.inner_text("#count")) == (headings, "6 called")
        for width, height in ((1280, 720), (390, 760)):
            page.set_viewport_size({"width": width, "height": height})
            look_at(page, f"board-{numbers}-{width}")
            overflowing = """[document.documentElement, ...document.querySelectorAll('section, #numbers span')]
                .filter((part) => part.scrollWidth > part.clientWidth + 1 || part.scrollHeight > part.clientHeight + 12)
                .map((part) => part.id || part.textContent)"""
            assert page.evaluate(overflowing) == [], width
            assert page.locator("#last").bounding_box()["height"] > height / 6


def test_the_flashboard_speaks_new_calls_and_says_when_it_is_not_live(hall, browser):
    with screen(browser) as page:
        page.add_init_script(SPEECH)
        with hall("1-75") as running:
            running.show(12, 0.6)
            page.goto(f"{running.root}board")
            expect(page.locator("#last")).to_have_text("12")
            page.click("#speak")
            running.show(47, 0.6)
            expect(page.locator("#last")).to_have_text("47")
            running.ask("correct", sequence=2, number=74)
            expect(page.locator("#last")).to_have_text("74")
            assert page.evaluate("spoken") == ["G 47", "Correction: O 74, not G 47"]
            running.camera.trouble = "the camera gives no picture"
            expect(page.locator("#offline")).to_be_visible()
            running.camera.trouble = None
            expect(page.locator("#offline")).to_be_hidden()
        expect(page.locator("#offline")).to_be_visible()


def fetch(url, **headers):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return opener.open(urllib.request.Request(url, headers=headers), timeout=30)


def take(response, count):
    lines = (json.loads(line[5:]) for line in response if line.startswith(b"data:"))
    return [next(lines) for _ in range(count)]


def test_events_resume_and_viewers_learn_nothing_of_a_ball_that_waits(hall):
    with hall() as running:
        running.show(12, 0.6, -35, 1.0, 47, 0.6)
        with fetch(f"{running.root}events") as stream:
            started, first = take(stream, 2)
            assert (started["state"], first["sequence"], first["number"], first["confidence"] > 0.98) == (
                "STARTED",
                1,
                12,
                True,
            )
            assert json.load(fetch(f"{running.root}state"))["draws"] == [12]
            assert [fetch(f"{running.root}called/1/{sequence}.jpg").status for sequence in (1, 2, 3)] == [200, 204, 204]
            with pytest.raises(urllib.error.HTTPError, match="403"):
                fetch(f"{running.root}live.jpg")
            running.ask("number", number=35, hold=1)
            assert [event["number"] for event in take(stream, 2)] == [35, 47]
        with fetch(f"{running.root}events", **{"Last-Event-ID": str(first["id"]), "X-Token": running.token}) as stream:
            assert [event["kind"] for event in take(stream, 4)] == ["hold", "clear", "draw", "draw"]


def test_the_operator_sees_the_live_view_and_types_a_ball(hall, browser):
    with hall() as running, screen(browser, 820, 1100) as page:
        running.show(12, 0.6, -35, 1.0)
        page.goto(f"{running.root}#{running.token}")
        expect(page.locator("#live")).to_be_visible()
        page.fill("#typed", "35")
        page.press("#typed", "Enter")
        expect(page.locator("#last")).to_have_text("35")
        look_at(page, "camera-monitor")


def test_balls_that_wait_behind_a_pause_are_shown_and_not_said_to_be_called(hall, browser):
    with hall() as running, screen(browser, 820, 1100) as page:
        running.show(12, 0.6)
        running.ask("pause")
        running.show(35, 0.6)
        page.goto(f"{running.root}#{running.token}")
        page.fill("#typed", "61")
        page.press("#typed", "Enter")
        expect(page.locator("#waiting")).to_have_text("Not called yet: 35, 61")
        expect(page.locator("#message")).to_have_text("61 will be called.")
        expect(page.locator("#last")).to_have_text("12")
        running.ask("resume")
        expect(page.locator("#last")).to_have_text("61")
        expect(page.locator("#waiting")).to_be_hidden()


def test_a_hold_offers_the_correction_and_a_notice_stays_until_it_is_dismissed(hall, browser, until):
    with hall() as running, screen(browser, 1180, 820) as page:
        running.show(4, 1.0, "turn", ("there", 47), 1.5)
        running.camera.trouble = "the stream dropped"
        page.goto(f"{running.root}#{running.token}")
        expect(page.locator("#camera")).to_contain_text("the stream dropped")
        running.camera.trouble = None
        expect(page.locator("#notices")).to_contain_text("balls may have been missed")
        expect(page.locator("#offer")).to_have_text("Correct draw 1 from 4 to 47")
        look_at(page, "half-number")
        page.click("#offer")
        expect(page.locator("#order")).to_have_text("1:\u00a047")
        page.reload()
        page.click("#notices button")
        expect(page.locator("#notices")).to_be_empty()


def test_the_report_holds_the_whole_game_and_flags_pictures_that_changed(hall, browser, command, tmp_path):
    with hall() as running:
        running.show(12, 0.6, -35, 1.0, 47, 0.6, 23, 0.6, 72, 0.6)
        running.ask("void", hold=1)
        running.show(0.5)
        running.ask("correct", sequence=1, number=21, reason="<img src=x onerror=alert(1)>")
    options = ["--journal", running.journal]
    assert command("station", "report", "--out", tmp_path / "sound.html", *options).returncode == 0
    draws = [json.loads(line) for line in command("station", "log", "--json", *options).stdout.splitlines()]
    assert [draw["corrected_from"] for draw in draws] == [12, None, None, None]
    files = [picture_folder(running.journal) / draw["pictures"][0] for draw in draws]
    hashes = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    files[1].write_bytes(files[0].read_bytes())
    files[2].unlink()
    done = command("station", "report", "--game", 1, "--out", tmp_path / "report.html", *options)
    assert (done.returncode, files[1].name in done.stderr, files[2].name in done.stderr) == (1, True, True)
    assert "has no game 2" in command("station", "report", "--game", 2, *options, cwd=tmp_path).stderr
    with screen(browser, 1100, 1400) as page:
        page.goto((tmp_path / "report.html").as_uri())
        look_at(page, "report")
        rows = page.locator("#draws tbody tr").all_inner_texts()
        assert [
            (recorded in row, "CHANGED" in row, "MISSING" in row) for recorded, row in zip(hashes, rows, strict=True)
        ] == [(True, False, False), (True, True, False), (True, False, True), (True, False, False)]
        assert ("first called as 12" in rows[0], "confidence" in rows[0]) == (True, True)
        assert page.locator("#corrections td").all_inner_texts()[1:] == [
            "1",
            "12",
            "21",
            "<img src=x onerror=alert(1)>",
        ]
        assert ("void" in page.inner_text("#holds"), "operator voided" in page.inner_text("#voids")) == (True, True)
        assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 5
