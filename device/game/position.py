"""Know which stop the carousel is at. The four magnets look alike, and grbl forgets its position.

A quarter turn is two moves, each journalled before it is sent, with the sensor checked off between them. So after
a crash the journal says what a magnet under the sensor means, and the camera checks that against the last ball.
"""

from numbra.device.game.inspector import Finding, Inspector
from numbra.device.hardware.carousel import Machine
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import HoldCode, Phase, Pocket, State


def index(machine: Machine, journal: Journal) -> None:
    """Turn the carousel on by one stop."""
    stop, _ = journal.position()
    journal.record_move(stop, Phase.LEAVING)
    machine.leave_stop()
    journal.record_move(stop, Phase.SEEKING)
    machine.seek_next_stop()
    journal.arrive(stop + 1)


def settle(machine: Machine, journal: Journal, inspector: Inspector) -> None:
    """Bring the carousel to a stop and journal which it is, or hold if that stays in doubt."""
    stop, phase = journal.position()
    if not machine.at_stop():
        # Go back, never on: a missed magnet may lie behind, and going on would carry its ball past the camera.
        phase = Phase.LEAVING if phase is Phase.LEAVING else Phase.UNKNOWN
        journal.record_move(stop, phase)
        machine.seek_last_stop()
    by_sensor = {Phase.STOPPED: False, Phase.LEAVING: False, Phase.SEEKING: True, Phase.UNKNOWN: None}[phase]
    last = journal.pocket(stop)
    if not last or not journal.game():  # there is nothing to compare, or no call at stake
        journal.arrive(stop + bool(last and by_sensor))
        return

    finding = inspector.inspect(None)
    if last.state is State.EMPTY and finding.empty:  # either way, no ball is passed over
        journal.arrive(stop + bool(by_sensor))
    elif len(answers := {by_sensor, _has_moved_on(last, finding)} - {None}) == 1:
        journal.arrive(stop + bool(answers.pop()))
    else:
        before = "an empty pocket" if last.state is State.EMPTY else _ball(last.number)
        seen = "an empty pocket" if finding.empty else _ball(finding.number)
        reason = f"the carousel's position is in doubt: the camera last saw {before}, and now sees {seen}"
        journal.open_hold(stop, HoldCode.POSITION, reason)


def _has_moved_on(last: Pocket, finding: Finding) -> bool | None:
    if finding.empty or last.state is State.EMPTY:
        return True
    return None if finding.number is None or last.number is None else finding.number != last.number


def _ball(number: int | None) -> str:
    return "an unread ball" if number is None else f"ball {number}"
