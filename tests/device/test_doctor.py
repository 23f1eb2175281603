from dataclasses import replace

import pytest

from numbra import UsageError
from numbra.device.config import Lamps, LinkSettings, load_config
from numbra.device.hardware.doctor import Doctor
from numbra.errors import RefusedError


def findings(hall, confirm=None):
    hall.rig.carousel.place(hall.rig.new_set()[0])
    checks = Doctor(hall.config, hall.machine, hall.journal, confirm or hall.rig.carousel.gate_is).examine()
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
    hall.rig.carousel.roll = lambda: None
    hall.rig.inject("sensor")
    assert set(findings(hall, confirm=lambda _: False)) == {"link", "roller", "gate", "carousel and sensor"}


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
        ("", "board: Field required"),
        ('[board]\nport = "x"\nbuad = 9600', "board.buad: no such key"),
        ('[board]\nport = "x"\n[reading]\nnumbers = "1-200"', "reading.numbers: "),
        ('[board]\nport = "x"\n[lamps]\na_on = "G1 X90"', "lamps.a_on: "),
    ],
)
def test_a_mistake_in_the_config_names_its_key(tmp_path, text, message):
    (tmp_path / "station.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_config(tmp_path / "station.toml")
