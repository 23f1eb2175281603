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

from numbra.device.config import CameraSettings, Config, GameSettings, ReadingSettings
from numbra.device.game.camera_station import CameraStation
from numbra.device.hall.cards import deal_cards
from numbra.device.hall.stages import Plan
from numbra.device.journal.journal import open_journal, own_journal
from numbra.device.journal.pictures import picture_folder
from numbra.device.journal.requests import Request
from numbra.device.web.monitor import serve_monitor
from numbra.frontend.video import Frame

SPEECH = "window.spoken = []; speechSynthesis.speak = (words) => words.text && spoken.push(words.text);"
VOICES = """
    window.spoken = [];
    window.SpeechSynthesisUtterance = function (text) { this.text = text; };
    const voices = [["en-US", "Sam"], ["de-DE", "Anna"], ["de-DE", "Max"]].map(([lang, name]) => ({ lang, name }));
    speechSynthesis.getVoices = () => voices;
    speechSynthesis.speak = ({ text, voice, lang }) => text && spoken.push([text, voice.name, lang]);
"""
TELEVISIONS = ((1280, 720), (1024, 768), (1920, 1080))
HANDHELDS = ((390, 760), (1024, 700), (1180, 820), (820, 1100))
# Returns the flashboard's parts that overlap or leave the screen, and the cells that are too small for their numbers.
MISFITS = """() => {
    const parts = [...document.querySelectorAll(
        '#call, #ball, #recent li, #count, #state, #speak, #voices, #numbers, '
        + '#pattern, #stage-name, #prize, #card, #claim p'
    )];
    const box = (part) => part.getBoundingClientRect();
    const name = (part) => part.id || part.textContent;
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    const onOneLine = (a, b) => a.id === 'count' && b.id === 'state';
    const off = ({ left, top, right, bottom }) => left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
    const cramped = (cell) => cell.scrollWidth > cell.clientWidth
        || parseFloat(getComputedStyle(cell).fontSize) > cell.clientHeight;
    return [
        ...parts.flatMap((a, i) => parts.slice(i + 1)
            .filter((b) => !onOneLine(a, b) && meet(box(a), box(b))).map((b) => `${name(a)} on ${name(b)}`)),
        ...parts.filter((part) => off(box(part))).map(name),
        ...[...document.querySelectorAll('#numbers:not([hidden]) span')].filter(cramped).map(name),
    ];
}"""
# Returns whether a finger would reach the middle and two corners of an element.
IN_SIGHT = """(part) => {
    const { left, top, width, height } = part.getBoundingClientRect();
    const found = (share) => document.elementFromPoint(left + share * width, top + share * height);
    return [0.1, 0.5, 0.9].every((share) => part.contains(found(share)));
}"""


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
    def run(numbers="1-90", threshold=None, start=None):
        config = Config(
            journal=tmp_path / "station.db",
            camera=CameraSettings(),
            reading=ReadingSettings(numbers=numbers, threshold=threshold),
            game=GameSettings(start=start),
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
        over = json.load(fetch(f"{running.root}state")) | {"state": "waiting for a game", "simulated": True}
        page.route("**/state", lambda route: route.fulfill(json=over))
        expect(page.locator("#state")).to_have_text("· game over · simulation")
        for width, height in TELEVISIONS + HANDHELDS:
            page.set_viewport_size({"width": width, "height": height})
            look_at(page, f"board-{numbers}-{width}")
            overflowing = """[document.documentElement, ...document.querySelectorAll('section, #numbers span')]
                .filter((part) => part.scrollWidth > part.clientWidth + 1 || part.scrollHeight > part.clientHeight + 12)
                .map((part) => part.id || part.textContent)"""
            assert page.evaluate(overflowing) == [], width
            assert page.evaluate(MISFITS) == [], width
            assert page.locator("#last").bounding_box()["height"] > height / 6


@pytest.mark.parametrize("balls", [75, 90])
def test_the_longest_stage_and_verdict_fit_every_flashboard(hall, browser, balls):
    plan = Plan(balls=balls, stages=[{"name": "Blackout" if balls == 75 else "Full house", "prize": "A big ham " * 6}])
    with hall(start="never") as running, screen(browser) as page:
        running.ask("start", plan=plan)
        page.add_init_script(VOICES)
        page.goto(f"{running.root}board?speak")
        expect(page.locator("#stage")).to_be_visible()
        running.show(60, 0.6)
        expect(page.locator("#ball")).to_be_visible()
        for part in ("#numbers", "#claim"):
            expect(page.locator(part)).to_be_visible()
            for width, height in TELEVISIONS + HANDHELDS:
                page.set_viewport_size({"width": width, "height": height})
                look_at(page, f"staged-{balls}-{part[1:]}-{width}x{height}")
                assert page.evaluate(MISFITS) == [], (part, width)
            running.ask("claim")
            running.ask("claim", card=deal_cards(balls, 1)[0].number)


def test_the_voice_and_its_language_are_chosen_and_remembered(hall, browser):
    with hall() as running, screen(browser) as page:
        page.add_init_script(VOICES)
        page.goto(f"{running.root}board?speak")
        page.select_option("#language", "de-DE")
        page.select_option("#voice", "Max")
        page.reload()
        expect(page.locator("#count")).to_have_text("0 called")
        running.ask("call", number=12)
        expect(page.locator("#last")).to_have_text("12")
        running.ask("correct", sequence=1, number=21)
        expect(page.locator("#last")).to_have_text("21")
        assert page.evaluate("spoken") == [["12", "Max", "de-DE"], ["Korrektur: 21, nicht 12", "Max", "de-DE"]]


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


@pytest.mark.parametrize("target", ["#speak", "#numbers"])
def test_the_tap_that_unlocks_sound_leaves_it_on(hall, browser, target):
    with hall() as running, screen(browser) as page:
        page.add_init_script(SPEECH)
        page.goto(f"{running.root}board?speak")
        expect(page.locator("#count")).to_have_text("0 called")
        expect(page.locator("#speak")).to_have_text("Tap for sound")
        page.click(target)
        expect(page.locator("#speak")).to_have_attribute("aria-pressed", "true")
        running.ask("call", number=12)
        expect(page.locator("#last")).to_have_text("12")
        page.click("#speak")
        running.ask("call", number=35)
        expect(page.locator("#last")).to_have_text("35")
        assert page.evaluate("spoken") == ["12"]


def test_a_games_last_ball_is_shown_and_spoken_though_the_next_game_has_started(hall, browser, until):
    with hall("12,47", start="always") as running, screen(browser) as page:
        page.add_init_script(SPEECH)
        page.clock.set_fixed_time(1000)
        running.show(12, 0.6)
        page.goto(f"{running.root}board?speak")
        expect(page.locator("#last")).to_have_text("12")
        page.route("**/state", lambda route: route.abort())  # all this happens between two polls
        running.show(47, 0.6)
        until(lambda: json.load(fetch(f"{running.root}state"))["game"] == 2)
        page.unroute("**/state")
        expect(page.locator("#last")).to_have_text("47")
        expect(page.locator("#ball")).to_be_visible()
        for _ in range(2):
            page.wait_for_event("requestfinished", lambda request: request.url.endswith("/state"))
        assert (page.inner_text("#last"), page.inner_text("#state")) == ("47", "· game over")
        page.clock.set_fixed_time(1006)
        expect(page.locator("#count")).to_have_text("0 called")
        assert page.evaluate("spoken") == ["47"]


def test_an_undo_needs_a_reason_clears_the_flashboard_and_leaves_later_draws_their_sequences(hall, browser):
    with hall("1-75") as running, screen(browser) as board, screen(browser, 820, 1100) as page:
        running.show(12, 0.6, 35, 0.6, 47, 0.6)
        board.add_init_script(SPEECH)
        board.goto(f"{running.root}board?speak")
        expect(board.locator("#last")).to_have_text("47")
        questions = []
        page.on("dialog", lambda box: questions.append(box.message) or box.accept())
        page.goto(f"{running.root}#{running.token}")
        unreasoned = {"action": "undo", "game": 1, "sequence": 2, "reason": " "}
        refusal = page.request.post(f"{running.root}request", data=unreasoned, headers={"X-Token": running.token})
        assert refusal.json()["detail"] == "an undo needs a reason"
        page.select_option("#undo-sequence", label="2: called as 35")
        page.click("#undo button")
        page.fill("#undo-why", "a spare ball")
        page.click("#undo button")
        expect(page.locator("#order")).to_have_text("1:\u00a012, 3:\u00a047")
        assert questions == ["Game 1, draw 2 was called as 35. Take it back, and clear it from the board?"]
        expect(board.locator(".called")).to_have_text(["12", "47"])
        expect(board.locator("#ball")).to_be_visible()
        assert "/called/1/3.jpg" in board.get_attribute("#ball", "src")
        assert fetch(f"{running.root}called/1/2.jpg").status == 204
        page.select_option("#sequence", label="3: called as 47")
        page.fill("#truth", "74")
        page.fill("#why", "misread")
        page.press("#why", "Enter")
        expect(board.locator(".called")).to_have_text(["12", "74"])
        assert board.evaluate("spoken") == ["Correction: N 35 is taken back", "Correction: O 74, not G 47"]


def test_a_game_that_was_ended_by_mistake_is_reopened(hall, browser):
    with hall() as running, screen(browser, 820, 1100) as page:
        running.show(12, 0.6)
        page.on("dialog", lambda box: box.accept())
        page.goto(f"{running.root}#{running.token}")
        expect(page.locator("#progress")).to_have_text("1 drawn in game 1")
        expect(page.locator("#reopen")).to_be_disabled()
        page.click("#end")
        expect(page.locator("#progress")).to_have_text("1 drawn in game 1 (ended)")
        page.click("#reopen")
        expect(page.locator("#progress")).to_have_text("1 drawn in game 1")


def test_a_hold_that_opens_in_mid_typing_says_so_and_leaves_no_digit(hall, browser):
    with hall() as running, screen(browser, 820, 1100) as page:
        page.goto(f"{running.root}#{running.token}")
        page.click("#typed")
        page.keyboard.type("1")
        running.show(-35, 1.0, 47, 0.6)
        expect(page.locator("#messages")).to_have_text("Hold 1 opened, so what you typed (1) was not sent.")
        expect(page.locator("#typed")).to_be_visible()
        running.ask("void", hold=1)
        expect(page.locator("#last")).to_have_text("47")
        page.click("#typed")
        page.keyboard.type("7\n")
        expect(page.locator("#last")).to_have_text("7")


def test_a_second_tap_on_dismiss_does_not_take_the_notice_that_moves_up(hall, browser):
    with hall() as running, screen(browser) as page, open_journal(running.journal) as journal:
        journal.notify("first")
        journal.notify("second")
        page.clock.set_fixed_time(1000)  # so that the second tap comes just after the change
        page.goto(f"{running.root}#{running.token}")
        page.locator("#notices button").first.click()
        expect(page.locator("#notices p")).to_have_count(1)
        page.mouse.down()
        page.mouse.up()
        expect(page.locator("#messages")).to_contain_text("The page changed under that tap")
        assert [notice.text for notice in journal.notices.current()] == ["second"]


def test_the_cause_of_a_fault_is_shown_whole_on_a_phone(hall, browser):
    cause = "fault: the carousel did not reach its next stop; look for a ball that is jammed under the rim"
    with hall() as running, screen(browser, 390, 760) as page:
        faulty = json.load(fetch(f"{running.root}state", **{"X-Token": running.token})) | {"state": cause}
        page.route("**/state", lambda route: route.fulfill(json=faulty))
        page.goto(running.root)
        expect(page.locator("#fault")).to_have_text(cause)
        assert page.locator("#fault").evaluate(IN_SIGHT)


def test_a_hold_and_notices_leave_the_last_call_and_pause_on_every_screen(hall, browser):
    with hall() as running, screen(browser) as page:
        running.show(12, 0.6, 72, 0.6, -35, 1.0, 47, 0.6, 23, 0.6)
        with open_journal(running.journal) as journal:
            journal.notify("Two balls <b>may</b> have dropped out; compare the rack with the board.")
        running.camera.trouble = "the stream dropped"
        page.goto(f"{running.root}#{running.token}")
        expect(page.locator("#waiting")).to_have_text("Not called yet: 47, 23")
        expect(page.locator("#notices")).to_contain_text("<b>may</b>")
        expect(page.locator("#ball")).to_be_visible()
        expect(page.locator("#stages-title")).to_contain_text("the ball of hold 1")
        for width, height in TELEVISIONS + HANDHELDS:
            page.set_viewport_size({"width": width, "height": height})
            page.evaluate("scrollTo(0, 0)")
            look_at(page, f"monitor-{width}x{height}")
            wanted = ("#last", "#pause", "#ball", "#number", "#enter")
            assert [part for part in wanted if not page.locator(part).evaluate(IN_SIGHT)] == [], width
            assert page.evaluate("document.documentElement.scrollWidth") == width
            page.evaluate("scrollTo(0, 9999)")
            assert [part for part in wanted[:2] if not page.locator(part).evaluate(IN_SIGHT)] == [], width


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
        expect(page.locator("#messages")).to_have_text("61 will be called.")
        expect(page.locator("#last")).to_have_text("12")
        running.ask("resume")
        expect(page.locator("#last")).to_have_text("61")
        expect(page.locator("#waiting")).to_be_hidden()


def test_a_hold_offers_the_correction_and_a_notice_stays_until_it_is_dismissed(hall, browser, until):
    with hall(threshold=0.85) as running, screen(browser, 1180, 820) as page:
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
