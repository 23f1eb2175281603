"""Reading, watching, serving and labelling on Windows."""

import json

import httpx
import numpy as np
import pytest

from numbra.datasets.labels import load_folder
from numbra.datasets.sudoku.page import page_case
from numbra.frontend.image import save_picture

IMPORT_ALL = """
import pkgutil, sys, numbra
print(sys.platform)
for module in pkgutil.walk_packages(numbra.__path__, "numbra."):
    try:
        module.name.endswith("__main__") or __import__(module.name)
    except ModuleNotFoundError as error:
        if error.name in sys.stdlib_module_names:
            print(module.name)
"""


def with_drive(path):
    return "Z:" + str(path).replace("/", "\\")


def test_the_version_is_shown(start, command):
    assert start("--version").finish().out == command("--version").stdout


def test_only_the_carousels_simulator_needs_a_module_of_unix(python):
    platform, *modules = python("-c", IMPORT_ALL).finish().out.split()
    assert platform == "win32"
    assert modules == [f"numbra.device.simulator.{name}" for name in ("remote", "rig", "simulation")]


def test_a_ball_is_read_and_explained(start, ball_file, folder):
    picture = ball_file.rename(folder / "球.png")
    done = start("ball", with_drive(picture), "--json", "--explain", "为什么.png").finish()
    assert json.loads(done.out)["number"] == 47
    assert (folder / "为什么.png").read_bytes().startswith(b"\x89PNG")
    assert "47" in start("ball", "球.png").finish().out


def test_a_sudoku_is_read_as_on_linux(start, command, fonts, folder):
    save_picture(folder / "page.jpg", page_case("photo", fonts, np.random.default_rng(1), wear=0).picture)
    expected = command("sudoku", "page.jpg", "--solve", cwd=folder)
    assert start("sudoku", "page.jpg", "--solve").finish().out == expected.stdout


def test_a_video_file_is_watched(start, film, write_video, folder):
    video = write_video(folder / "游戏.avi", film(47, 0.5, 23, 0.5))
    lines = start("watch", with_drive(video), "--json").finish().out.splitlines()
    assert [json.loads(line)["number"] for line in lines] == [47, 23]


def test_a_stream_is_watched_until_ctrl_c(start, film, stream):
    stream.frame = film(47, 0.1)[-1][1]
    watch = start("watch", stream.url, "--json")
    assert json.loads(watch.until(lambda: watch.out))["number"] == 47
    watch.press_ctrl_c().finish()


def test_a_camera_that_does_not_open_is_named_without_its_password(start, stream):
    assert "the camera 9 does not open" in start("watch", 9).finish(2).err
    done = start("watch", stream.url.replace("hall:", "guest:")).finish(2)
    assert "does not open" in done.err
    assert "s3cret" not in done.out + done.err


@pytest.mark.parametrize("key", ["SIGINT", "SIGBREAK"])
def test_ctrl_c_and_ctrl_break_end_a_command_cleanly(python, key):
    script = f"""
import signal, threading, time
from numbra.cli.signals import stoppable
with stoppable():
    threading.Timer(0.3, signal.raise_signal, [signal.{key}]).start()
    while True:
        time.sleep(0.1)
print("cleaned up")
"""
    assert python("-c", script).finish().out == "cleaned up\n"


def test_a_picture_is_read_over_http(start, ball_file):
    server = start("serve", "--port", 0)
    address = server.until(lambda: server.out).strip()
    assert httpx.post(f"{address}ball", content=ball_file.read_bytes(), timeout=60).json()["number"] == 47
    assert httpx.get(address).headers["content-type"].startswith("text/html")
    server.press_ctrl_c().finish()


def test_a_label_is_saved(start, ball_file, folder, browser):
    ball_file.rename(folder / "球.png")
    labeller = start("label", with_drive(folder))
    with browser.new_page() as page:
        page.goto(labeller.until(lambda: labeller.out).strip())
        page.get_by_text("球.png").wait_for()
        page.keyboard.type("91\n")
        labeller.until((folder / "labels.csv").exists)
    assert [(case.paths[0].name, case.label) for case in load_folder(folder).cases] == [("球.png", "91")]
    labeller.press_ctrl_c().finish()
