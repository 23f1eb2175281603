"""The parts of `numbra hall`: its folder, the test ball, the upright picture, and what its servers give away."""

import json
import os
import socket
import subprocess
import sys
import time

import cv2
import httpx
import numpy as np
import pytest

from numbra import UsageError
from numbra.device.hall.folder import NIGHT_OVER_S, HallFolder
from numbra.device.hardware.ball_trial import try_ball
from numbra.device.journal.records import Look
from numbra.device.web.portrait import portrait
from numbra.frontend.image import save_picture


def test_a_restart_goes_on_with_the_night_and_a_later_start_begins_another(tmp_path):
    folder = HallFolder(tmp_path, simulated=False)
    (last := tmp_path / "night-2026-05-04-2359.db").touch()
    assert folder.tonight() == last != HallFolder(tmp_path, simulated=True).tonight()
    os.utime(last, (time.time() - NIGHT_OVER_S - 1,) * 2)
    assert folder.tonight() != last


def test_damaged_choices_are_named_and_not_quoted(tmp_path):
    (tmp_path / "choices.json").write_text('{"format": 2, "camera": {"device": "rtsp://a:s3cret@cam", "x": 1}}')
    with pytest.raises(UsageError, match=r"choices\.json is damaged, or from a newer") as error:
        HallFolder(tmp_path, simulated=False)
    assert "s3cret" not in str(error.value)


def widened(picture, margin):
    return cv2.copyMakeBorder(picture, *(margin,) * 4, cv2.BORDER_REPLICATE)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda picture: picture, "It reads 47, and is large, sharp"),
        (lambda picture: widened(cv2.resize(picture, (160, 120)), 20), "too small: it is"),
        (lambda picture: widened(picture, 900), "too small for so wide a view"),
        (lambda picture: cv2.GaussianBlur(picture, (0, 0), 3), "is blurred"),
        (lambda picture: cv2.flip(picture, 1), "is mirrored"),
        (lambda picture: picture // 50, "too dark"),
    ],
)
def test_the_test_ball_is_judged_in_plain_words(film, reader, spoil, words):
    trial = try_ball(spoil(film(("there", 47), 0.1)[0][1]), reader)
    assert (words in trial.words, trial.is_good) == (True, words.startswith("It reads"))


@pytest.mark.parametrize(("number", "upside_down"), [(60, 9), (47, None), (88, None)])
def test_a_balls_picture_is_the_same_way_up_however_it_lay(shoot, reader, tmp_path, number, upside_down):
    def shown(quarters, called):
        picture = np.ascontiguousarray(np.rot90(np.minimum(*shoot(number, "ring-underline", tilt=0)), quarters))
        save_picture(tmp_path / "ball.png", picture)
        ball = reader.read_ball(picture)
        look = Look(1, 1, number, None, ("ball.png",), (*ball.centre, ball.radius))
        return portrait(tmp_path, [look], called, reader)

    def likeness(one, other):
        return np.corrcoef(one[140:340, 140:340].ravel(), other[140:340, 140:340].ravel())[0, 1]

    upright = shown(0, number)
    assert min(likeness(upright, shown(quarters, number)) for quarters in (1, 2, 3)) > 0.8
    assert upright[300:325, 210:270].max((1, 2)).min() < 100  # the underline is level, and below the digits
    if upside_down:
        assert likeness(upright[::-1, ::-1], shown(1, upside_down)) > 0.8


@pytest.fixture
def simulated(tmp_path):
    """A client of `numbra hall --simulate`, with the token. The port after its own is free too."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1] - 1
    command = [sys.executable, "-m", "numbra", "hall", "--simulate", "--port", str(port)]
    opener = f"{sys.executable} -c \"import sys; open('opened', 'w').write(sys.argv[1])\" %s"
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path), "BROWSER": opener}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, cwd=tmp_path) as process:
        root, token = process.stdout.readline().strip().split("#")
        with httpx.Client(base_url=root, headers={"X-Token": token}, trust_env=False, timeout=30) as client:
            yield client
        process.terminate()
    assert process.returncode == 0


def test_the_simulated_hall_opens_its_page_calls_balls_and_shares_only_the_flashboard(simulated, until, tmp_path):
    client, opened = simulated, tmp_path / "opened"
    assert until(lambda: opened.exists() and opened.read_text()) == f"{client.base_url}#{client.headers['X-Token']}"
    shared = client.base_url.copy_with(port=client.base_url.port + 1)
    with pytest.raises(httpx.ConnectError):
        client.get(shared)
    for path in ("hall/cameras", "hall/camera.jpg", "hall/trial", "hall/nights", "hall/cards.pdf", "hall/report.html"):
        assert client.get(path, headers={"X-Token": ""}).status_code == 403
    assert client.post("hall", json={"shared": True}, headers={"X-Token": ""}).status_code == 403
    assert client.post("hall", json={"shared": True}).is_success
    assert client.post("request", json={"action": "start", "plan": {"balls": 75}}).is_success

    until(lambda: client.get(shared.join("state")).json()["draws"])
    state = client.get(shared.join("state")).json()
    assert (state["operator"], "hall" in state, "hold" in state, len(state["numbers"])) == (False, False, False, 75)
    assert "board.js" in client.get(shared).text
    assert {client.get(shared.join(path)).status_code for path in ("live.jpg", "monitor.js", "hall/nights")} == {404}
    assert client.post(shared.join("request"), json={"action": "end", "game": 1}).status_code == 404
    client.post("hall", json={"shared": False})
    with pytest.raises(httpx.TransportError):
        client.get(shared)
    choices = tmp_path / "numbra" / "hall" / "simulation" / "choices.json"
    assert (json.loads(choices.read_text())["format"], choices.stat().st_mode & 0o077) == (1, 0)


def test_a_camera_that_cannot_be_one_is_refused(command, tmp_path, ball_file):
    for source, cause in ((ball_file, "needs a webcam or a stream"), ("ftp://a:s3cret@cam", "must start with rtsp")):
        done = command("hall", "--camera", source, "--folder", tmp_path / "hall", "--port", 0, "--no-browser")
        assert (done.returncode, cause in done.stderr, "s3cret" in done.stderr) == (2, True, False)
