"""The camera station's rule on scripts of whole nights, with a real journal and no pictures."""

import random

import pytest

from numbra.device.config import CameraSettings, Config, GameSettings
from numbra.device.game.camera_commands import draw_to_correct
from numbra.device.game.camera_station import CameraStation
from numbra.device.journal.journal import own_journal
from numbra.device.journal.requests import Request
from numbra.frontend.video import Frame


class Night:
    """A caller and an operator who know the truth. `drawn` has the balls that were really drawn in each game."""

    def __init__(self, room, journal, chance):
        self.room, self.journal, self.chance = room, journal, chance
        self.drawn = {}
        self.trouble, self.connection, self.is_killed, self.is_over = None, 0, False, False
        self.holds_without_ball = 0
        self._acts = enumerate(self._play())

    def __iter__(self):
        for tick, _ in self._acts:
            yield None if self.trouble else Frame(None, tick / 10, (0, 0, 1, 1), connection=self.connection)
        self.is_over = True

    def run(self):
        config = Config(journal=self.journal.db.path, camera=CameraSettings(), game=GameSettings(start="always"))
        while not self.is_over:
            self.is_killed = False
            station = CameraStation(config, self, self.journal, detector=self.room)
            station.run(lambda: not self.is_killed and not self.is_over)

    def _ask(self, **details):
        posted = self.journal.requests.post(Request(**details))
        while not (answer := self.journal.requests.answer(posted)):
            yield
        assert answer == "ok"

    def _uncalled(self):
        game = self.journal.last_game()
        taken = self.journal.taken_numbers(game)
        return [number for number in self.drawn.get(game, []) if number not in taken]

    def _attend(self):
        yield from self.room.wait(3.5)
        while hold := self.journal.holds.current():
            place, uncalled = self.journal.sightings.at(hold.stop).place.centre, self._uncalled()
            self.holds_without_ball += place in (self.room.CLOCK, self.room.SCREEN)
            if uncalled and (place == self.room.HOLDER or draw_to_correct(self.journal, hold)):
                yield from self._ask(action="number", hold=hold.id, number=uncalled[0])
            else:
                yield from self._ask(action="void", hold=hold.id)
            yield from self.room.wait(0.2)

    def _break(self, meanwhile=()):
        """The stream drops, or the station is killed, and the caller goes on."""
        self.trouble = "the stream dropped"
        yield
        yield from meanwhile
        self.trouble, self.connection, self.is_killed = None, self.connection + 1, self.chance.random() < 0.5
        yield from self._attend()

    def _play(self):
        room, chance = self.room, self.chance
        room.balls = {room.CLOCK: room.Thing(0, None), room.SPARE: room.Thing(45, 45, -1)}
        if chance.random() < 0.5:
            room.balls[room.HOLDER] = room.Thing(88, 88)  # the doctor's
        yield from self._attend()
        for _ in range(3):
            for number in chance.sample(range(41, 49), 4):
                yield from self._clear()
                self.drawn.setdefault(self.journal.last_game(), []).append(number)
                yield from chance.choice([self._plainly, self._plainly, self._blank, self._misread, self._unseen])(
                    number
                )
                assert not self._uncalled()
                room.balls[room.SCREEN] = room.Thing(number, room.balls[room.HOLDER].reads)
                yield from room.wait(1)
                if chance.random() < 0.3:
                    yield from self._break()
            ending = self._ask(action="end", game=self.journal.last_game())
            yield from self._break(ending) if chance.random() < 0.5 else ending
            yield from self._attend()

    def _clear(self):
        room = self.room
        if room.HOLDER in room.balls:
            room.balls.pop(slot := self.chance.choice(room.RACK), None)
            is_drawn = room.balls[room.HOLDER].number in self.drawn.get(self.journal.last_game(), [])
            yield from room.move(room.HOLDER, slot) if is_drawn else room.cover(0.3, then=False)
        yield from room.wait(1)

    def _plainly(self, number):
        yield from self.room.roll_in(self.room.Thing(number, number))
        yield from self._attend()

    def _blank(self, number):
        yield from self.room.roll_in(self.room.Thing(number, None))
        yield from self.room.wait(self.chance.choice([1, 4]))
        if self.chance.random() < 0.5:
            self.is_killed = True
            yield from self.room.wait(1)
        if self.chance.random() < 0.7:
            yield from self.room.turn(number)
        yield from self._attend()

    def _misread(self, number):
        """A thumb hides a digit, or the ball is read wrong and the operator corrects it."""
        game, wrong = self.journal.last_game(), self.chance.choice([number % 10, number + 20])
        yield from self.room.roll_in(ball := self.room.Thing(number, wrong))
        yield from self.room.wait(1)
        if wrong < 10:
            ball.reads = number
        elif (draws := self.journal.draws(game)) and draws[-1].number == wrong:
            yield from self._ask(action="correct", game=game, sequence=len(draws), number=number)
        yield from self._attend()

    def _unseen(self, number):
        def meanwhile():
            yield from self.room.roll_in(self.room.Thing(number, number))
            if self.chance.random() < 0.5:
                yield from self._ask(action="call", game=self.journal.last_game(), number=number)

        yield from self._break(meanwhile())


@pytest.mark.parametrize("seed", range(40))
def test_the_draws_of_each_game_are_the_balls_that_were_drawn_in_it(scripted_room, tmp_path, seed):
    with own_journal(tmp_path / "station.db", simulated=False, linked=False) as journal:
        journal.db.run("PRAGMA synchronous = OFF")
        night = Night(scripted_room, journal, random.Random(seed))
        night.run()
        assert {game: [draw.number for draw in journal.draws(game)] for game in night.drawn} == night.drawn
        assert (len(night.drawn), len(journal.draws()), night.holds_without_ball) == (3, 12, 0)


class SpareLostFromSight(Night):
    """The camera loses a spare ball, as in poor light, and finds it only after the watch has begun anew."""

    def _play(self):
        room = self.room
        room.balls = {room.SPARE: (spare := room.Thing(45, 45))}
        yield from self._attend()
        self.drawn[self.journal.last_game()] = [41, 42]
        for number in (41, 42):
            yield from self._plainly(number)
        del room.balls[room.SPARE]
        yield from room.wait(2)
        yield from self._break()
        room.balls[room.SPARE] = spare
        yield from self._attend()


@pytest.mark.parametrize("seed", [0, 1], ids=["drop", "kill"])
def test_a_spare_ball_that_was_out_of_sight_for_a_while_is_not_called(scripted_room, tmp_path, seed):
    with own_journal(tmp_path / "station.db", simulated=False, linked=False) as journal:
        SpareLostFromSight(scripted_room, journal, random.Random(seed)).run()
        assert [draw.number for draw in journal.draws()] == [41, 42]
