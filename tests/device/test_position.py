import pytest

from numbra.device.config import Recovery
from numbra.device.game.commands import OperatorCommands
from numbra.device.journal.requests import Request

ALL = [12, 35, 47, 58, 70]


class Killed(BaseException):
    pass


def crash_in_a_move(hall, monkeypatch, move, degrees):
    """Have the station die in one of its moves, once the carousel has gone `degrees` of it."""

    def die():
        hall.carousel.board.move("X", degrees, 5000)
        hall.rig.power_cut()
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(hall.carousel, move, die)
        hall.run_until(lambda: False)


def name_held_ball(hall, number):
    OperatorCommands(hall.journal, frozenset(range(91))).carry_out(Request(action="number", number=number, hold=1))


@pytest.mark.parametrize(
    "crashes",
    [
        *([("leave_stop", part)] for part in (0, 20, 45)),
        *([("seek_next_stop", part)] for part in (0, 30, 45, 58)),
        [("leave_stop", 20), ("seek_last_stop", -10)],
        [("leave_stop", 20), ("seat", -25)],
        [("seek_next_stop", 58), ("seat", -30), ("finish_seating", 10)],
    ],
)
def test_a_power_cut_anywhere_in_a_turn_or_its_recovery_loses_and_repeats_nothing(hall, monkeypatch, crashes):
    hall = hall(recovery=Recovery(tries=4, wait_s=0))
    hall.run_to_draw(2)
    for move, degrees in crashes:
        crash_in_a_move(hall, monkeypatch, move, degrees)
    hall.run_to_draw(4)
    assert (hall.numbers, hall.rig.shown(), hall.events("hold")) == (ALL[:4], ALL[:4], [])


@pytest.mark.parametrize("magnet_deg", [4, 12, 20])
def test_recovery_ends_where_a_forward_seek_does(hall, monkeypatch, magnet_deg):
    hall = hall(magnet_deg=magnet_deg)
    hall.run_to_draw(1)
    crash_in_a_move(hall, monkeypatch, "leave_stop", 30)
    hall.run_until(lambda: hall.station.state == "finding the position")
    assert abs(hall.rig.mechanics.off_seat) < 0.1
    hall.run_to_draw(3)
    assert hall.numbers == ALL[:3]


@pytest.mark.parametrize(("degrees", "answer"), [(20, "stayed"), (58, "moved")])
def test_position_that_the_camera_cannot_settle_is_put_to_the_operator(hall, monkeypatch, degrees, answer):
    hall = hall([12, -35, -47, 58])
    hall.run_to_draw(2)
    name_held_ball(hall, 35)
    crash_in_a_move(hall, monkeypatch, "seek_next_stop", degrees)
    hall.run_to_draw(4)
    assert {look.stop is None for look in hall.journal.looks.of_hold(hall.hold) if look.pictures} == {False, True}
    for action, number in (("void", None), ("number", 36), ("number", 35), ("empty", None)):
        assert "say whether the carousel moved" in hall.ask(action, number=number)
    assert (hall.numbers, hall.hold.code) == ([12], "position")
    assert hall.ask(answer) == "ok"
    hall.run_to_draw(3)
    assert "not in doubt" in hall.ask("moved")
    assert hall.ask("number", number=47) == "ok"
    hall.run_to_draw(4)
    assert hall.numbers == hall.rig.shown() == [12, 35, 47, 58]


def test_a_called_ball_back_under_the_camera_is_not_taken_for_the_next(hall, monkeypatch):
    hall = hall(recovery=Recovery(tries=4, wait_s=0))
    hall.run_to_draw(2)
    crash_in_a_move(hall, monkeypatch, "seek_next_stop", 10)
    hall.rig.board.missed_seeks, sights = 1, []

    def done():
        sights.append(hall.rig.balls_in_sight()[0])
        assert hall.numbers == hall.rig.shown()
        return len(hall.numbers) == 4

    hall.run_until(done)
    assert 35 in sights
    assert (hall.numbers[:3], hall.events("hold")) == ([12, 35, 47], [])
    assert "slipped back" in hall.events("position")[0]


@pytest.mark.parametrize(("degrees", "seen", "answer"), [(90, 47, "moved"), (-90, 12, "back")])
def test_carousel_turned_by_hand_while_off_is_noticed(hall, degrees, seen, answer):
    hall = hall()
    hall.run_until(lambda: 35 in hall.journal.taken_numbers(1))
    hall.turn_by_hand(degrees)
    hall.run_to_draw(4)
    assert f"last saw ball 35, and now sees ball {seen}" in hall.hold.reason
    assert hall.ask(answer) == "ok"
    hall.run_to_draw(4)
    assert hall.numbers == hall.rig.shown()
    assert hall.numbers[:2] == [12, 35]
