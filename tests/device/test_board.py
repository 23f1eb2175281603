"""The stand-in against what stock grbl 1.1h was seen to answer, and the driver against a silent port."""

import math
import os

import numpy as np
import pytest
import serial

from numbra.device.hardware.grbl import Grbl
from numbra.device.simulator.board import Board
from numbra.device.simulator.mechanics import Mechanics
from numbra.errors import HardwareError

BANNER = ["", "Grbl 1.1h ['$' for help]"]


@pytest.fixture
def board():
    board = Board(Mechanics(list, np.random.default_rng(0)))
    board.mechanics.angle = 77.5
    assert say(board, "") == BANNER
    return board


def say(board, text, seconds=math.inf):
    board.receive(text.encode())
    board.advance(seconds)
    lines = board.output.decode().split("\r\n")[:-1]
    board.output.clear()
    return lines


@pytest.mark.parametrize(
    ("sent", "reply"),
    [
        ("$I\n", ["[VER:1.1h.20190830:]", "[OPT:V,15,128]", "ok"]),
        ("G1 X1\n", ["error:22"]),
        ("M7\nM62 P0\n", ["error:20", "error:20"]),
        ("G38.2 X13 F900\n", ["[PRB:9.500,0.000,0.000:1]", "ok"]),
        ("G38.2 X1 F900\nG1 X2\n", ["ALARM:5", "[PRB:0.000,0.000,0.000:0]", "ok", "error:9"]),
        ("G38.3 X1 F900\n", ["[PRB:1.000,0.000,0.000:0]", "ok"]),
        ("G1 X12 F900\nG38.2 X20\n$X\n", ["ok", "ALARM:4", "ok", "[MSG:Caution: Unlocked]", "ok"]),
        ("G1 X5 F200\n\x18", ["ok", "ALARM:3", *BANNER, "[MSG:'$H'|'$X' to unlock]"]),
        ("G1 X5 F200\n$22=1\n", ["ok", "error:8"]),
        ("$H\n", ["ALARM:9", "ok", *BANNER]),
    ],
)
def test_stand_in_answers_as_grbl_does(board, sent, reply):
    assert say(board, sent) == reply


def test_a_move_is_acknowledged_at_once_and_a_dwell_when_it_has_ended(board):
    assert say(board, "G91 G1 X5 F60\nG4 P0\n", seconds=2) == ["ok"]
    assert say(board, "!?")[0].startswith("<Hold:0|MPos:2.000,0.000,0.000")
    assert say(board, "~") == ["ok"]


def test_settings_are_listed_and_set_and_factory_ones_make_a_move_28_times_too_long(board):
    assert say(board, "$100=250\n$999=1\n") == ["ok", "error:3"]
    listing = say(board, "$$\n")
    assert (listing[0], listing[-1], "$100=250.000" in listing) == ("$0=10", "ok", True)
    say(board, "G91 G1 X1 F500\n")
    assert board.mechanics.angle - 77.5 == pytest.approx(28.1, abs=0.1)


@pytest.mark.parametrize(
    ("magnet_deg", "acceleration", "start", "stop"),
    [
        (4, 300, 45, 90.9),
        (4, 300, 135, 89.1),
        (12, 300, 45, 87),
        (12, 300, 135, 93),
        (20, 300, 45, 83),
        (4, 5000, 45, 89.56),
    ],
)
def test_a_seek_overshoots_as_the_real_firmware_does(board, magnet_deg, acceleration, start, stop):
    board.mechanics.magnet_deg, board.mechanics.angle = magnet_deg, start
    say(board, f"$120={acceleration}\nG91 G38.3 X{60 if start < 90 else -60} F1800\n")
    assert board.mechanics.angle == pytest.approx(stop, abs=0.1)


def test_the_driver_reads_a_status_whose_position_has_saturated(hall):
    hall = hall()
    hall.rig.board.position[0] = 3e6
    hall.run_to_draw(2)
    assert hall.numbers == [12, 35]


def test_m5_leaves_the_second_lamp_on_and_m3_puts_it_out(board):
    assert [say(board, line) and board.lamp_b for line in ("M4 S1000\n", "M5\n", "M3\n")] == [True, True, False]


def test_driver_gives_up_on_a_silent_port():
    master, slave = os.openpty()
    driver = Grbl(serial.Serial(os.ttyname(slave), timeout=0.05), timeout_s=0.1)
    with pytest.raises(HardwareError, match="does not greet"):
        driver.reset()
    with pytest.raises(HardwareError, match="did not answer M8"):
        driver.send("M8")
    os.write(master, b"ALARM:5\r\nok\r\n")
    with pytest.raises(HardwareError, match="ALARM:5"):
        driver.send("G38.2 X1 F9")
