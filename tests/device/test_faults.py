import sqlite3

import pytest

from numbra.device.game.commands import Desk
from numbra.device.journal.database import Database, exclusive
from numbra.device.journal.requests import Request
from numbra.errors import StationError

ALL = [12, 35, 47, 58, 70]


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("jam", "jammed"),
        ("sensor", "Hall sensor missed"),
        ("reset", "reset and lost its position"),
        ("alarm", "ALARM:1"),
        ("garble", "garbled"),
        ("unplug", "port is gone"),
        ("freeze", "frozen"),
        ("lamp", "lamp bank"),
    ],
)
def test_a_fault_is_named_and_recovered_from(hall, fault, cause):
    hall = hall()

    def done():
        if len(hall.numbers) == 2 and not hall.rig.injected():
            hall.rig.inject(fault)
        return len(hall.numbers) == 5

    hall.run_until(done)
    assert hall.numbers == ALL
    assert cause in hall.events("fault")[0]


def test_a_jam_that_stays_ends_in_a_safe_stop_and_a_restart_goes_on(hall):
    hall = hall()
    hall.run_to_draw(2)
    with pytest.raises(StationError, match="jammed"):
        hall.run_until(lambda: setattr(hall.rig.board, "jam_after", 0))
    assert hall.events("fault")[-1].startswith("STOPPED")
    assert not any((hall.rig.board.lamp_a, hall.rig.board.lamp_b, hall.rig.board.motions))
    hall.run_to_draw(5)
    assert hall.numbers == ALL


def test_a_full_disk_ends_in_a_safe_stop_and_loses_nothing(hall):
    hall = hall()
    hall.run_to_draw(1)
    hall.db.run("PRAGMA max_page_count = 1")
    with pytest.raises(StationError, match="disk is full"):
        hall.run_until(lambda: False)
    hall.db.run("PRAGMA max_page_count = 100000")
    hall.run_to_draw(5)
    assert hall.numbers == ALL


def test_frames_that_cannot_be_written_stop_the_station_with_the_cause(hall):
    hall = hall()
    hall.run_until(hall.journal.game)
    folder, last = hall.config.journal.with_name("station-evidence"), hall.db.value("SELECT max(id) FROM looks")
    folder.mkdir()
    for look in range(last + 1, last + 9):
        (folder / f"look{look:08}_a.png").symlink_to("/dev/full")
    with pytest.raises(StationError, match="No space left"):
        hall.run_until(lambda: False)


def crash_in_a_move(hall, monkeypatch, move, degrees):
    """Have the station die in one half of a quarter turn, once the carousel has gone `degrees` of it."""

    def die():
        hall.machine.board.move("X", degrees, 5000)
        hall.rig.power_cut()
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(hall.machine, move, die)
        hall.run_until(lambda: False)


@pytest.mark.parametrize(
    ("move", "degrees"),
    [
        ("leave_stop", 0),
        ("leave_stop", 20),
        ("leave_stop", 45),
        *(("seek_next_stop", part) for part in (0, 30, 45, 58)),
    ],
)
def test_a_power_cut_anywhere_in_a_turn_loses_and_repeats_nothing(hall, monkeypatch, move, degrees):
    hall = hall()
    hall.run_to_draw(2)
    crash_in_a_move(hall, monkeypatch, move, degrees)
    hall.run_to_draw(5)
    assert (hall.numbers, hall.events("hold")) == (ALL, [])


@pytest.mark.parametrize(("degrees", "seen"), [(20, 35), (58, 47)])
def test_position_that_the_camera_cannot_settle_is_held_for_the_operator(hall, monkeypatch, degrees, seen):
    hall = hall([12, -35, -47, 58])
    hall.run_to_draw(2)
    Desk(hall.journal, frozenset(range(91))).carry_out(Request(action="number", number=35, hold=1), "operator")
    crash_in_a_move(hall, monkeypatch, "seek_next_stop", degrees)
    hall.run_to_draw(4)
    assert (hall.numbers, hall.journal.hold().code, hall.rig.ball_under_camera()) == ([12], "position", seen)
    assert hall.ask("number", number=seen) == "ok"
    hall.run_to_draw(3)
    if seen == 35:
        assert hall.ask("number", number=47) == "ok"
    hall.run_to_draw(4)
    assert hall.numbers == [12, 35, 47, 58]


def test_carousel_turned_by_hand_while_off_is_noticed(hall):
    hall = hall()
    hall.run_until(lambda: hall.db.value("SELECT 1 FROM pockets WHERE number = 35"))
    for _ in range(90):
        hall.rig.carousel.turn(1)
    hall.run_to_draw(5)
    assert "last saw ball 35, and now sees ball 47" in hall.journal.hold().reason
    assert hall.ask("number", number=47) == "ok"
    hall.run_to_draw(5)
    assert hall.numbers == ALL


def test_journals_that_do_not_fit_are_refused_and_left_alone(tmp_path):
    with sqlite3.connect(other := tmp_path / "other.db") as db:
        db.execute("CREATE TABLE customers (name)")
    (text := tmp_path / "notes.txt").write_text("not a database, though long enough to be taken for one\n" * 9)
    Database(real := tmp_path / "real.db", create=True).close()
    newer = Database(tmp_path / "newer.db", create=True, simulated=True)
    newer.run("PRAGMA user_version = 99")
    newer.close()
    for path, cause in (
        (other, "not a numbra"),
        (text, "not a database"),
        (real, "real draws"),
        (newer.path, "99 is newer"),
    ):
        before = path.read_bytes()
        with pytest.raises(StationError, match=cause):
            Database(path, create=True, simulated=True)
        assert path.read_bytes() == before


def test_a_second_station_is_refused_under_any_name_of_the_journal(tmp_path):
    (tmp_path / "alias.db").symlink_to(tmp_path / "station.db")
    with exclusive(tmp_path / "station.db"), pytest.raises(StationError, match="another station"):
        exclusive(tmp_path / "alias.db").__enter__()
