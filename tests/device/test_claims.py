"""Stages and claims on both kinds of station, and from the command line."""

import json
import random
import threading
from contextlib import contextmanager

import pytest

from numbra.device.config import CameraSettings, Config, GameSettings
from numbra.device.game.camera_station import CameraStation
from numbra.device.hall.cards import deal_cards
from numbra.device.hall.stages import Plan
from numbra.device.journal.journal import open_journal, own_journal
from numbra.device.journal.requests import Request
from numbra.frontend.video import Frame

TICKET = deal_cards(90, 1)[0]
LINE = [number for number in TICKET.rows[0] if number]
CORNERS = Plan(balls=75, stages=[{"name": "four corners", "prize": "£5, or a ham"}])


@contextmanager
def quick_journal(folder):
    with own_journal(folder / "station.db", simulated=False, linked=False) as journal:
        journal.db.run("PRAGMA synchronous = OFF")
        yield journal


def test_a_carousel_plays_a_pattern_of_75_balls_and_stops_for_the_claim_through_restarts(hall):
    hall = hall([4, 12, 72, 64, 47, 83], game=GameSettings(dwell_s=0, start="never"))
    assert hall.ask("start", plan=CORNERS) == "ok"
    hall.run_to_draw(4)
    assert hall.ask("claim", card=TICKET.number) == f"card {TICKET.number} is for 90 balls, but this game has 75"
    assert hall.ask("claim", numbers=[4, 12, 64, 83]) == "83 is not in play; the numbers are 1-75"
    assert hall.ask("claim", numbers=[4, 12, 64, 72]) == hall.ask("claim", numbers=[72, 64, 12, 4]) == "ok"
    hall.run_until(lambda: hall.station.state == "checking a claim")
    assert (hall.numbers, max(hall.station.reader.numbers)) == ([4, 12, 72, 64], 75)
    assert (hall.ask("resume"), hall.journal.game()) == ("ok", None)
    events = hall.journal.feed.after(0, ("stage", "claim"))
    assert [event["state"] for event in events] == ["STARTED", "WIN", "AWARDED", "WON"]
    assert (events[0]["name"], events[0]["prize"]) == ("Four corners", "£5, or a ham")
    assert (events[1]["sequence"], events[1]["card"]) == (4, "4 12 64 72")


class Idle:
    """A camera that shows nothing, so that every ball is typed."""

    trouble = None

    def __iter__(self):
        while not threading.Event().wait(0.005):
            yield None


@pytest.fixture
def station(tmp_path, command, until):
    """Return a function that runs a command on a running station, whose first game has no stages."""
    config = Config(journal=tmp_path / "station.db", camera=CameraSettings())
    is_running, is_over = threading.Event(), threading.Event()

    def work():
        with quick_journal(tmp_path) as journal:
            CameraStation(config, Idle(), journal).run(
                lambda: (journal.game() and is_running.set()) or not is_over.is_set()
            )

    def run(*arguments):
        return command("station", *arguments, "--journal", config.journal, cwd=tmp_path)

    thread = threading.Thread(target=work)
    thread.start()
    until(is_running.is_set)
    with open_journal(config.journal) as run.journal:
        yield run
    is_over.set()
    thread.join()


def call(station, until, *numbers):
    for number in numbers:
        assert station("call", number).returncode == 0
    until(lambda: not station.journal.waiting_pockets())


def test_a_false_claim_lets_the_game_go_on_and_a_win_stops_it_until_it_is_awarded(station, until):
    call(station, until, *LINE[:4])
    false = station("claim", TICKET.number)
    assert false.stdout == f"Card {TICKET.number}, for One line. No win: {LINE[4]} has not been called.\n"
    assert (false.returncode, station.journal.game().paused) == (1, False)
    call(station, until, LINE[4], 90)
    won = json.loads(station("claim", TICKET.number, "--json").stdout)
    assert [won[key] for key in ("win", "call", "number", "calls_since")] == [True, 5, LINE[4], 1]
    assert station("claim", "--numbers", ",".join(map(str, LINE[:3]))).returncode == 1
    assert station.journal.game().checking
    station("game", "resume")
    assert [claim.outcome for claim in station.journal.claims.of(1)] == ["refused", "awarded", "refused"]
    assert "for Two lines. No win" in station("claim", TICKET.number).stdout


def test_an_undo_or_a_correction_says_which_verdicts_it_changes(station, until, tmp_path):
    call(station, until, 90, *LINE[:4], 89)
    station("claim", TICKET.number)
    assert station("undo", "--draw", 1).stderr == ""
    corrected = station("resolve", LINE[4], "--correct", 6).stderr
    assert f"(refused). Before: No win: {LINE[4]} has not been called. Now: A win on call 6" in corrected
    station("claim", TICKET.number)
    station("game", "resume")
    assert (
        f"(awarded). Before: A win on call 6, with {LINE[4]}. Now: No win: {LINE[0]} has"
        in station("undo", "--draw", 2).stderr
    )
    call(station, until, LINE[0])  # too late for those claims
    station("undo", "--draw", 3)
    assert [claim.verdict.missing for claim in station.journal.claims.of(1)] == [tuple(LINE[:2])] * 2
    station("report", "--game", "all")
    assert "It was awarded before the calls were changed" in (tmp_path / "game-all.html").read_text("utf-8")


def test_a_winner_can_be_refused_and_a_stage_played_again_for_a_late_one(station, until):
    def ask(action, **details):
        station.journal.requests.ask(Request(action=action, game=1, **details))

    call(station, until, *LINE)
    ask("claim", card=TICKET.number)
    ask("refuse", claim=1)
    ask("resume")
    assert station.journal.game().stage == 1
    ask("claim", card=TICKET.number)
    ask("resume")
    ask("stage", stage=1)
    assert "has been awarded One line already" in station("claim", TICKET.number).stderr
    ask("claim", numbers=LINE)
    ask("end")
    assert [claim.outcome for claim in station.journal.claims.of(1)] == ["refused", "awarded", "awarded"]


def test_a_game_with_stages_waits_for_the_claim_after_its_last_ball(station, until):
    station("game", "end")
    assert station("game", "start", "--balls", 75, "--stage", "blackout=A <ham>").returncode == 0
    until(station.journal.game)
    for number in range(1, 76):
        station.journal.requests.post(Request(action="call", game=2, number=number))
    until(lambda: len(station.journal.draws(2)) == 75)
    assert "for Blackout. A win" in station("claim", deal_cards(75, 1)[0].number).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["claim"], "give a CARD"),
        (["claim", "901-0001-81"], "mistyped"),
        (["claim", "--numbers", "4,x"], "written like"),
        (["game", "start", "--balls", 90, "--stage", "Frame"], "choose from One line"),
        (["game", "start", "--stage", "Frame"], "needs --balls"),
        (["report", "--game", "some"], "number or all"),
    ],
)
def test_bad_input_names_its_cause(command, tmp_path, arguments, cause):
    done = command("station", *arguments, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (2, True)


class Claimed:
    """A script of three calls, and then a claim during which `showing` happens."""

    trouble = None

    def __init__(self, room, journal, showing):
        self.room, self.journal, self.showing, self.is_over = room, journal, showing, False
        config = Config(journal=journal.db.path, camera=CameraSettings())
        CameraStation(config, self, journal, detector=room).run(lambda: not self.is_over)

    def __iter__(self):
        for tick, _ in enumerate(self._play()):
            yield Frame(None, tick / 10, (0, 0, 1, 1))
        self.is_over = True

    def _play(self):
        room = self.room
        yield from room.wait(1)
        for number in (15, 23, 47):
            yield from room.roll_in(room.Thing(number, number))
            yield from room.wait(1.5)
        self.journal.requests.post(Request(action="claim", game=1))
        yield from room.wait(0.5)
        yield from self.showing(room)
        self.lit = self.journal.claims.shown(1)
        self.journal.requests.post(Request(action="resume", game=1))
        yield from room.wait(5)
        self.hold = self.journal.holds.current()
        yield from room.roll_in(room.Thing(72, 72))
        yield from room.wait(1.5)


@pytest.mark.parametrize("seed", range(8))
def test_called_balls_light_up_and_cause_no_hold_however_they_are_shown(scripted_room, tmp_path, seed):
    def showing(room):
        chance = random.Random(seed)
        for number in chance.sample([15, 23, 47], 3):
            ball = room.Thing(number, chance.choice([number, number, None, number % 10]))
            if chance.random() < 0.5:
                yield from room.cover(0.3, then=False)
                yield from room.wait(1)
            yield from room.cover(0.4, then=ball) if chance.random() < 0.3 else room.roll_in(ball)
            yield from room.wait(chance.choice([1, 4]))
            yield from room.turn(number)
            yield from room.wait(1)

    with quick_journal(tmp_path) as journal:
        claimed = Claimed(scripted_room, journal, showing)
        assert (sorted(claimed.lit), journal.holds.count_stops()) == ([15, 23, 47], 0)
        assert [draw.number for draw in journal.draws()] == [15, 23, 47, 72]


@pytest.mark.parametrize(("reads", "stays"), [(58, True), (58, False), (None, True), (None, False)])
def test_a_new_ball_that_is_shown_during_a_claim_is_neither_called_nor_lost(scripted_room, tmp_path, reads, stays):
    def showing(room):
        yield from room.cover(0.3, then=False)
        yield from room.wait(1)
        yield from room.roll_in(room.Thing(58, reads))
        yield from room.wait(1.5)
        if not stays:
            yield from room.cover(0.3, then=False)
            yield from room.wait(2)

    with quick_journal(tmp_path) as journal:
        claimed = Claimed(scripted_room, journal, showing)
        assert 58 not in [draw.number for draw in journal.draws()]
        if reads or stays:
            assert journal.sightings.at(claimed.hold.stop).number == reads
        else:
            assert "did not read" in journal.notices.current()[0].text
