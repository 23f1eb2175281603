import pytest

from numbra.device.config import Recovery
from numbra.device.simulator.board import FACTORY
from numbra.errors import StationError

ALL = [12, 35, 47, 58, 70]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("jam", "jammed"),
        ("sensor", "Hall sensor missed"),
        ("reset", "reset and lost its position"),
        ("alarm", "ALARM:1"),
        ("garble", "garbled"),
        ("unplug", "port is gone"),
        ("freeze", "frozen"),
        ("lamp", "lamp bank"),
    ],
)
def test_a_fault_is_named_and_recovered_from(hall, fault, cause):
    hall = hall(recovery=Recovery(tries=3, wait_s=0.15))

    def done():
        if len(hall.numbers) == 2 and not hall.rig.injected():
            hall.rig.inject(fault)
        return len(hall.numbers) == 5

    hall.run_until(done)
    assert hall.numbers == ALL
    assert cause in hall.events("fault")[0]


def test_a_jam_that_stays_ends_in_a_safe_stop_and_a_restart_goes_on(hall):
    hall = hall()
    hall.run_to_draw(2)
    with pytest.raises(StationError, match="jammed"):
        hall.run_until(lambda: setattr(hall.rig.board, "jam_after", 0))
    assert hall.events("fault")[-1].startswith("STOPPED")
    assert not any((hall.rig.board.lamp_a, hall.rig.board.lamp_b, hall.rig.board.motions))
    hall.run_to_draw(5)
    assert hall.numbers == ALL


def test_a_full_disk_ends_in_a_safe_stop_and_loses_nothing(hall):
    hall = hall()
    hall.run_to_draw(1)
    hall.db.simulate_full_disk(True)
    with pytest.raises(StationError, match="disk is full"):
        hall.run_until(lambda: False)
    hall.db.simulate_full_disk(False)
    hall.run_to_draw(5)
    assert hall.numbers == ALL


def test_frames_that_cannot_be_written_stop_the_station_with_the_cause(hall):
    hall = hall()
    hall.pictures.write_text("a file, where the folder should be")
    with pytest.raises(StationError, match="station-evidence"):
        hall.run_until(lambda: False)
    assert hall.numbers == []


def test_a_board_with_factory_settings_is_never_moved(hall):
    hall = hall()
    hall.rig.board.settings = dict(FACTORY)
    with pytest.raises(StationError, match=r"\$100 \(X steps a degree\) is 250, not 8.889"):
        hall.run_until(lambda: False)
    assert hall.rig.board.position == [0, 0, 0]
