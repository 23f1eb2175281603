import csv
import json
import signal
import subprocess
import sys
import threading
import time
from itertools import takewhile

import pytest

from numbra.device.simulator.remote import serve_rig
from numbra.device.simulator.rig import Rig
from numbra.device.simulator.settings import RigSettings


def test_simulation_needs_no_config_and_its_log_has_every_draw(numbra, tmp_path):
    done = numbra(
        "station", "run", "--simulate", "--balls", 8, "--numbers", "1-5", "--journal", "j.db", "--json", cwd=tmp_path
    )
    *draws, summary = map(json.loads, done.stdout.splitlines())
    assert [summary[key] for key in ("balls", "wrong", "lost", "duplicated")] == [8, 0, 0, 0]
    assert [(draw["game"], draw["sequence"]) for draw in draws[4:6]] == [(1, 5), (2, 1)]
    log = [
        numbra("station", "log", "--journal", "j.db", *form, cwd=tmp_path).stdout.splitlines()
        for form in ([], ["--csv"], ["--json"])
    ]
    assert len(log[0]) == 9
    assert (
        numbra("station", "backup", "copy.db", "--journal", "j.db", cwd=tmp_path).stdout == "copy.db holds 8 draws.\n"
    )
    assert (tmp_path / "j-evidence" / json.loads(log[2][0])["pictures"][0]).is_file()
    assert summary["held"] == sum(json.loads(row)["source"] == "operator" for row in log[2]) == 0
    for rows in (csv.DictReader(log[1]), map(json.loads, log[2])):
        assert [{key: int(row[key]) for key in draws[0]} for row in rows] == draws


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_motors_and_lamps_and_a_second_station_is_refused(numbra, fonts, tmp_path, stop):
    rig = Rig(tmp_path, RigSettings(speed=0.2), fonts)
    threading.Thread(target=serve_rig, args=(rig, tmp_path), daemon=True).start()
    arguments = ["station", "run", "--simulate", "--rig", str(tmp_path), "--journal", str(tmp_path / "j.db")]
    with subprocess.Popen([sys.executable, "-m", "numbra", *arguments]) as station:
        while not rig.board.motions and station.poll() is None:
            time.sleep(0.01)
        second = numbra(*arguments)
        rig.board.lamp_a = rig.board.lamp_b = True
        station.send_signal(stop)
    rig.close()
    assert (second.returncode, "another station" in second.stderr) == (2, True)
    assert (station.returncode, rig.board.lamp_a, rig.board.lamp_b, len(rig.board.motions)) == (0, False, False, 0)


def test_resolve_talks_to_a_running_station(numbra, tmp_path):
    (tmp_path / "blank.toml").write_text('ink_colour = "ball"')
    journal = ["--journal", str(tmp_path / "j.db")]
    command = [
        "station",
        "run",
        "--simulate",
        "--no-operator",
        "--make",
        str(tmp_path / "blank.toml"),
        "--monitor",
        "--port",
        "0",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "numbra", *command, *journal], stdout=-1, stderr=-1, text=True
    ) as station:
        try:
            said = "".join(takewhile(lambda line: not line.startswith("hold:"), station.stderr))
            assert "Monitor: http://127.0.0.1:" in said
            assert "Held: no sure number" in numbra("station", "resolve", *journal).stdout
            assert "not in play" in numbra("station", "resolve", 95, *journal).stderr
            assert numbra("station", "resolve", 41, *journal).returncode == 0
            assert station.stdout.readline() == "game 1, draw 1: 41\n"
            assert "--hold 2" in next(line for line in station.stderr if line.startswith("hold:"))
            assert "add --hold 2" in numbra("station", "resolve", 47, *journal).stderr
            done = numbra("station", "resolve", 14, "--correct", 1, "--reason", "misheard", *journal)
            assert done.stdout == "Done. Game 1, draw 1: 41 is now 14.\n"
        finally:
            station.terminate()
    assert json.loads(numbra("station", "log", "--json", *journal).stdout)["number"] == 14
    assert "no station is running" in numbra("station", "resolve", "--void", "--hold", 2, *journal).stderr


def test_missing_hardware_ends_with_its_cause(numbra, tmp_path):
    (tmp_path / "station.toml").write_text(f'[board]\nport = "{tmp_path}/none"\n[recovery]\nwait_s = 0\n')
    done = numbra("station", "run", cwd=tmp_path)
    assert (done.returncode, "does not open" in done.stderr.splitlines()[-1]) == (2, True)
    done = numbra("station", "doctor", cwd=tmp_path)
    assert (done.returncode, "FIX board: " in done.stdout) == (1, True)


def test_short_soak_with_faults_kills_and_power_cuts_loses_nothing(request):
    script = request.config.rootpath / "benchmarks" / "station_soak.py"
    options = ["--balls", "30", "--seed", "2", "--life", "1.2", "--fault-rate", "0.2"]
    done = subprocess.run([sys.executable, script, *options], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads(done.stdout)
    assert result["journal"] == result["receiver"] == {"wrong": 0, "lost": 0, "duplicated": 0}
    assert min(result["balls"] - 29, result["kills"], len(result["faults"])) > 0
