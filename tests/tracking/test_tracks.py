"""The tracks and the decision on scripts of what happens before a camera, with no pictures."""

import random
from functools import partial

import pytest

from numbra import BallReading, Code
from numbra.ball.calling import is_fit_to_call
from numbra.frontend.video import Frame
from numbra.tracking.evidence import Poses
from numbra.tracking.looks import Read
from numbra.tracking.watcher import VERDICTS, Watcher


@pytest.fixture
def verdicts(reader, scripted_room):
    def play(acts):
        may_call = partial(is_fit_to_call, threshold=reader.threshold)
        watcher = Watcher(scripted_room, reader.method.rules, may_call=may_call)
        news = [each for tick, _ in enumerate(acts) for each in watcher.see(Frame(None, tick / 10, (0, 0, 1, 1)))]
        return [each.reading for each in news + watcher.finish() if each.news in VERDICTS]

    return play


def random_night(room, chance, expected):
    """Show twelve balls in any way, and note for each its number, or None if it never shows a print."""
    room.balls[room.CLOCK] = room.Thing(0, None)
    yield from room.wait(1)
    for number in chance.sample(range(10, 91), 12):
        ball = room.Thing(number, number if chance.random() < 0.7 else None)
        last = room.balls.get(room.HOLDER)
        way = chance.choice(["roll", "push", "queue", "under a hand"]) if last else "roll"
        if way == "queue":
            yield from room.roll_in(ball, room.QUEUE)
            yield from room.wait(chance.uniform(0.8, 2))
        if last and way in ("roll", "queue"):
            yield from put_away(room, chance)
        if way == "queue":
            yield from room.move(room.QUEUE, room.HOLDER)
        elif way == "under a hand" and (ball.reads or last.reads):  # two blank balls cannot be told apart
            yield from room.cover(chance.uniform(0.1, 2), then=ball)
        else:
            yield from room.roll_in(ball)
        yield from room.wait(chance.uniform(0.8, 4))
        if not ball.reads and chance.random() < 0.5:
            yield from room.turn(number)
            yield from room.wait(1)
        expected.append(ball.reads)
        if ball.reads:
            room.balls[room.SCREEN] = room.Thing(number, number)
        for mishap in chance.sample(
            [room.cover(1), room.darken(8), room.cover(2, place=room.CLOCK)], chance.randrange(3)
        ):
            yield from mishap
            yield from room.wait(0.6)


def put_away(room, chance):
    slot, ball = chance.choice(room.RACK), room.balls[room.HOLDER]
    room.balls.pop(slot, None)
    way = chance.choice(["take", "carry", "hand"])
    yield from room.move(room.HOLDER, slot) if way == "carry" else room.cover(0.3, then=False)
    if way == "hand":
        yield from room.cover(0.5, room.Thing(ball.number, chance.choice([ball.reads, None]), 9), slot)
    yield from room.wait(chance.uniform(0.7, 1.5))


@pytest.mark.parametrize("seed", range(60))
def test_every_ball_that_is_shown_ends_in_one_call_or_one_refusal(verdicts, scripted_room, seed):
    expected = []
    readings = verdicts(random_night(scripted_room, random.Random(seed), expected))
    assert [reading.number for reading in readings] == expected


def test_a_digit_that_turns_out_to_be_half_of_a_number_is_refused_with_both(verdicts, scripted_room):
    def acts(room):
        yield from room.roll_in(ball := room.Thing(76, 7))
        for ball.reads in (7, 76, 6, 76):
            yield from room.wait(1)

    call, refusal = verdicts(acts(scripted_room))
    assert (call.number, refusal.code, refusal.alternatives) == (7, Code.HALF_NUMBER, (7, 76))


@pytest.mark.parametrize(("first", "second"), [(7, 76), (76, 7)])
def test_a_half_is_another_ball_only_if_it_was_seen_to_come(verdicts, scripted_room, first, second):
    def acts(room, swap):
        room.balls.clear()
        yield from room.roll_in(room.Thing(first, first))
        yield from room.wait(1)
        yield from swap(room.Thing(second, second))
        yield from room.wait(1)

    room = scripted_room
    assert [ball.number for ball in verdicts(acts(room, room.roll_in))] == [first, second]
    assert [ball.number for ball in verdicts(acts(room, lambda ball: room.cover(1, ball)))] == [first, None]


@pytest.mark.parametrize(("confidence", "turns", "called"), [(0.996, 0, 47), (0.99, 0, None), (0.99, 1, 47)])
def test_a_station_calls_a_ball_only_if_it_is_very_sure_or_is_seen_in_two_poses(
    verdicts, scripted_room, confidence, turns, called
):
    def acts(room):
        yield from room.wait(1)
        yield from room.roll_in(room.Thing(47, 47, confidence=confidence))
        yield from room.wait(1)
        for _ in range(turns):
            yield from room.turn(47)
        yield from room.wait(1)

    assert [(ball.guess, ball.number) for ball in verdicts(acts(scripted_room))] == [(47, called)]


def test_a_held_digit_is_not_lost_in_a_next_ball_that_has_it_too(verdicts, scripted_room):
    def acts(room):
        yield from room.wait(1)
        yield from room.roll_in(room.Thing(8, 8, confidence=0.99))
        yield from room.wait(2)
        yield from room.cover(0.3, then=room.Thing(84, 84))
        yield from room.wait(2)

    assert [(ball.guess, ball.number) for ball in verdicts(acts(scripted_room))] == [(8, None), (84, 84)]


def test_a_ball_is_called_though_a_spare_ball_in_view_has_its_number(verdicts, scripted_room):
    def acts(room):
        room.balls[room.SPARE] = room.Thing(45, 45)
        yield from room.wait(2)
        yield from room.roll_in(room.Thing(45, 45, pose=1))
        yield from room.wait(1)

    assert [ball.number for ball in verdicts(acts(scripted_room))] == [45, 45]


@pytest.mark.parametrize(
    ("looks", "called"),
    [
        ([(47, 0), (47, 1)], 47),
        ([(47, 0), (47, 0), (47, 0)], None),  # one pose
        ([(47, 0), (41, 1), (47, 2)], None),
        ([(7, 0), (7, 1)], None),  # a finger may hide a digit in both
        ([(97, 0), (97, 1)], None),  # not in play
    ],
)
def test_two_poses_that_agree_are_more_evidence_than_one(reader, looks, called):
    class Pose(int):
        def likeness(self, other):
            return float(self == other)

    reads = [Read(BallReading(guess=guess, confidence=0.95, code=Code.UNSURE), Pose(pose)) for guess, pose in looks]
    pooled = Poses().with_readings(reads).pooled(reader.method.rules)
    assert (pooled and pooled.reading.number) == called
