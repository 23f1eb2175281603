"""A station with a camera alone, on scripted films, a real stream and the simulated hall."""

import json
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest

from numbra import Reader, UsageError
from numbra.device.config import CameraSettings, Config, GameSettings, Overrides, ReadingSettings, load_config
from numbra.device.game.camera_station import CameraStation
from numbra.device.journal.journal import open_journal, own_journal
from numbra.device.journal.pictures import picture_folder
from numbra.device.journal.requests import Request
from numbra.device.running import RunOptions
from numbra.device.simulator.camera_simulation import simulate_camera
from numbra.device.simulator.settings import RigSettings
from numbra.errors import StationError
from numbra.evaluation import evaluate
from numbra.frontend import video
from numbra.frontend.video import Video
from numbra.tracking import deciding

THERE = ("there", 47)  # in the holder from the first frame


class Booth:
    """`play` shows one station a film. Its requests are made after as many frames as their keys say."""

    def __init__(self, journal, film):
        self.journal, self.film, self.answers = journal, film, []

    def play(self, *script, requests=None, shadow=None, room="", **settings):
        config = Config(journal=self.journal.db.path, camera=CameraSettings(), **settings)
        frames, steps, posted = self.film(*script, room=room), iter(range(10**6)), []

        def go_on():
            if details := (requests or {}).get(step := next(steps)):
                hold, game = self.journal.holds.current(), self.journal.last_game()
                posted.append(self.journal.requests.post(Request(hold=hold and hold.id, **{"game": game} | details)))
            return step < len(frames) + 3

        CameraStation(config, Video(frames), self.journal, shadow).run(go_on)
        self.answers = [self.journal.requests.answer(each) for each in posted]
        return [draw.number for draw in self.journal.draws()]

    @property
    def hold(self):
        return self.journal.holds.current()


@pytest.fixture
def booth(tmp_path, film):
    with own_journal(tmp_path / "station.db", simulated=False, linked=False) as journal:
        journal.db.run("PRAGMA synchronous = OFF")
        yield Booth(journal, film)


def test_a_whole_game_is_called_and_leaves_a_labelled_folder(booth):
    settings = {"reading": ReadingSettings(numbers="23,47,72"), "shadow": Reader("cnn@1")}
    assert booth.play(47, 1.0, 23, 1.0, "take", 72, 1.0, **settings) == [47, 23, 72]
    assert booth.journal.ended_by(1) == "station"
    differences = [event.detail for event in booth.journal.events() if event.kind == "shadow"]
    assert (len(differences), differences[-1].startswith("look 3: cnn 72, cnn@1 ")) == (3, True)
    summary = evaluate(picture_folder(booth.journal.db.path)).summary
    assert summary.overall.right == 3


def test_a_held_ball_that_is_then_turned_answers_its_own_hold(booth):
    assert booth.play(-47, 3.5, "turn", 1.0) == [47]
    assert (booth.hold, booth.journal.holds.answer(1)) == (None, "the camera read 47")


def test_balls_after_an_unread_one_wait_their_turn_even_across_a_restart(booth):
    assert booth.play(-47, 1.0, 23, 1.0, 72, 1.0) == []
    assert booth.hold.code == "unreadable"
    assert booth.play(("there", 72), 1.0, requests={1: {"action": "number", "number": 47}}) == [47, 23, 72]
    assert [draw.source for draw in booth.journal.draws()] == ["operator", "model:cnn", "model:cnn"]


def test_an_unread_ball_that_is_shown_again_is_called_once(booth):
    assert booth.play(-47, 1.0, 47, 1.0, requests={26: {"action": "number", "number": 47}}) == [47]
    assert booth.answers == ["ok"]


def test_a_number_that_is_already_drawn_is_held(booth):
    assert booth.play(47, 1.0, 23, 1.0, 47, 1.0) == [47, 23]
    assert booth.hold.code == "duplicate"


def test_the_operator_types_a_ball_with_no_hold_and_it_is_called_once(booth):
    typed = {"action": "call", "number": 47}
    requests = {10: typed, 11: typed, 12: typed | {"number": 91}, 45: typed}
    assert booth.play(-47, 1.0, "turn", 1.0, 23, 2.0, requests=requests) == [47, 23]
    assert booth.answers[:2] == ["ok", "ok"]
    assert ("not in play" in booth.answers[2], "already drawn" in booth.answers[3]) == (True, True)
    assert booth.journal.draws()[0].pictures


def test_a_typed_number_that_the_camera_then_contradicts_is_held(booth):
    assert booth.play(-47, 1.0, "turn", 1.0, requests={10: {"action": "call", "number": 74}}) == [74]
    assert "reads 47, but 74 was typed" in booth.hold.reason


def test_a_called_ball_that_is_swapped_while_it_is_turned_is_held(booth, monkeypatch):
    monkeypatch.setattr(deciding, "SURE", 1)  # one pose is then never enough, however clear its print
    assert booth.play(47, 1.0, "turn", ("there", 23), 1.0, "take", 1.0) == [47]
    assert "has read as 47 and as 23" in booth.hold.reason


def test_the_last_draw_and_the_end_of_its_game_are_stored_together(booth):
    settings = {"reading": ReadingSettings(numbers="23,47")}
    booth.journal.db.run("CREATE TRIGGER cut BEFORE UPDATE OF ended ON games BEGIN SELECT RAISE(ABORT, 'cut'); END")
    with pytest.raises(StationError, match="cut"):
        booth.play(47, 1.0, 23, 1.0, **settings)
    assert [draw.number for draw in booth.journal.draws()] == [47]
    booth.journal.db.run("DROP TRIGGER cut")
    assert (booth.play(0.2, **settings), booth.journal.ended_by(1)) == ([47, 23], "station")


def test_a_ball_shown_during_a_pause_is_called_on_resuming(booth):
    assert booth.play(47, 1.0, requests={1: {"action": "pause"}}) == []
    assert booth.play(1.0, requests={1: {"action": "resume"}}) == [47]


def test_a_ball_left_in_the_holder_is_not_called_in_the_next_game_unasked(booth):
    requests = {14: {"action": "start"}}
    assert booth.play(47, 2.0, requests=requests, game=GameSettings(start="never")) == []
    assert "not seen to arrive" in booth.hold.reason
    assert booth.play(THERE, 2.0, requests={1: {"action": "number", "number": 47}, 14: {"action": "end"}}) == [47]
    assert booth.play(THERE, 2.0, game=GameSettings(start="always")) == [47]
    assert "not seen to arrive" in booth.hold.reason


def test_a_corrected_ball_that_is_still_there_after_a_restart_is_no_new_draw(booth):
    correction = {"action": "correct", "sequence": 2, "number": 74}
    assert booth.play(23, 1.0, 47, 1.5, requests={29: correction}) == [23, 74]
    assert (booth.play(THERE, 2.0), booth.hold) == ([23, 74], None)


def test_the_doctors_ball_is_held_once_and_stays_void_after_a_restart(booth):
    assert booth.play(THERE, 1.0) == []
    assert "not seen to arrive" in booth.hold.reason
    assert booth.play(THERE, 1.0, requests={1: {"action": "void"}}) == []
    assert (booth.play(THERE, 1.0, 23, 1.0), booth.hold) == ([23], None)


def test_a_hold_from_before_a_restart_is_answered_by_turning_the_ball(booth):
    assert booth.play(-47, 3.5) == []
    assert booth.play(("there", -47), 1.0, "turn", 1.0) == [47]
    assert (booth.journal.holds.answer(1), booth.journal.count_voids(1)) == ("the camera read 47", 0)


def test_a_missed_ball_that_is_typed_leaves_the_unread_one_its_turn_and_its_picture(booth):
    requests = {15: {"action": "call", "number": 23}, 42: {"action": "number", "number": 47}}
    assert booth.play(-47, 4.5, requests=requests) == [23, 47]
    assert [bool(draw.pictures) for draw in booth.journal.draws()] == [False, True]


def test_a_typed_ball_that_never_reads_is_called_once(booth):
    requests = {15: {"action": "call", "number": 47}, 42: {"action": "number", "number": 47}}
    assert (booth.play(-47, 4.5, requests=requests), booth.hold, booth.answers) == ([47], None, ["ok", "ok"])


@pytest.mark.parametrize(("answer", "draws"), [("number", [47]), ("call", [4, 47])])
def test_a_digit_that_was_half_of_a_number_is_a_hold_that_corrects_it(booth, answer, draws):
    script = [4, 1.0, "turn", ("there", 47), 1.5]
    lenient = ReadingSettings(threshold=0.85)  # by default, the lone 4 is not called at all
    assert booth.play(*script, reading=lenient) == [4]
    assert "answer 47 to correct" in booth.hold.reason
    assert (booth.play(THERE, 1.0, requests={1: {"action": answer, "number": 47}}), booth.hold) == (draws, None)


def test_an_undone_ball_is_not_called_again_where_it_lies_but_can_be_drawn_later(booth):
    undo = {"action": "undo", "sequence": 2, "reason": "it was a test ball"}
    assert booth.play(23, 1.0, 47, 2.0, requests={25: undo, 26: undo}) == [23]
    assert booth.answers == ["ok", "ok"]
    assert (booth.play(THERE, 1.0, 72, 1.0, 47, 1.0), booth.hold) == ([23, 72, 47], None)
    assert [draw.sequence for draw in booth.journal.draws()] == [1, 3, 4]


def test_a_game_that_was_ended_by_mistake_goes_on_until_the_next_one_starts(booth):
    requests = {12: {"action": "end"}, 14: {"action": "reopen"}}
    assert booth.play(23, 1.5, 47, 1.0, requests=requests) == [23, 47]
    assert [(draw.game, draw.sequence) for draw in booth.journal.draws()] == [(1, 1), (1, 2)]
    booth.play(0.5, requests={1: {"action": "end"}, 2: {"action": "start"}, 4: {"action": "reopen", "game": 1}})
    assert "until the next one starts" in booth.answers[-1]


def test_a_correction_may_take_the_number_of_a_ball_that_is_only_read(booth):
    requests = {12: {"action": "pause"}, 27: {"action": "correct", "sequence": 1, "number": 47}}
    assert booth.play(23, 1.0, 47, 1.5, requests=requests) == [47]
    assert (booth.answers, booth.hold.code) == (["ok", "ok"], "duplicate")


def test_a_game_is_called_in_a_full_room_and_a_restart_adds_nothing(booth):
    room = "spare rack clutter screen"
    script = [1.0, 47, 1.0, "screen", 0.5, "rack", 0.5, ("fingers", 23), 1.5, "screen", "pocket", 72, 1.0]
    assert booth.play(*script, room=room, requests={9: {"action": "void"}}) == [47, 23, 72]
    assert booth.play(("there", 72), "screen", 1.5, room=room) == [47, 23, 72]
    assert booth.journal.holds.count_stops() == 1  # the spare ball
    assert "may have been missed" in booth.journal.notices.current()[0].text


@pytest.mark.parametrize("text", ["", "[camera]\n[motors]\nroll = 90", "[board]\nport = 'p'\n[camera]\nmirror = true"])
def test_a_config_that_is_neither_kind_of_station_is_refused(tmp_path, text):
    (tmp_path / "station.toml").write_text(text)
    with pytest.raises(UsageError, match=r"\[board\]"):
        load_config(tmp_path / "station.toml")


def test_a_video_file_is_called_to_its_end(film, write_video, tmp_path):
    write_video(tmp_path / "night.avi", film(47, 1.0, 23, 1.0))
    (tmp_path / "station.toml").write_text("[camera]\ndevice = 'night.avi'\nregion = [40, 0, 240, 240]")
    done = subprocess.run(
        [sys.executable, "-m", "numbra", "station", "run"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "game 1, draw 1: 47\ngame 1, draw 2: 23\n")


def test_the_last_ball_of_a_video_stays_on_the_flashboard_for_a_moment(film, write_video, tmp_path):
    write_video(tmp_path / "night.avi", film(47, 0.5))
    (tmp_path / "station.toml").write_text("[camera]\ndevice = 'night.avi'")
    command = [
        sys.executable,
        "-m",
        "numbra",
        "station",
        "run",
        "--monitor",
        "--port",
        "0",
        "--allow-host",
        "bingo.lan",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as station:
        address = station.stderr.readline().split()[1].partition("#")[0]
        assert station.stdout.readline() == "game 1, draw 1: 47\n"
        time.sleep(0.6)  # the flashboard asks twice in this time
        with urllib.request.urlopen(urllib.request.Request(f"{address}state", headers={"Host": "bingo.lan"})) as state:
            assert json.load(state)["draws"] == [47]
        station.terminate()


def test_the_example_config_holds_the_defaults():
    example = load_config(path := Path(__file__).parents[2] / "examples" / "camera.toml")
    defaults = Config(journal=path.with_name("station.db"), camera=CameraSettings(), game=GameSettings(start="first"))
    assert example.model_dump() == defaults.model_dump()


def test_the_doctor_names_a_mirrored_camera(command, film, write_video, tmp_path):
    write_video(tmp_path / "camera.avi", [(time_s, frame[:, ::-1].copy()) for time_s, frame in film(47, 3.0)])
    for mirror, status in (("false", 1), ("true", 0)):
        (tmp_path / "station.toml").write_text(f"[camera]\ndevice = 'camera.avi'\nmirror = {mirror}")
        done = command("station", "doctor", "--config", tmp_path / "station.toml")
        assert (done.returncode, "set camera.mirror = true" in done.stdout) == (status, bool(status)), done.stdout


def test_a_real_stream_that_drops_and_a_kill_neither_lose_nor_double_a_ball(film, stream, until, tmp_path):
    (tmp_path / "station.toml").write_text(f"[camera]\ndevice = '{stream.url}'")
    pictures = {number: film(number, 0.1)[-1][1] for number in (47, 23, 72)}

    def events(kind):
        with open_journal(tmp_path / "station.db") as journal:
            return [event.detail for event in journal.events() if event.kind == kind]

    def confirm(hold, number):
        assert f"ball {number} was in view" in until(lambda: events("hold")[hold - 1 :])[0]
        with open_journal(tmp_path / "station.db") as journal:
            journal.requests.ask(Request(action="number", hold=hold, number=number))
        until(lambda: len(events("draw")) == hold)

    with ExitStack() as stack:

        def start():
            command = [sys.executable, "-m", "numbra", "station", "run"]
            station = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True))
            stack.callback(station.kill)
            return station

        stream.frame, station = pictures[47], start()
        assert any("STARTED" in line for line in station.stderr)
        confirm(1, 47)
        stream.frame = None
        until(lambda: events("fault"))
        stream.frame = pictures[23]
        confirm(2, 23)
        station.kill()
        said = station.stderr.read()
        stream.frame = None
        start()
        until(lambda: len(events("fault")) == 2)
        stream.frame = pictures[23]
        until(lambda: len(events("camera")) == 2)
        time.sleep(0.8)
        stream.frame = pictures[72]
        until(lambda: len(events("draw")) == 3)
    assert (events("draw"), len(events("hold"))) == (["1 1 47", "1 2 23", "1 3 72"], 2)
    assert "s3cret" not in said + (tmp_path / "station.db").read_text("latin-1")


def test_a_stream_that_repeats_one_picture_is_a_fault_and_is_still_read(film, stream, booth, monkeypatch):
    monkeypatch.setattr(video, "FROZEN_S", 0.5)
    journal, stream.frame, deadline = booth.journal, film(0.1)[0][1], time.monotonic() + 30
    station = CameraStation(Config(journal=journal.db.path, camera=CameraSettings()), Video(stream.url), journal)
    ball = film(47, 0.1)[-1][1]

    def go_on():
        if any("repeats one picture" in event.detail for event in journal.events()):
            stream.frame = ball
        return not journal.draws() and time.monotonic() < deadline

    station.run(go_on)
    assert [draw.number for draw in journal.draws()] == [47]
    assert ["may have been missed" in notice.text for notice in journal.notices.current()] == [True]


def test_the_simulated_hall_goes_on_where_the_last_run_stopped(command, tmp_path):
    options = [
        "--camera-only",
        "--numbers",
        "20-25",
        "--faults",
        "drop",
        "--fault-rate",
        "1",
        "--room",
        "all",
        "--json",
    ]
    for _ in range(2):
        done = command("station", "run", "--simulate", "--balls", 4, "--journal", tmp_path / "hall.db", *options)
    summary = json.loads(done.stdout.splitlines()[-1])
    assert [summary[key] for key in ("balls", "wrong", "lost", "duplicated")] == [8, 0, 0, 0]
    assert summary["faults"]["drop"] > 0


@pytest.mark.parametrize("seed", [0, 2])  # with 0, the second game starts with the number that ended the first
def test_a_restart_between_two_games_neither_calls_the_ball_that_stayed_nor_loses_one(tmp_path, fonts, seed):
    settings, overrides = RigSettings(numbers="21-25", speed=0, seed=seed), Overrides(journal=tmp_path / "station.db")
    for _ in range(2):
        summary = simulate_camera(RunOptions(balls=5), settings, overrides, fonts=fonts)
    assert (summary.balls, summary.wrong, summary.lost, summary.duplicated) == (10, 0, 0, 0)
