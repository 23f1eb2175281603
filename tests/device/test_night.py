"""A whole night of `numbra hall`, played through its pages alone, with a camera on loopback."""

import os
import re
import subprocess
import sys
import threading
from collections import deque
from contextlib import ExitStack, closing
from datetime import datetime, timedelta, timezone
from itertools import count

import cv2
import httpx
import numpy as np
import pypdfium2
import pytest
from playwright.sync_api import expect

from numbra.device.hall.cards import deal_cards

SIZES = {"phone": (390, 760), "tablet": (820, 1100), "tv": (1920, 1080)}
ZONE = timezone(timedelta(hours=5, minutes=45))
PRIZE = "<b>£20</b> & a ham"
FITS = "() => document.documentElement.scrollWidth <= innerWidth"


class Night:
    """`page` is the operator's. The camera mirrors its picture, and the holder is a quarter of what it sees."""

    def __init__(self, stack, browser, stream, film, folder):
        self.stack, self.stream, self.film, self.folder = stack, stream, film, folder
        self.context = stack.enter_context(closing(browser.new_context(viewport={"width": 1180, "height": 820})))
        self.errors, self.port = [], 0
        self.context.on("weberror", lambda error: self.errors.append(error.error))
        self.page = self.context.new_page()
        self.page.on("dialog", lambda box: box.accept())
        self.empty = film(0.1)[0][1]
        self.waiting, is_over = deque([self.empty]), threading.Event()
        camera = threading.Thread(target=self._play, args=(is_over,))
        camera.start()
        stack.callback(camera.join)
        stack.callback(is_over.set)

    def _play(self, is_over):
        """The last frame stays. Its border flickers, as a camera that repeats one picture is taken for frozen."""
        for tick in count():
            if self.waiting:
                holder = self.waiting.popleft()[:, ::-1]
            border = (90 + tick % 2,) * 3
            self.stream.frame = cv2.copyMakeBorder(holder, 40, 200, 240, 80, cv2.BORDER_CONSTANT, value=border)
            if is_over.wait(0.1):
                return

    def start(self):
        command = [sys.executable, "-m", "numbra", "hall", "--folder", self.folder, "--port", self.port, "--no-browser"]
        environment = os.environ | {"TZ": "<+0545>-5:45"}
        self.process = subprocess.Popen(map(str, command), stdout=subprocess.PIPE, text=True, env=environment)
        self.stack.enter_context(self.process)
        self.stack.callback(self.process.kill)
        self.address = self.process.stdout.readline().strip()
        self.port = httpx.URL(self.address).port

    def clear_holder(self):
        self.waiting.append(self.empty)

    def show(self, number):
        self.waiting.extend(frame for _, frame in self.film(0.5, number, 0.1))

    def call(self, *numbers):
        for number in numbers:
            self.show(number)
            expect(self.page.locator("#last")).to_have_text(str(number))

    def type_in(self, *numbers):
        for number in numbers:
            self.page.fill("#typed", str(number))
            self.page.press("#typed", "Enter")
        expect(self.page.locator("#last")).to_have_text(str(numbers[-1]))

    def check(self, field, typed):
        self.page.fill(field, typed)
        self.page.press(field, "Enter")

    def look_at(self, page, name):
        """No page may be wider than its screen. SCREENSHOTS names a folder for their pictures."""
        usual = page.viewport_size
        page.evaluate("scrollTo(0, 0)")
        for size, (width, height) in SIZES.items():
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(FITS), (name, size)
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{name}-{size}.png", full_page=name != "report")
        page.set_viewport_size(usual)


@pytest.fixture
def night(browser, stream, film, tmp_path):
    expect.set_options(timeout=30_000)
    with ExitStack() as stack:
        yield Night(stack, browser, stream, film, tmp_path / "hall")
    expect.set_options(timeout=None)


def numbers_in(*rows):
    return [number for row in rows for number in row if number]


def set_up(night):
    page = night.page
    night.show(47)
    page.goto(night.address)
    night.check("#address", "ftp://camera")
    expect(page.locator("#messages")).to_contain_text("must start with rtsp://")
    night.check("#address", night.stream.url)
    expect(page.locator("#trial")).to_contain_text("The picture is mirrored")
    page.click("#mirror")
    expect(page.locator("#trial")).to_contain_text("It reads 47, and is large, sharp")
    page.locator("#preview").scroll_into_view_if_needed()
    preview = page.locator("#preview").bounding_box()
    for act, (x, y) in ((page.mouse.down, (245, 45)), (page.mouse.up, (555, 275))):
        page.mouse.move(preview["x"] + preview["width"] * x / 640, preview["y"] + preview["height"] * y / 480)
        act()
    expect(page.locator("#whole")).to_be_enabled()
    assert "s3cret" not in page.content()
    night.look_at(page, "setup")
    night.clear_holder()
    expect(page.locator("#trial")).to_contain_text("No ball is seen")
    page.click("#set-up")


def print_cards(night):
    night.page.click("#open-cards")
    night.page.fill("#card-count", "12")
    with night.page.expect_download() as download:
        night.page.click("#cards button")
    expect(night.page.locator("#series")).to_have_value("2")
    night.look_at(night.page, "cards")
    pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(download.value.path())]
    assert re.findall(r"Card (\S+)", " ".join(pages)) == [card.number for card in deal_cards(90, 12)]


def share(night):
    night.page.click("#open-sharing")
    night.page.click("#share")
    expect(night.page.locator("#share")).to_have_text("Stop sharing")
    night.look_at(night.page, "sharing")
    for figure in night.page.locator("#addresses figure").all():
        code = cv2.imdecode(np.frombuffer(figure.locator("img").screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
        assert cv2.QRCodeDetector().detectAndDecode(code)[0] == figure.locator("strong").inner_text()


def play_90_balls(night, board):
    page, ticket = night.page, deal_cards(90, 1)[0]
    top, middle, bottom = (numbers_in(row) for row in ticket.rows)
    page.get_by_label("Prize").first.fill(PRIZE)
    page.get_by_label("Remove").nth(1).click()
    night.look_at(page, "plan-90")
    page.click("#play")
    expect(board.locator("#stage")).to_have_text(f"One line{PRIZE}")
    night.type_in(bottom[0])  # the station would hold this 7, as it is a lone digit on the only print
    night.call(*bottom[1:4])
    night.look_at(page, "game-90")
    night.look_at(board, "board-90")

    page.click("#claim")
    night.check("#card-number", ticket.number.replace("0001", "0010"))
    expect(page.locator("#messages")).to_contain_text("it is mistyped")
    night.check("#card-number", ticket.number)
    for screen in (page.locator("#checked"), board.locator("#claim")):
        expect(screen).to_contain_text(f"No win: {bottom[4]} has not been called.")
        expect(screen.locator(".marked")).to_have_text([str(number) for number in bottom[:4]])
    night.look_at(board, "board-false")
    page.get_by_role("button", name="No win: resume the game").click()
    expect(page.locator("#state")).to_have_text("watching")
    night.call(bottom[4])

    page.click("#claim")
    night.check("#card-number", ticket.number.replace("-", ""))
    expect(board.locator("#verdict")).to_have_text(f"A win on call 5, with {bottom[4]}.")
    expect(board.locator("#claim .lit")).to_have_text(str(bottom[4]))  # it is still in the holder
    night.show(bottom[1])
    expect(board.locator("#claim .lit")).to_have_text([str(bottom[1]), str(bottom[4])])
    night.process.kill()
    expect(board.locator("#offline")).to_be_visible()
    night.start()
    expect(board.locator("#offline")).to_be_hidden()
    expect(board.locator("#claim .lit")).to_have_text([str(bottom[1]), str(bottom[4])])
    page.goto(night.address)
    page.click("#notices button")
    night.look_at(board, "board-win")
    page.click("#checking summary")
    for number in bottom:
        page.locator("#keys").get_by_role("button", name=str(number), exact=True).click()
    page.locator("#bought-form").get_by_role("button", name="Check").click()
    expect(board.locator("#winners")).to_have_text("Winners so far: 2")
    night.look_at(page, "claim-90")
    page.get_by_role("button", name="Share it among 2 winners, and play for Full house").click()

    expect(board.locator("#stage")).to_have_text("Full house")
    night.type_in(*top, *middle[:-1])
    night.call(middle[-1])
    page.click("#claim")
    night.check("#card-number", ticket.number)
    page.get_by_role("button", name="Award it, and end the game").click()
    expect(board.locator("#state")).to_contain_text("game over")
    night.clear_holder()


def play_75_balls(night, board):
    page, card = night.page, deal_cards(75, 1)[0]
    needed = [card.rows[0][2], card.rows[1][1], card.rows[1][3]]
    page.select_option("#balls", "75")
    page.get_by_label("Pattern", exact=True).select_option("Draw a pattern…")
    for cell in ("N1", "I2", "G2"):
        page.get_by_label(cell).click()
    page.get_by_label("Name", exact=True).fill("Roof <i>")
    night.look_at(page, "plan-75")
    page.click("#start")
    expect(board.locator("#stage-name")).to_have_text("Roof <i>")
    expect(board.locator("#pattern .on")).to_have_count(3)
    night.call(*needed)
    expect(board.locator("#call")).to_have_text(f"G{needed[-1]}")
    night.look_at(board, "board-75")
    page.click("#claim")
    night.check("#card-number", card.number)
    expect(board.locator("#verdict")).to_have_text(f"A win on call 3, with {needed[-1]}.")
    night.look_at(board, "board-claim-75")
    night.look_at(page, "claim-75")
    page.click("#settle")
    expect(page.locator("#progress")).to_have_text("3 drawn in game 2 (ended)")


def read_report(night, began):
    page = night.page
    page.click("#open-reports")
    with page.expect_download() as download:
        page.click("#nights button")
    night.look_at(page, "reports")
    download.value.save_as(night.folder / "report.html")
    page.goto((night.folder / "report.html").as_uri())
    night.look_at(page, "report")
    rows = [row.locator("td").all_inner_texts() for row in page.locator("#games tbody tr").all()]
    assert [(stage.strip(), prize, won.count("A win")) for *_, stage, prize, won in rows] == [
        ("1: One line", PRIZE, 2),
        ("2: Full house", "", 1),
        ("1: Roof <i>", "", 1),
    ]
    started = re.search(r"started at (.*?) \(UTC\+05:45\)", page.inner_text("#game-1"))[1]
    assert began <= datetime.fromisoformat(started).replace(tzinfo=ZONE) <= datetime.now(ZONE)
    assert page.locator("#claims-1 td:last-child").all_inner_texts() == ["refused", "awarded", "awarded", "awarded"]
    assert [page.locator(f"#draws-{game} tbody tr").count() for game in (1, 2)] == [15, 3]
    assert (page.locator("#draws-1 img").count(), page.locator("[id^=holds]").count()) == (5, 0)
    assert "started during game 1" in page.inner_text("#course-1")


def test_a_whole_night_is_played_through_the_pages(night):
    began = datetime.now(ZONE).replace(microsecond=0)
    night.start()
    set_up(night)
    print_cards(night)
    share(night)
    with night.page.expect_popup() as popup:
        night.page.click("#open-board")
    play_90_balls(night, popup.value)
    play_75_balls(night, popup.value)
    read_report(night, began)
    assert night.errors == []
