"""Join a real station to a simulated rig: its settings, its camera, a stand-in operator, and the final count."""

from pathlib import Path
from typing import Any

from numbra.device.config import Board, Config, GameSettings, Recovery
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import HoldCode
from numbra.device.journal.requests import Request, post
from numbra.device.simulator.remote import RemoteRig
from numbra.device.simulator.rig import Rig
from numbra.device.simulator.tally import count_errors
from numbra.frontend.arrays import Picture

DWELL_S = 3.0
RUN_OUT = 8  # empty pockets in a row


def simulated_config(rig: Rig | RemoteRig, journal: Path, speed: float) -> Config:
    return Config(
        journal=journal,
        evidence_mb=50,
        board=Board(port=str(rig.port), timeout_s=1),
        game=GameSettings(dwell_s=min(DWELL_S / speed, 3600) if speed else 0, start="always", end_after_empty=RUN_OUT),
        recovery=Recovery(tries=6, wait_s=0.1),
    )


class RigCapture:
    """The rig's camera as OpenCV would offer it."""

    def __init__(self, rig: Rig | RemoteRig) -> None:
        self._rig = rig

    def grab(self) -> bool:
        self._rig.grab()
        return True

    def read(self) -> tuple[bool, Picture]:
        return True, self._rig.read()

    def release(self) -> None:
        self._rig.release()


class Simulation:
    """Call `tick` between the station's steps. With `operator`, it answers holds by looking at the ball."""

    def __init__(self, rig: Rig | RemoteRig, journal: Journal, operator: bool) -> None:
        self._rig, self._journal, self._operator = rig, journal, operator
        self._earlier_draws = self._earlier_holds = 0
        if isinstance(rig, Rig):  # a new rig has none of the balls that an old journal left in play
            if game := journal.game():
                journal.end_game(game.game)
            self._earlier_draws = len(journal.draws())
            self._earlier_holds = journal.db.value("SELECT count(*) FROM holds")

    def tick(self) -> None:
        journal = self._journal
        if self._rig.disk_fills():  # SQLite then fails as on a full disk, once it needs another page
            journal.db.run("PRAGMA max_page_count = 1")
        hold, game = journal.hold(), journal.game()
        if not (self._operator and hold and game) or journal.db.value("SELECT id FROM requests WHERE answer IS NULL"):
            return
        number, last = self._rig.ball_under_camera(), journal.pocket(hold.stop)
        same_ball = hold.code is HoldCode.POSITION and last is not None and last.number == number
        if number is None or (number in journal.taken_numbers(game.game) and not same_ball):
            post(journal.db, Request(action="void", hold=hold.id))
        else:
            post(journal.db, Request(action="number", number=number, hold=hold.id))

    def free_the_disk(self) -> None:
        self._journal.db.run(f"PRAGMA max_page_count = {2**32 - 2}")

    def summary(self) -> dict[str, Any]:
        calls = [(draw.game, draw.number) for draw in self._journal.draws()[self._earlier_draws :]]
        held = self._journal.db.value("SELECT count(DISTINCT stop) FROM holds WHERE id > ?", self._earlier_holds)
        shown, waiting = self._rig.shown(), self._journal.db.value("SELECT number FROM pockets WHERE state = 'read'")
        if len(shown) > len(calls) and shown[-1] == waiting:  # stopped just as it arrived; a restart announces it
            shown.pop()
        counts = count_errors(shown, calls)
        return {"simulation": True, "balls": len(calls), "held": held, **counts, "faults": self._rig.injected()}
