"""What the station of release 0.1.0 stored, killed in mid-game, and a receiver written to that release's manual."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict

import pytest

from numbra import Reader
from numbra.datasets.labels import load_folder
from numbra.device.config import Overrides, load_config
from numbra.device.journal import schema
from numbra.device.journal.feed import Feed
from numbra.device.journal.journal import open_journal, own_journal
from numbra.device.running import RunOptions
from numbra.device.simulator.simulation import simulate
from numbra.device.web.report import write_report
from numbra.errors import StationError

TABLES = ("station", "games", "moves", "pockets", "looks", "holds", "events", "outbox", "requests")


@pytest.fixture
def released(request, tmp_path):
    for path in (request.config.rootpath / "tests" / "released" / "0.1.0").glob("station*"):
        (shutil.copytree if path.is_dir() else shutil.copy)(path, tmp_path / path.name)
    return tmp_path


@pytest.fixture
def logged(request):
    lines = (request.config.rootpath / "tests" / "released" / "0.1.0" / "draws.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def as_logged(draws, logged):
    return [{key: asdict(draw)[key] for key in logged[0]} for draw in draws]


def shape(path):
    """Return a journal's version and the number of rows in each table."""
    with closing(sqlite3.connect(path)) as db:
        counts = [db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in TABLES]
        return db.execute("PRAGMA user_version").fetchone()[0], counts


def test_the_config_opens_with_its_values(released):
    config = load_config(released / "station.toml")
    assert (config.journal, config.board.port, config.motors.roll) == (released / "station.db", "/dev/ttyACM0", 120)


def test_reading_or_backing_up_the_journal_gives_every_draw_and_does_not_migrate_it(released, logged):
    with open_journal(released / "station.db") as journal:
        assert as_logged(journal.draws(), logged) == logged
        journal.db.back_up(released / "copy.db")
    assert shape(released / "station.db")[0] == 1
    with open_journal(released / "copy.db") as copy:
        assert as_logged(copy.draws(), logged) == logged


def test_migration_keeps_every_row_and_gives_each_draw_its_own_pictures(released, logged):
    _, rows = shape(released / "station.db")
    with own_journal(released / "station.db", simulated=True, linked=True) as journal:
        draws, stops = journal.draws(), [event.stop for event in journal.events() if event.kind == "draw"]
        assert (journal.game().game, journal.game_of(2)) == (2, 2)
    assert shape(released / "station.db") == (schema.VERSION, rows)
    assert (as_logged(draws, logged), stops) == (logged, [draw.stop for draw in draws])
    pairs = [[released / "station-evidence" / name for name in draw.pictures[-2:]] for draw in draws[:6]]
    assert [Reader().read_ball(*pair).number for pair in pairs] == [draw.number for draw in draws[:6]]


@pytest.mark.parametrize("migrated", [False, True])
def test_an_old_game_has_its_report_and_its_events(released, logged, migrated):
    if migrated:
        with own_journal(released / "station.db", simulated=True, linked=True):
            pass
    assert write_report(released / "station.db", released / "game.html", game=2).suspect == ()
    assert "no hash was recorded" in (released / "game.html").read_text()
    with open_journal(released / "station.db") as journal:
        events = Feed(journal.db).after(0, ["draw", "correct"])
        assert [draw.corrected_from for draw in journal.draws() if draw.corrected_from] == [6]
    told = {(event["game"], event["sequence"]): event["number"] for event in events}
    assert told == {(draw["game"], draw["sequence"]): draw["number"] for draw in logged}


def test_a_migration_that_fails_half_way_changes_nothing(released):
    with closing(sqlite3.connect(released / "station.db")) as db:
        db.execute("CREATE TABLE new_looks (x)")
    before = shape(released / "station.db")
    with pytest.raises(StationError, match="new_looks"), own_journal(released / "station.db", True, False):
        pass
    assert shape(released / "station.db") == before
    with closing(sqlite3.connect(released / "station.db")) as db:
        assert "link_game" not in db.execute("SELECT sql FROM sqlite_schema WHERE name = 'games'").fetchone()[0]


def test_a_station_goes_on_in_the_journal_and_its_folder(released, logged, fonts):
    simulate(RunOptions(balls=2), overrides=Overrides(released / "station.db"), fonts=fonts)
    with open_journal(released / "station.db") as journal:
        draws = journal.draws()
    assert (as_logged(draws[:11], logged), [draw.game for draw in draws[11:]]) == (logged, [3, 3])
    assert {case.label for case in load_folder(released / "station-evidence").cases} == {str(d.number) for d in draws}


def test_the_released_receiver_stores_every_draw_of_two_new_journals(request, tmp_path, fonts):
    program = request.config.rootpath / "tests" / "released" / "0.1.0" / "receiver.py"
    command, called = [sys.executable, program, "0", tmp_path / "hall.db"], []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as receiver:
        try:
            link = Overrides(link=receiver.stdout.readline().split()[1])
            for _ in range(2):
                simulate(RunOptions(balls=3, listener=called.append), overrides=link, fonts=fonts)
        finally:
            receiver.terminate()
    draws = [(news.game, news.sequence, news.number) for news in called if hasattr(news, "sequence")]
    with closing(sqlite3.connect(tmp_path / "hall.db")) as hall:
        assert hall.execute("SELECT * FROM draws ORDER BY rowid").fetchall() == draws
    assert len(draws) == 6
