from dataclasses import asdict, replace

import pytest

from numbra import BallReading, Code, Reader
from numbra.datasets.labels import load_folder
from numbra.device.config import GameSettings, ReadingSettings
from numbra.device.game import inspector
from numbra.device.simulator.simulation import Simulation
from numbra.errors import RefusedError
from numbra.results import PrintReading


def conclude(readings, agreeing, threshold=0.97):
    return inspector.conclude(readings, agreeing, threshold)


def test_a_ball_is_announced_when_it_reaches_the_broadcast_pocket(hall):
    hall, steps = hall(), []
    hall.run_until(lambda: steps.append((hall.numbers, hall.rig.shown())) or len(hall.numbers) == 5)
    assert all(called == shown for called, shown in steps)
    assert [(draw.game, draw.sequence, draw.number) for draw in hall.journal.draws()[:2]] == [(1, 1, 12), (1, 2, 35)]
    assert hall.journal.draws()[0].model == Reader().recognizer.sha256


@pytest.mark.parametrize(("mode", "looks"), [("fast", 1), ("safe", 2)])
def test_safe_mode_takes_two_looks_and_fast_mode_one(hall, mode, looks):
    hall = hall(reading=ReadingSettings(mode=mode))
    hall.run_to_draw(3)
    assert [draw.looks for draw in hall.journal.draws()] == [looks] * 3


def test_only_no_ball_marks_a_pocket_empty_and_looks_must_agree():
    nothing = BallReading(code=Code.NO_BALL)
    assert conclude([nothing, nothing], 2).empty
    assert {conclude([BallReading(code=code), nothing, nothing], 2) for code in Code if code != Code.NO_BALL} == {None}
    split = conclude([BallReading(guess=6), BallReading(guess=9)], 2)
    assert (split.number, split.empty, split.reason) == (None, False, "two looks disagree: 6 and 9")


def test_unreadable_ball_holds_until_the_operator_gives_a_valid_number(hall):
    hall = hall([12, -35, 47])
    hall.run_to_draw(3)
    assert (hall.numbers, hall.hold.code) == ([12], "unreadable")
    assert "not in play" in hall.ask("number", number=91)
    assert "already drawn" in hall.ask("number", number=12)
    assert "not meant for hold 1" in hall.ask("number", number=35, hold=99)
    assert hall.ask("look") == "ok"
    hall.run_to_draw(3)
    assert hall.ask("number", number=35) == "ok"
    hall.run_to_draw(3)
    assert [(draw.number, draw.source) for draw in hall.journal.draws()[1:]] == [(35, "operator"), (47, "model:cnn")]
    assert hall.journal.draws()[1].looks == 6


def test_number_already_drawn_holds_and_the_ball_can_be_voided(hall):
    hall = hall([12, 12, 47])
    hall.run_to_draw(2)
    assert hall.hold.code == "duplicate"
    assert hall.ask("void") == "ok"
    hall.run_to_draw(2)
    assert [(draw.sequence, draw.number) for draw in hall.journal.draws()] == [(1, 12), (2, 47)]


def test_a_call_can_be_corrected_and_its_evidence_follows(hall):
    hall = hall()
    hall.run_to_draw(2)
    assert "already drawn" in hall.ask("correct", sequence=1, number=35)
    assert "no draw 9" in hall.ask("correct", sequence=9, number=13)
    assert hall.ask("correct", sequence=1, number=13) == "ok"
    assert (hall.numbers[0], hall.events("correct")) == (13, ["1 1 13 12"])
    cases = load_folder(hall.pictures).cases
    assert [(case.label, case.label_source) for case in cases[:2]] == [("13", "operator"), ("35", "model:cnn")]
    assert Reader().read_ball(*cases[1].paths).number == 35


def test_balls_drained_after_a_game_are_void_and_the_next_game_counts_from_one(hall):
    hall = hall()
    hall.run_to_draw(1)
    assert (hall.ask("end"), hall.ask("start")) == ("ok", "ok")
    hall.run_to_draw(2)
    assert [(draw.game, draw.sequence, draw.number) for draw in hall.journal.draws()] == [(1, 1, 12), (2, 1, 12)]
    assert [row[0] for row in hall.db.run("SELECT number FROM pockets WHERE state = 'void'")] == [35, 47]


def test_a_game_ends_when_the_balls_run_out(hall):
    hall = hall([12, 35], game=GameSettings(dwell_s=0, start="always", end_after_empty=4))
    hall.run_to_draw(3)
    assert [draw.game for draw in hall.journal.draws()] == [1, 1, 2]


def test_shadow_disagreements_are_journalled_and_change_no_call(hall):
    hall = hall(shadow=Reader("histogram@1"))
    hall.run_to_draw(3)
    assert hall.numbers == [12, 35, 47]
    assert "cnn 12, histogram@1 " in hall.events("shadow")[0]


@pytest.mark.parametrize(
    ("statement", "counted"),
    [
        ("UPDATE pockets SET number = 36 WHERE number = 35", "wrong"),
        ("UPDATE pockets SET state = 'void' WHERE number = 35", "lost"),
        ("INSERT INTO pockets (stop, game, state, number, sequence) VALUES (99, 1, 'announced', 35, 9)", "duplicated"),
    ],
)
def test_a_planted_wrong_lost_or_repeated_call_is_counted(hall, statement, counted):
    hall = hall()
    simulation = Simulation(hall.rig, hall.journal, operator=True)
    hall.run_to_draw(4)
    hall.db.run("DROP INDEX once_a_game")
    hall.db.run(statement)
    summary = asdict(simulation.summary())
    assert {key: summary[key] for key in ("wrong", "lost", "duplicated") if summary[key]} == {counted: 1}


def test_fast_mode_wants_a_second_look_if_one_is_barely_sure_or_two_guesses_differ():
    two = (PrintReading("15", 20, 5),) * 2
    sure, barely = (BallReading(guess=15, confidence=confidence, prints=two) for confidence in (0.9999, 0.996))
    blurred, other = (BallReading(guess=number, code=Code.UNSURE) for number in (15, 16))
    assert conclude([BallReading(code=Code.NO_PRINT), sure], 1).number == 15
    assert conclude([BallReading(code=Code.NO_PRINT), barely], 1) is None
    assert conclude([barely, blurred], 1).number == 15
    assert conclude([other, sure], 1) is None
    assert conclude([other, sure, blurred], 1) is None
    assert conclude([other, sure, sure], 1).number == 15


def test_two_sure_looks_at_a_lone_print_do_not_outweigh_as_many_unsure_ones():
    lone = BallReading(guess=7, confidence=0.996, prints=(PrintReading("7", 20, 4),))
    unsure = replace(lone, confidence=0.9, code=Code.UNSURE)
    assert conclude([unsure, lone, lone], 2).number == 7
    assert conclude([unsure, unsure, lone, lone], 2) is None
    assert conclude([unsure, unsure, lone, replace(lone, prints=lone.prints * 2)], 2).number == 7


def test_looks_that_all_rest_on_one_print_need_a_sixth_of_the_usual_doubt():
    lone = BallReading(guess=7, confidence=0.99, prints=(PrintReading("7", 20, 4),))
    assert conclude([lone] * 5, 1) is None
    assert conclude([lone] * 5, 1, threshold=0.9).number == 7
    assert conclude([lone, replace(lone, confidence=0.996)], 1).number == 7
    assert conclude([lone, replace(lone, prints=lone.prints * 2)], 1).number == 7


def test_a_dead_roller_gives_no_second_opinion(hall):
    hall = hall(reading=ReadingSettings(mode="safe", max_rolls=3))
    hall.rig.mechanics.roll = lambda: None
    hall.run_to_draw(1)
    assert (hall.numbers, hall.hold.code) == ([], "unreadable")
    assert "did not roll" in hall.hold.reason


def test_a_ball_that_is_barely_sure_drains_without_a_second_look(hall, monkeypatch):
    hall = hall()
    hall.run_to_draw(1)
    trace_ball = Reader.trace_ball

    def barely_sure(*arguments):
        trace = trace_ball(*arguments)
        trace.reading = replace(trace.reading, confidence=0.997) if trace.reading.accepted else trace.reading
        return trace

    monkeypatch.setattr(Reader, "trace_ball", barely_sure)
    hall.ask("end")
    hall.run_until(lambda: hall.events("waiting"))
    assert hall.numbers == [12]
    assert hall.db.value("SELECT count(*) FROM pockets WHERE state = 'void'") == 2


def test_a_game_with_a_voided_ball_ends_once_the_blower_is_empty(hall):
    settings = {
        "game": GameSettings(dwell_s=0, start="first"),
        "reading": ReadingSettings(numbers="12,35,47", max_rolls=2),
    }
    hall = hall([12, -35, 47], **settings)
    hall.run_to_draw(3)
    hall.ask("void")
    hall.run_until(lambda: not hall.journal.game())
    assert hall.numbers == [12, 47]


def test_a_voided_spare_ball_and_one_missed_feed_do_not_end_the_game(hall):
    hall = hall([12, 12, 35], reading=ReadingSettings(numbers="12,35"), game=GameSettings(dwell_s=0))
    feed, feeds = hall.rig.mechanics._feed, []

    def miss_the_third_feed():
        feeds.append(hall.rig.mechanics.gate_is(opened=True))
        if sum(feeds) not in (3, 4):
            feed()

    hall.rig.mechanics._feed = miss_the_third_feed
    hall.run_to_draw(2)
    hall.ask("void")
    hall.run_until(lambda: not hall.journal.game())
    assert hall.numbers == [12, 35]
    assert hall.journal.pocket(hall.journal.draws()[1].stop - 1).state == "empty"


@pytest.mark.parametrize(("ended", "games"), [(True, 1), (False, 2)])
def test_simulation_starts_another_game_only_when_the_balls_ran_out(hall, ended, games):
    hall = hall([12, 35], game=GameSettings(dwell_s=0, start="first", end_after_empty=4))
    simulation = Simulation(hall.rig, hall.journal, operator=True)
    hall.run_to_draw(1)
    if ended:
        hall.ask("end")
    hall.run_until(lambda: simulation.tick() or hall.events("waiting") or hall.journal.last_game() == 2)
    assert hall.journal.last_game() == games


def test_a_late_answer_lands_on_no_other_hold_and_a_repeated_one_is_harmless(hall):
    hall = hall([-35, -47])
    hall.run_to_draw(1)
    assert hall.ask("number", number=35, hold=None) == "ok"  # no other hold can be meant
    hall.run_to_draw(2)
    with pytest.raises(RefusedError, match="add --hold 2"):
        hall.ask("number", number=36, hold=None)
    assert "not meant for hold 2" in hall.ask("void", hold=1)
    assert hall.ask("number", number=35, hold=1) == "ok"
    assert (hall.numbers, hall.hold.id) == ([35], 2)


def test_a_late_correction_or_end_does_not_land_on_the_next_game(hall):
    hall = hall()
    hall.run_to_draw(1)
    assert (hall.ask("end"), hall.ask("end", game=1), hall.ask("start", game=1)) == ("ok",) * 3
    hall.run_to_draw(2)
    assert "meant for game 1, but game 2" in hall.ask("end", game=1)
    assert (hall.ask("start", game=1), hall.journal.start_wanted) == ("ok", False)
    with pytest.raises(RefusedError, match="game 1 or game 2"):
        hall.ask("correct", sequence=1, number=13)
    assert "is 12 now, not 14" in hall.ask("correct", game=1, sequence=1, old=14, number=13)
    assert hall.ask("correct", game=1, sequence=1, old=12, number=13) == "ok"
    assert (hall.numbers[:2], hall.journal.game().game) == ([13, 12], 2)


def test_a_pocket_that_looks_like_a_ball_can_be_answered_as_empty(hall):
    hall = hall([12], reading=ReadingSettings(mode="fast", max_rolls=1))
    hall.rig.optics.screws = True
    hall.run_to_draw(1)
    assert "never show empty" in hall.hold.reason
    assert "no game is in progress" in hall.ask("number", number=5)
    assert hall.ask("empty") == "ok"
    hall.run_to_draw(1)
    assert hall.journal.game()
    stop = hall.hold.stop
    while not hall.numbers:
        assert (hall.rig.balls_in_sight()[0], hall.ask("empty")) == (None, "ok")
        hall.run_to_draw(1)
    assert (hall.numbers, hall.journal.pocket(stop).state) == ([12], "empty")
