"""Both stations on Windows. Wine and Linux do not see each other's locks, so only Windows opens a live journal."""

import json
import os
import re
import select
import tty
from pathlib import Path

import httpx
import pytest

from numbra.datasets.labels import load_folder
from numbra.device.hardware.grbl import RESET

DEVICES = Path(__file__).parents[2] / ".venv" / "windows" / "wine" / "dosdevices"
HOLD_OPEN = "import sys; file = open(sys.argv[1]); print('open', flush=True); input()"


def calls(station):
    return [json.loads(line)["number"] for line in station.out.splitlines()]


def monitor_of(station):
    return station.until(lambda: re.search(r"Monitor: (\S+)#(\S+)", station.err)).groups()


def test_a_camera_game_outlives_a_kill_and_a_spreadsheet(start, python, film, stream, folder, browser):
    (folder / "station.toml").write_text(f"[camera]\ndevice = '{stream.url}'")
    pictures = {number: film(number, 0.1)[-1][1] for number in (47, 23, 72, 15)}

    def show(number, station):
        stream.frame = pictures[number]
        station.until(lambda: number in calls(station))

    stream.frame = pictures[47]
    first = start("station", "run", "--monitor", "--port", 0, "--json")
    _, token = monitor_of(first)
    first.until(lambda: "ball 47 was in view" in first.err)  # it was not seen to arrive
    start("station", "resolve", 47, "--hold", 1).finish()
    first.until(lambda: calls(first))
    show(23, first)
    assert "another station is running" in start("station", "run").finish(2).err
    first.kill()
    assert "no station is running" in start("station", "call", 5).finish(2).err

    spreadsheet = python("-c", HOLD_OPEN, "station-evidence/labels.csv")
    spreadsheet.until(lambda: spreadsheet.out)
    second = start("station", "run", "--monitor", "--port", 0, "--json")
    address, _ = monitor_of(second)
    second.until(lambda: httpx.get(f"{address}live.jpg", headers={"X-Token": token}, timeout=60).is_success)
    assert "holds 2 draws" in start("station", "backup", "备份/copy.db").finish().out
    show(72, second)
    spreadsheet.kill()
    show(15, second)
    with browser.new_page() as page:
        page.goto(f"{address}#{token}")
        page.get_by_role("button", name="Pause").click()
        second.until(lambda: "PAUSED" in second.err)
        second.press_ctrl_c().finish()

    assert (calls(first), calls(second)) == ([47, 23], [72, 15])
    assert "hold:" not in second.err
    draws = [json.loads(line) for line in start("station", "log", "--json").finish().out.splitlines()]
    assert [(draw["sequence"], draw["number"]) for draw in draws] == [(1, 47), (2, 23), (3, 72), (4, 15)]
    assert {case.label for case in load_folder(folder / "station-evidence").cases} == {"47", "23", "72", "15"}
    assert "holds the 4 draws" in start("station", "report").finish().out


def test_the_simulated_hall_plays_and_cleans_up(start):
    done = start("station", "run", "--simulate", "--camera-only", "--balls", 3, "--json").finish()
    summary = json.loads(done.out.splitlines()[-1])
    assert [summary[count] for count in ("balls", "wrong", "lost", "duplicated")] == [3, 0, 0, 0]
    scratch = re.search(r"the journal is C:(.*)\\station.db, and is temporary", done.err)[1]
    scratch = DEVICES / "c:" / scratch.replace("\\", "/").lstrip("/")
    assert (scratch.parent.exists(), scratch.exists()) == (True, False)


def test_the_hall_lists_its_cameras_remembers_a_stream_and_shares_its_flashboard(start, film, stream, browser):
    stream.frame = film(47, 0.1)[-1][1]
    first = start("hall", "--folder", "hall", "--port", 0, "--no-browser")
    address = first.until(lambda: first.out.strip())
    root, token = address.split("#")
    assert httpx.get(f"{root}hall/cameras", headers={"X-Token": token}, timeout=60).json() == []
    with browser.new_page() as page:
        page.goto(address)
        page.fill("#address", stream.url)
        page.press("#address", "Enter")
        page.get_by_text("It reads 47").wait_for()
        page.click("#set-up")
        page.click("#open-sharing")
        page.click("#share")
        page.get_by_text("Stop sharing").wait_for()
    first.kill()
    second = start("hall", "--folder", "hall", "--port", 0, "--no-browser")
    root, token = second.until(lambda: second.out.strip()).split("#")
    hall = httpx.get(f"{root}state", headers={"X-Token": token}, timeout=60).json()["hall"]
    assert (hall["device"], hall["setting_up"], hall["shared"]) == (
        f"http://127.0.0.1:{stream.server_port}",
        False,
        True,
    )
    second.press_ctrl_c().finish()


def test_the_simulated_hall_calls_a_game_and_checks_a_printed_card(start, browser):
    printed = start("cards", "--balls", 90, "--count", 6, "--out", "cards.pdf", "--json").finish()
    hall = start("hall", "--simulate", "--folder", "hall", "--port", 0, "--no-browser")
    with browser.new_page() as page:
        page.goto(hall.until(lambda: hall.out.strip()))
        page.click("#play")
        page.locator("#board .drawn").first.wait_for()
        page.click("#claim")
        page.fill("#card-number", json.loads(printed.out.splitlines()[0])["card"])
        page.press("#card-number", "Enter")
        page.get_by_text("not been called").wait_for()
        page.click("#open-reports")
        with page.expect_download() as download:
            page.click("#nights button")
        assert "901-0001-18" in download.value.path().read_text("utf-8")
    hall.press_ctrl_c().finish()


@pytest.mark.parametrize("arguments", [("run", "--simulate"), ("doctor", "--simulate"), ("rig", "rig")])
def test_the_carousels_simulator_says_what_to_use_instead(start, arguments):
    assert "--camera-only" in start("station", *arguments).finish(2).err


@pytest.fixture
def com_port():
    """Return a function that makes a COM port, and returns its other end."""
    ends = []

    def com_port(name):
        other_end, port = os.openpty()
        ends.extend([other_end, port])
        tty.setraw(port)
        (DEVICES / name).unlink(missing_ok=True)
        (DEVICES / name).symlink_to(os.ttyname(port))
        return other_end

    yield com_port
    for end in ends:
        os.close(end)


def test_the_motor_board_and_the_link_are_written_to_on_com_ports(start, com_port, folder):
    """Replies are not tried, as Wine takes a read that times out for an error."""
    (folder / "station.toml").write_text("[board]\nport = 'COM77'\n[camera]\ndevice = 9\n[link]\nurl = 'COM78'")
    board, server = com_port("com77"), com_port("com78")
    done = start("station", "doctor").finish(1)
    assert select.select([board, server], [], [], 0)[0] == [board, server], done.out
    assert os.read(board, 1) == RESET
    assert b"$" in os.read(server, 100)
