from dataclasses import replace

import numpy as np
import pytest

from numbra import UsageError
from numbra.datasets.ball.camera import Shot, photograph
from numbra.datasets.ball.make import load_make
from numbra.device.config import Lamps, LinkSettings, load_config
from numbra.device.hardware.doctor import Doctor, Question
from numbra.device.hardware.empty_pockets import EmptyPockets
from numbra.device.simulator.board import FACTORY
from numbra.device.simulator.stand_in import answer_doctor
from numbra.errors import RefusedError


def findings(hall, confirm=None):
    hall.rig.mechanics.place(hall.rig.new_set()[0])
    checks = Doctor(
        hall.config, hall.carousel, hall.journal, confirm or (lambda question, _: answer_doctor(hall.rig, question))
    ).examine()
    return {check.check: check.detail for check in checks if not check.passed and "not checked" not in check.detail}


def test_a_sound_rig_passes(hall):
    assert findings(hall()) == {}


@pytest.mark.parametrize(
    ("shot", "check", "advice"),
    [
        ({"blur": 0.014}, "focus", "turn the lens"),
        ({"offset": (0.25, 0)}, "framing", "centre the camera"),
        ({"radius": 0.2}, "framing", "closer"),
        ({"gain": 2.0}, "lamps", "camera.exposure"),
    ],
)
def test_a_poor_picture_is_named_with_its_fix(hall, shot, check, advice):
    hall = hall()
    hall.rig.optics.shot = replace(hall.rig.optics.shot, **shot)
    assert advice in findings(hall)[check]


def test_each_broken_part_is_named(hall, tmp_path):
    hall = hall(link=LinkSettings(url=str(tmp_path / "no-port"), resend_s=0.05))
    hall.rig.mechanics.roll = lambda: None
    hall.rig.board.missed_seeks = 1
    assert set(findings(hall, confirm=lambda *_: False)) == {"link", "roller", "gate", "carousel and sensor"}


@pytest.mark.parametrize("agreed", [True, False])
def test_factory_settings_are_written_only_after_asking(hall, agreed):
    hall, reasons = hall(), []
    hall.rig.board.settings = dict(FACTORY)

    def confirm(question, reason):
        reasons.append(reason)
        return agreed if question is Question.WRITE_SETTINGS else answer_doctor(hall.rig, question)

    assert set(findings(hall, confirm)) == (set() if agreed else {"settings"})
    assert "$100 (X steps a degree) is 250, not 8.889" in reasons[0]
    assert (hall.rig.board.settings[100], any(hall.rig.board.position)) == ((8.889, True) if agreed else (250, False))


def test_a_board_error_in_one_check_does_not_fail_the_later_ones(hall):
    hall = hall()
    hall.rig.inject("alarm")
    assert set(findings(hall)) == {"timing"}


def test_recorded_empty_pockets_are_empty_to_the_station_and_no_ball_is(hall):
    hall = hall([12, -35, 47])
    hall.rig.optics.screws = True
    assert findings(hall) == {}
    hall.rig.optics.shot = replace(hall.rig.optics.shot, backdrop=1.15 * hall.rig.optics.shot.backdrop)
    hall.run_to_draw(3)
    assert (hall.numbers, hall.rig.balls_in_sight()[0]) == ([12], 35)
    assert len(hall.events("hold")) == 1


def test_a_black_ball_is_not_the_recorded_empty_pocket(shoot, tmp_path):
    black = load_make("ring-t").model_copy(update={"ball_colours": ("#202020",), "ink_colour": "ball", "ring": "none"})
    empty = [photograph(None, np.eye(3), Shot(), np.random.default_rng(seed)) for seed in (0, 1)]
    pockets = EmptyPockets(tmp_path / "station.db")
    pockets.record(empty[:1])
    assert (pockets.match(empty[1]), pockets.match(shoot(8, black))) == (True, False)


def test_a_lamp_command_that_leaves_the_lamp_on_is_caught(hall):
    hall = hall(lamps=Lamps(b_off="M5"))
    hall.rig.board.lamp_b = True
    assert "lamps.b_off" in findings(hall)["lamps"]


def test_doctor_does_not_turn_a_game_in_progress_out(hall):
    hall = hall()
    hall.run_to_draw(1)
    with pytest.raises(RefusedError, match="in progress"):
        findings(hall)


def test_example_config_loads_with_paths_beside_it(request):
    path = request.config.rootpath / "examples" / "station.toml"
    assert load_config(path).journal == path.with_name("station.db")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "board: a carousel needs"),
        ('journal = "~nobody-here/a.db"\n[board]\nport = "x"', "journal: ~nobody-here is not the home folder"),
        ('journal = ""\n[board]\nport = "x"', "journal: this is not the name of a file"),
        ('[board]\nport = "x"\nbuad = 9600', "board.buad: no such key"),
        ('[board]\nport = "x"\n[reading]\nnumbers = "1-200"', "reading.numbers: "),
        ('[board]\nport = "x"\n[lamps]\na_on = "G1 X90"', "lamps.a_on: "),
    ],
)
def test_a_mistake_in_the_config_names_its_key(tmp_path, text, message):
    (tmp_path / "station.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_config(tmp_path / "station.toml")
