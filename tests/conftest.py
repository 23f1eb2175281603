"""Tests render with the font built into Pillow, so that they give the same pictures on every computer."""

import base64
import contextlib
import os
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest
from PIL import ImageFont
from playwright.sync_api import sync_playwright

from numbra import BallReading, Code, Reader
from numbra.cli.app import main
from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import Shot, photograph, random_pose
from numbra.datasets.ball.make import load_make
from numbra.datasets.fonts.catalogue import BUILT_IN, Fonts
from numbra.datasets.fonts.collection import listed_families
from numbra.device.simulator.holder import QUICK_ROLL, HolderScene
from numbra.device.simulator.room import FPS, Room
from numbra.device.simulator.settings import parse_room
from numbra.frontend.ball.outline import Outline
from numbra.frontend.image import save_picture
from numbra.tracking.looks import Detection, Look, Read


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # A whole collection of that one font, so that no command falls back on the computer's fonts.
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        for family in listed_families():
            family.folder.mkdir(parents=True)
        (listed_families()[0].folder / "built-in.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
        for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # test processes share the cores already
            patch.setenv(pool, "1")
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or every command that a test starts compiles numbra
        yield


@pytest.fixture(scope="session")
def reader():
    return Reader()


@pytest.fixture(scope="session")
def fonts():
    return Fonts((BUILT_IN,))


@pytest.fixture(scope="session")
def shoot():
    """Return a function that renders the two exposures of a ball, with print 0 at a given tilt."""

    def shoot(number, make="ring-t", seed=0, tilt=20, shot=None, **damage):
        rng = np.random.default_rng([number, seed])
        make = load_make(make) if isinstance(make, str) else make
        ball = Ball(number, make, BUILT_IN, seed, **damage)
        return photograph(ball, random_pose(ball, rng, tilt), shot or Shot(colour=len(make.ball_colours) > 1), rng)

    return shoot


@pytest.fixture(scope="session")
def as_stored():
    """Return a function that rounds a module's large weights as a model's file does."""

    def as_stored(module):
        for weights in (each.data for each in module.parameters() if each.numel() >= 2000):
            step = weights.abs().amax(tuple(range(1, weights.ndim)), keepdim=True).clamp(min=1e-12) / 127
            weights.copy_((weights / step).round() * step)
        return module

    return as_stored


@pytest.fixture
def ball_file(shoot, tmp_path):
    save_picture(tmp_path / "ball.png", np.minimum(*shoot(47)))
    return tmp_path / "ball.png"


@pytest.fixture(scope="session")
def numbra():
    """Return a function that runs the real command. No run may end in a traceback."""

    def run(*arguments, cwd=None, env=None):
        command = [sys.executable, "-m", "numbra", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | (env or {}))
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def command(monkeypatch, capsys):
    """Return a function like `numbra` that stays in this process, which is much quicker."""

    def run(*arguments, cwd=None):
        monkeypatch.setattr(sys, "argv", ["numbra", *map(str, arguments)])
        with contextlib.chdir(cwd or "."), pytest.raises(SystemExit) as ending:
            main()
        return subprocess.CompletedProcess(sys.argv, ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("Chromium is not installed")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture(scope="session")
def film():
    """Return a function that plays a script on a simulated holder, and returns its frames with their times.

    A number rolls that ball in, and its negative does so with no print in view. A pair names another way for a ball to
    come, and the words are the scene's other acts. `room` lists situations; its spare ball is 58.
    """
    make = load_make("bare").model_copy(update={"prints": 1, "ball_colours": ("#f0d040",)})

    def film(*script, seed=0, room=""):
        rng = np.random.default_rng(seed)
        behind = [Ball(number, load_make("bare"), BUILT_IN, number) for number in (3, 58)]
        scene = HolderScene(Room(behind, rng, parse_room(room.split())), rng)

        def put(place, ball):
            setattr(scene, place, ball)
            return []

        ways = {"roll": scene.roll_in, "swap": lambda ball: scene.roll_in(ball, QUICK_ROLL), "queue": scene.queue_up}
        ways |= {"fingers": scene.hold_up, "thumb": lambda ball: scene.hold_up(ball, thumb=True)}
        ways |= {"there": lambda ball: put("shown", ball)}
        acts = {"turn": lambda: scene.turn(15), "away": lambda: scene.turn(170), "hand": scene.hand}
        acts |= {"cover": lambda: scene.hand(3), "take": lambda: scene.hand(takes=True), "move up": scene.move_up}
        acts |= {"rack": lambda: scene.put_in_rack(len(scene.rack)), "screen": lambda: put("on_screen", scene.shown)}
        acts |= {"pocket": lambda: scene.put_in_rack(len(scene.rack), in_hand=True), "lift thumb": scene.lift_thumb}
        acts |= {"dark": lambda: scene.darken(6), "bump": scene.bump}
        frames = []
        for act in script:
            if isinstance(act, int | tuple):
                way, number = ("roll", act) if isinstance(act, int) else act
                frames += ways[way](scene.posed(Ball(abs(number), make, BUILT_IN, seed), 15 if number > 0 else 170))
            else:
                frames += scene.wait(act) if isinstance(act, float) else acts[act]()
        return [(index / FPS, frame) for index, frame in enumerate(frames)]

    return film


@pytest.fixture(scope="session")
def write_video():
    def write(path, frames):
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), FPS, frames[0][1].shape[1::-1])
        for _, frame in frames:
            writer.write(frame)
        writer.release()
        return path

    return write


@pytest.fixture
def stream():
    """A server of MJPEG on loopback, behind a password. It sends `frame`, and hangs up on None."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            allowed = self.headers["Authorization"] == "Basic " + base64.b64encode(b"hall:s3cret").decode()
            self.send_response(200 if allowed else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                while allowed and (frame := server.frame) is not None:
                    jpeg = cv2.imencode(".jpg", frame)[1].tobytes()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                    self.wfile.write(head.encode() + jpeg + b"\r\n")
                    time.sleep(0.04)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.frame, server.url = None, f"http://hall:s3cret@127.0.0.1:{server.server_port}/video?key=s3cret"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.frame = None
        server.shutdown()


@pytest.fixture(scope="session")
def until():
    """Return a function that waits for a condition, and returns its value."""

    def until(condition):
        deadline = time.monotonic() + 30
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return value

    return until


class ScriptedFace:
    def __init__(self, look):
        self.look = look

    def likeness(self, other):
        return 1.0 if self.look == other.look else 0.1


class ScriptedRoom:
    """Stands in for the detector, and needs no pictures. Its acts yield once for each tenth of a second.

    `balls` has a `Thing` for each place. One that `reads` as None shows no print, and all such look alike.
    """

    HOLDER, QUEUE, SCREEN, SPARE, CLOCK = 300 + 200j, 190 + 200j, 600 + 60j, 60 + 400j, 60 + 60j
    RACK = (500 + 400j, 610 + 400j, 500 + 290j)

    @dataclass(eq=False)
    class Thing:
        number: int
        reads: int | None
        pose: int = 0
        confidence: float = 0.9995

    def __init__(self):
        self.balls, self.hand_at, self.is_dark = {}, None, False
        self.start_afresh()

    def start_afresh(self):
        self._is_first = True

    def look(self, frame, sought):
        if self.is_dark:
            return None
        balls = [self._detect(place, ball) for place, ball in self.balls.items() if place != self.hand_at]
        filled = [place for place in (*self.balls, self.hand_at) if place is not None]
        vacated = [ball for ball in sought if all(abs(ball.place.centre - place) > 45 for place in filled)]
        is_first, self._is_first = self._is_first, False
        return Look(frame.time_s, tuple(balls), tuple(vacated), is_first)

    def _detect(self, place, ball):
        face = ScriptedFace(ball.reads and (ball.number, ball.pose))
        blank = BallReading(code=Code.NO_PRINT, reason="no print shows")
        reading = BallReading(guess=ball.reads, confidence=ball.confidence) if ball.reads else blank
        return Detection(Outline(place.real, place.imag, 50), face, Read(reading, face))

    def wait(self, seconds):
        yield from range(round(10 * seconds))

    def move(self, start, end):
        ball = self.balls.pop(start)
        for share in (0.3, 0.7):
            self.balls[way := start + share * (end - start)] = ball
            yield
            del self.balls[way]
        self.balls[end] = ball

    def roll_in(self, ball, place=HOLDER):
        """A ball that is in the way is pushed out."""
        last = self.balls.pop(place, None)
        for ahead, behind in ((-150j, 0), (-60j, 60j)):
            moving = {place + ahead: ball} | ({place + behind: last} if last else {})
            self.balls |= moving
            yield
            for way in moving:
                del self.balls[way]
        self.balls[place] = ball

    def cover(self, seconds, then=None, place=HOLDER):
        """A hand hides a place, and leaves `then` there, if it is given. False leaves it empty."""
        self.hand_at = place
        yield from self.wait(seconds)
        if then:
            self.balls[place] = then
        elif then is False:
            del self.balls[place]
        self.hand_at = None

    def turn(self, reads, place=HOLDER):
        ball = self.balls[place]
        for _ in range(3):
            ball.reads, ball.pose = reads, ball.pose + 1
            yield

    def darken(self, seconds):
        self.is_dark = True
        yield from self.wait(seconds)
        self.is_dark = False


@pytest.fixture
def scripted_room():
    return ScriptedRoom()
