import shutil
import sqlite3
import threading

import numpy as np
import pytest

from numbra import BallReading, Reader
from numbra.datasets.labels import load_folder
from numbra.device.journal import game_numbers
from numbra.device.journal.database import Database
from numbra.device.journal.journal import open_journal, own_journal
from numbra.device.journal.lock import exclusive
from numbra.device.journal.pictures import Pictures
from numbra.device.journal.records import Pocket, State
from numbra.device.web.report import write_report
from numbra.errors import StationError


def numbers_in(path):
    with open_journal(path) as journal:
        return [draw.number for draw in journal.draws()]


def test_a_copy_of_the_one_file_holds_every_draw(hall, tmp_path):
    hall = hall()
    hall.run_to_draw(3)  # and the journal is never closed, as after kill -9
    shutil.copy(hall.config.journal, tmp_path / "copy.db")
    assert numbers_in(tmp_path / "copy.db") == [12, 35, 47]


def test_backups_taken_while_the_station_draws_are_whole_and_replace_nothing(hall, tmp_path):
    hall, done = hall(), threading.Event()

    def back_up():
        with open_journal(hall.config.journal) as journal:
            for count in range(1000):
                last = done.wait(0.05)
                journal.db.back_up(tmp_path / "copies" / f"{count:03}.db")
                if last:
                    return

    thread = threading.Thread(target=back_up)
    thread.start()
    hall.run_to_draw(5)
    done.set()
    thread.join()
    copies = [numbers_in(path) for path in sorted((tmp_path / "copies").iterdir())]
    assert all(copy == hall.numbers[: len(copy)] for copy in copies)
    assert len(copies[0]) < len(copies[-1]) == 5
    with pytest.raises(StationError, match="exists already"):
        hall.db.back_up(hall.config.journal)


@pytest.mark.parametrize("mishap", ["moved", "deleted", "replaced"])
def test_a_journal_that_loses_its_name_stops_the_station_and_is_rescued(hall, tmp_path, mishap):
    hall = hall()
    path = hall.config.journal

    def meddle():
        if len(hall.numbers) == 2:
            path.unlink() if mishap == "deleted" else path.rename(tmp_path / "moved.db")
            if mishap == "replaced":
                shutil.copy(tmp_path / "moved.db", path)

    with pytest.raises(StationError, match=r"moved, replaced or deleted.* saved as"):
        hall.run_until(meddle)
    assert numbers_in(next(tmp_path.glob("station-rescued-*.db"))) == hall.rig.shown() == [12, 35]


def test_a_draw_names_its_own_stop_and_pictures(hall):
    hall = hall()
    hall.run_to_draw(3)
    draws = hall.journal.draws()
    assert [event.stop for event in hall.journal.events() if event.kind == "draw"] == [draw.stop for draw in draws]
    seen = [Reader().read_ball(*(hall.pictures / name for name in draw.pictures)).number for draw in draws]
    assert seen == [int(case.label) for case in load_folder(hall.pictures).cases] == [12, 35, 47]


def test_a_new_journal_leaves_the_old_pictures_and_their_labels(hall, tmp_path):
    first = hall()
    first.run_to_draw(2)
    before = {path: path.read_bytes() for path in first.pictures.glob("*.png")}
    first.config.journal.rename(tmp_path / "old.db")
    second = hall([70, 58])
    second.run_to_draw(2)
    assert second.ask("correct", sequence=1, number=71) == "ok"
    assert {path: path.read_bytes() for path in before} == before
    assert [case.label for case in load_folder(second.pictures).cases] == ["12", "35", "71", "58"]


def test_the_newest_pictures_are_kept_within_the_cap(hall):
    hall = hall(evidence_mb=0.15)
    hall.run_to_draw(5)
    assert sum(path.stat().st_size for path in hall.pictures.glob("*.png")) <= 150_000
    cases = load_folder(hall.pictures).cases
    assert [case.label for case in cases] == ["58", "70"]
    assert all(path.exists() for case in cases for path in case.paths)


def test_with_no_room_for_pictures_a_held_ball_still_has_them_until_it_is_answered(hall):
    hall = hall([12, -35, 47], evidence_mb=0)
    hall.run_to_draw(3)
    assert [len(look.pictures) for look in hall.journal.looks.of_hold(hall.hold)] == [2, 2, 2]
    hall.ask("void")
    hall.run_to_draw(2)
    assert list(hall.pictures.glob("*.png")) == []


def test_the_size_cap_takes_spare_looks_before_any_draws_last_picture(tmp_path):
    frame = np.random.default_rng(0).integers(0, 256, (100, 100), np.uint8)  # 10 kB
    with own_journal(tmp_path / "station.db", simulated=True, linked=False) as journal:
        pictures, kept = Pictures(journal.db, 0.06), []
        journal.start_game()
        for stop in range(7):
            for _ in range(3):
                pictures.keep(journal.looks.record(stop, BallReading(guess=stop), 1), [frame], wanted=True)
            pictures.finish_pocket(held=False)
            journal.record_pocket(Pocket(stop, 1, State.READ, stop))
            journal.arrive(stop + 1)
            kept.append([[bool(look.pictures) for look in journal.looks.at(each)] for each in range(stop + 1)])
        assert kept[4] == [[False, False, True]] * 5
        assert [looks[-1] for looks in kept[6]] == [False] * 2 + [True] * 5
    assert write_report(tmp_path / "station.db", tmp_path / "game.html").suspect == ()
    assert (tmp_path / "game.html").read_text().count("deleted by the size cap") == 16


def test_the_work_for_a_ball_does_not_grow_with_the_journal(hall):
    """Count SQLite's instructions, and the bytes written to the labels, for one ball before and after 3,000 more."""
    hall, frame = hall(), np.zeros((8, 8), np.uint8)
    journal, pictures = hall.journal, Pictures(hall.db, 500)

    def call_a_ball(stop):
        labels, steps = hall.pictures / "labels.csv", []
        before = labels.stat() if labels.exists() else None
        hall.db._connection.set_progress_handler(lambda: steps.append(1), 1)
        journal.start_game()
        pictures.keep(journal.looks.record(stop, BallReading(guess=5), 1), (frame, frame), wanted=True)
        pictures.finish_pocket(held=False)
        journal.record_pocket(Pocket(stop, game := journal.game().game, State.READ, 5))
        journal.arrive(stop + 1)
        pictures.label_new_draws()
        _ = journal.taken_numbers(game), journal.empties_since(0), journal.draws(game), journal.draws_from(stop)
        journal.end_game(game, "station")
        hall.db._connection.set_progress_handler(None, 1)
        assert not before or (labels.stat().st_ino == before.st_ino and labels.stat().st_size - before.st_size < 200)
        return len(steps)

    call_a_ball(1)
    early = call_a_ball(2)
    many = "WITH RECURSIVE n(i) AS (SELECT 10 UNION SELECT i + 1 FROM n WHERE i < 3010) "
    hall.db.run(
        many + "INSERT INTO pockets (stop, game, state, number, sequence) SELECT i, -i, 'announced', 5, 1 FROM n"
    )
    hall.db.run(many + "INSERT INTO looks SELECT i, '', i, '{}', 1, 100, 'old' || i, 2, NULL, NULL FROM n")
    pictures.take_stock()
    assert call_a_ball(4000) < 1.2 * early


def test_game_numbers_for_the_link_never_repeat_even_if_the_clock_goes_back(tmp_path, monkeypatch):
    first = game_numbers.unused_game_number(tmp_path / "one.db", 0)
    for marker in tmp_path.iterdir():
        marker.unlink()
    second = game_numbers.unused_game_number(tmp_path / "two.db", 0)
    monkeypatch.setattr(game_numbers.time, "time", lambda: 40.0)
    assert 10**8 < first < second < game_numbers.unused_game_number(tmp_path / "three.db", 0) < 2**31


def test_journals_that_do_not_fit_are_refused_and_left_alone(tmp_path):
    with sqlite3.connect(other := tmp_path / "other.db") as db:
        db.execute("CREATE TABLE customers (name)")
    (text := tmp_path / "notes.txt").write_text("not a database, though long enough to be taken for one\n" * 9)
    Database(real := tmp_path / "real.db", owner=True).close()
    newer = Database(tmp_path / "newer.db", owner=True, simulated=True)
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
            Database(path, owner=True, simulated=True)
        assert path.read_bytes() == before


def test_a_second_station_is_refused_under_any_name_of_the_journal(tmp_path):
    (tmp_path / "alias.db").symlink_to(tmp_path / "station.db")
    with exclusive(tmp_path / "station.db"), pytest.raises(StationError, match="another station"):
        exclusive(tmp_path / "alias.db").__enter__()
