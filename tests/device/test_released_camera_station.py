"""What the camera station of release 0.2.0 stored, killed in mid-game after a correction."""

import json
import shutil
from dataclasses import asdict

import pytest

from numbra.device.config import load_config
from numbra.device.game.camera_station import CameraStation
from numbra.device.journal.journal import open_journal, own_journal
from numbra.device.web.report import write_report
from numbra.frontend.video import Video


@pytest.fixture
def released(request, tmp_path):
    return shutil.copytree(request.config.rootpath / "tests" / "released" / "0.2.0", tmp_path / "0.2.0")


def test_every_draw_and_picture_is_there(released):
    logged = [json.loads(line) for line in (released / "draws.jsonl").read_text().splitlines()]
    with open_journal(released / "station.db") as journal:
        assert json.loads(json.dumps([asdict(draw) for draw in journal.draws()])) == [
            draw | {"threshold": None} for draw in logged
        ]
    assert write_report(released / "station.db", released / "game.html").suspect == ()


def test_the_game_goes_on_and_the_corrected_ball_in_the_holder_is_no_new_draw(released, film):
    config = load_config(released / "camera.toml")
    with own_journal(config.journal, simulated=True, linked=False) as journal:
        before = journal.draws()
        frames = film(("there", before[1].corrected_from), 1.0, 23, 1.0)
        CameraStation(config, Video(frames), journal).run(lambda: True)
        assert [draw.number for draw in journal.draws()] == [*(draw.number for draw in before), 23]
        assert journal.holds.current() is None
