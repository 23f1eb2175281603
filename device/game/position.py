"""Know which stop the carousel is at. The four magnets look alike, and grbl forgets its position.

Every move is journalled before it is sent, with the sensor checked between moves. So after a fault the journal says
which stops a magnet under the sensor can be, and the camera chooses among them.
"""

from dataclasses import replace

from numbra.device.game.inspector import Finding, Inspector
from numbra.device.hardware.carousel import Carousel
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import OPERATOR, HoldCode, Phase, Pocket, Position, State

DROPPED = "The carousel turned back, so a ball may have dropped out uncalled. Put any such ball back in the blower."


def index(carousel: Carousel, journal: Journal) -> None:
    """Turn the carousel on by one magnet: to the next stop, or towards the last one if it has slipped behind that."""
    position = journal.position()
    journal.record_move(replace(position, phase=Phase.LEAVING))
    carousel.leave_stop()
    journal.record_move(replace(position, phase=Phase.SEEKING))
    carousel.seek_next_stop()
    if position.most < 0:
        journal.record_move(Position(position.stop, Phase.STOPPED, position.least + 1, position.most + 1))
    else:
        journal.arrive(position.stop + 1)


def settle(carousel: Carousel, journal: Journal, inspector: Inspector) -> None:
    """Bring the carousel to a magnet and journal which stop that is, or hold if this stays in doubt."""
    position = _reach_magnet(carousel, journal)
    stop, last, game = position.stop, journal.pocket(position.stop), journal.game()
    # The carousel never leaves a pocket that it has not read.
    steps = [step for step in range(position.least, position.most + 1) if step <= bool(last)] or [0]
    if not game or (not last and steps == [0]):  # no call is at stake, or there is nothing to compare
        journal.arrive(stop + (steps == [1]))
        return

    first_look, finding = journal.looks.last_id() + 1, inspector.inspect(None)
    fitting = [step for step in steps if _could_show(journal, game.game, stop, step, finding)]
    passed = [journal.pocket(stop + step) for step in range(min([0, *fitting]), 1)]
    if len(fitting) > 1 and finding.empty and all(not pocket or pocket.state is State.EMPTY for pocket in passed):
        fitting = [0]  # whichever it is, no ball is passed over or met again
    if len(fitting) != 1:
        seen = "an empty pocket" if finding.empty else _ball(finding.number)
        reason = f"the carousel's position is in doubt: the camera last saw {_last_seen(last)}, and now sees {seen}"
        journal.open_hold(stop, HoldCode.POSITION, reason, first_look)
    elif fitting[0] < 0:
        journal.record_move(Position(stop, Phase.STOPPED, fitting[0], fitting[0]))
    else:
        journal.arrive(stop + fitting[0])


def warn_of_dropped_ball(journal: Journal) -> None:
    """A carousel that turns back past a magnet carries the ball at the entry over the exit."""
    if journal.game():
        journal.notify(DROPPED)


def _reach_magnet(carousel: Carousel, journal: Journal) -> Position:
    """End on a magnet, by a forward seek, and return which stops it can be."""
    position = journal.position()
    phase, on_magnet = position.phase, carousel.at_stop()
    if phase is Phase.STOPPED and on_magnet:
        return position
    if phase is Phase.SEATING and not on_magnet:
        journal.record_move(replace(position, phase=Phase.UNKNOWN))
        on_magnet = carousel.finish_seating()

    # The stops that a magnet under the sensor, or else the nearest one behind it, can be.
    least, most = position.least, position.most
    if phase is Phase.SEEKING:
        least, most = least + on_magnet, most + 1
    elif phase is not Phase.LEAVING and not on_magnet:
        least -= 1
    position = Position(position.stop, Phase.UNKNOWN, least, most)
    if not on_magnet:
        # Go back, never on: a missed magnet may lie behind, and going on would carry its ball past the camera.
        with journal.db.transaction():
            journal.record_move(position)
            if phase is not Phase.LEAVING:
                warn_of_dropped_ball(journal)
        carousel.seek_last_stop()
    journal.record_move(replace(position, phase=Phase.SEATING))
    carousel.seat()
    return position


def _could_show(journal: Journal, game: int, stop: int, step: int, finding: Finding) -> bool:
    """Return whether the camera could find this with the carousel `step` stops on from the last one."""
    if step < -1:  # that pocket has passed the exit
        return finding.empty
    pocket = journal.pocket(stop + step) if step <= 0 else None
    if not pocket:
        aboard = _numbers_of(journal, stop) | _numbers_of(journal, stop - 1)
        return finding.number not in journal.taken_numbers(game) | aboard
    if pocket.state is State.EMPTY and pocket.source == OPERATOR:  # the camera took it for an unread ball
        return finding.number is None
    if finding.empty or pocket.state is State.EMPTY:
        return finding.empty and pocket.state is State.EMPTY
    if finding.number is None:
        return True
    if pocket.number is None:  # a voided ball may read as anything but a number that was called
        return finding.number in _numbers_of(journal, pocket.stop) or finding.number not in journal.taken_numbers(game)
    return finding.number in _numbers_of(journal, pocket.stop)


def _numbers_of(journal: Journal, stop: int) -> set[int]:
    """Return what a pocket's ball was taken for: by the operator, and by the camera, which may say so again."""
    pocket = journal.pocket(stop)
    numbers = [pocket.number if pocket else None, *(look.number for look in journal.looks.at(stop))]
    return {number for number in numbers if number is not None}


def _last_seen(pocket: Pocket | None) -> str:
    return (
        "nothing at this stop"
        if not pocket
        else "an empty pocket"
        if pocket.state is State.EMPTY
        else _ball(pocket.number)
    )


def _ball(number: int | None) -> str:
    return "an unread ball" if number is None else f"ball {number}"
