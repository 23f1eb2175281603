"""Tests render with the font built into Pillow, so that they give the same pictures on every computer."""

import contextlib
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import ImageFont
from playwright.sync_api import sync_playwright

from numbra import Reader
from numbra.cli.app import main
from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import Shot, photograph, random_pose
from numbra.datasets.ball.make import load_make
from numbra.datasets.fonts.catalogue import BUILT_IN, Fonts
from numbra.datasets.fonts.collection import listed_families
from numbra.frontend.image import save_picture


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
