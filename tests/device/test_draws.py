"""No draw is lost, dropped by a server as a repeat, or left standing when it is false."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from numbra.device.config import GameSettings, ReadingSettings
from numbra.device.journal.game_numbers import unused_game_number
from numbra.device.journal.journal import own_journal
from numbra.device.journal.mark import Mark
from numbra.device.journal.records import OPERATOR, Pocket, State
from numbra.device.simulator.simulation import Simulation
from numbra.device.simulator.stand_in import end_open_game
from numbra.device.web.report import write_report


def call(journal, *numbers):
    """Call some balls, and return what identifies each of their messages to a server."""
    told = []
    for number in numbers:
        stop = journal.next_stop()
        journal.record_pocket(Pocket(stop, journal.last_game(), State.READ, number, source=OPERATOR))
        journal.arrive(stop + 1)
    while message := journal.outbox.first():
        event = journal.feed.of_message(*message)
        if event["kind"] == "draw" and event["number"] in numbers:
            told += [("message", message.number), ("event", event["id"]), (event["game"], event["sequence"])]
        journal.outbox.remove(message.number)
    return told


@pytest.mark.parametrize("on_another_computer", [False, True])
def test_a_restored_backup_reuses_no_number_that_the_server_has_had(tmp_path, on_another_computer):
    path, backup, told = tmp_path / "station.db", tmp_path / "backup.db", []
    with own_journal(path, simulated=False, linked=True) as journal:
        Mark(journal).check()
        journal.start_game()
        told += call(journal, 1, 2)
        journal.db.back_up(backup)
        told += call(journal, 3, 4)
        Mark(journal).update()
    if on_another_computer:
        (tmp_path / "station.db.mark").unlink()
    for numbers in ((5, 6), (7, 8)):
        (tmp_path / "station.db-journal").unlink()
        shutil.copy(backup, path)
        with own_journal(path, simulated=False, linked=True) as journal:
            Mark(journal).check()
            told += call(journal, *numbers)
            Mark(journal).update()
            assert [draw.number for draw in journal.draws()] == [1, 2, *numbers]
            assert "may lack its later draws" in journal.notices.current()[0].text
    assert len(set(told)) == len(told) == 3 * 8


def test_a_plain_restart_goes_on_with_the_next_sequence(hall):
    hall = hall()
    hall.run_to_draw(1)
    hall.run_to_draw(2)
    assert ([draw.sequence for draw in hall.journal.draws()], hall.events("restored")) == ([1, 2], [])


def test_stations_that_start_in_the_same_second_take_different_game_numbers(tmp_path):
    journals = [tmp_path / folder / name for folder in "abc" for name in ("one.db", "two.db")]
    for journal in journals:
        journal.parent.mkdir(exist_ok=True)
    with ThreadPoolExecutor(len(journals)) as pool:
        numbers = list(pool.map(lambda journal: unused_game_number(journal, 0), journals))
    assert (len(set(numbers)), max(numbers) < 2**31) == (len(journals), True)


def test_a_correction_may_take_the_number_of_the_ball_under_the_camera(hall):
    hall = hall()
    hall.run_until(lambda: hall.numbers and hall.journal.waiting_pockets())
    assert hall.ask("correct", sequence=1, number=35) == "ok"
    hall.run_until(lambda: hall.hold)
    assert (hall.numbers, hall.hold.code) == ([35], "duplicate")


@pytest.mark.parametrize(("operator", "lost"), [(False, 1), (True, 0)])
def test_a_ball_that_drops_out_as_the_carousel_turns_back_is_counted_and_the_operator_is_told(hall, operator, lost):
    reading = ReadingSettings(mode="fast", numbers="12,35,47,58,70")
    hall = hall(reading=reading, game=GameSettings(dwell_s=0, start="first", end_after_empty=4))
    simulation = Simulation(hall.rig, hall.journal, operator)
    hall.run_to_draw(1)
    hall.turn_by_hand(-40)
    hall.run_until(lambda: hall.journal.ended_by(1) or simulation.tick())
    summary, notices = simulation.summary(), [notice.text for notice in hall.journal.notices.current()]
    assert (summary.dropped, summary.lost, summary.balls) == (1, lost, 5 - lost)
    assert "may have dropped out" in hall.events("notice")[0]
    assert ["not called: 47" in text for text in notices] == [False, True] * lost


def test_a_simulation_that_was_ended_does_not_start_a_game_when_it_is_run_again(hall):
    hall = hall()
    hall.run_to_draw(1)
    assert hall.ask("end") == "ok"
    end_open_game(hall.journal)
    hall.run_until(lambda: hall.station.state == "waiting for a game")
    assert hall.journal.last_game() == 1


def test_the_commands_undo_a_draw_and_reopen_a_game(hall, command):
    hall = hall()
    hall.run_to_draw(2)
    options = "--journal", hall.config.journal
    asked = [("undo", "--draw", 1, "--reason", "no ball"), ("game", "end"), ("game", "reopen"), ("game", "pause")]
    with ThreadPoolExecutor(1) as pool:
        commands = cache(lambda: pool.submit(lambda: [command("station", *words, *options) for words in asked]))
        hall.run_until(lambda: commands().done())  # they start once the station runs
    assert commands().result()[0].stdout == "Done. Game 1, draw 1: 12 is taken back.\n"
    assert hall.events("game") == ["1 STARTED", "1 ENDED", "1 RESUMED", "1 PAUSED"]
    assert (hall.numbers[0], "12,game" in (hall.pictures / "labels.csv").read_text()) == (35, False)


def test_the_report_has_undone_draws_pauses_restarts_and_every_changed_picture(hall, tmp_path):
    hall = hall([12, 35, -47])
    hall.run_to_draw(1)
    hall.rig.inject("reset")
    hall.run_until(lambda: hall.hold)
    picture = hall.journal.looks.at(hall.hold.stop)[-1].pictures[0]
    for action, details in (("empty", {}), ("pause", {}), ("undo", {"sequence": 1, "reason": "<b>no ball"})):
        assert hall.ask(action, **details) == "ok"
    (hall.pictures / picture).write_bytes(b"changed")
    assert write_report(hall.config.journal, tmp_path / "game.html").suspect == (picture,)
    page = (tmp_path / "game.html").read_text()
    tables = dict(re.findall(r'<table id="(\w+)">(.*?)</table>', page, re.DOTALL))
    assert re.search(rf'suspect">{picture}:\s*<strong>CHANGED', tables["holds"])
    assert ("<td>1<td>12<td>" in tables["undone"], "&lt;b&gt;no ball" in tables["undone"]) == (True, True)
    assert re.findall(r'class="number">(\d+)', tables["draws"]) == ["35"]
    assert all(words in tables["course"] for words in ("was paused", "Restart:", "Fault: RETRYING"))
