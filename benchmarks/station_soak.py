"""Soak the station in simulation: random faults, kill -9, power cuts, and a receiver that comes and goes.

    python benchmarks/station_soak.py --balls 2000 --seed 1

The rig, the station and the example receiver are three processes. The last part of the run has faults but no kills,
so that the station's memory can be watched. Prints one JSON object, and exits 1 on any wrong, lost or repeated call.
"""

import argparse
import json
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from numbra.device.journal.journal import open_journal
from numbra.device.journal.lock import is_running
from numbra.device.simulator.remote import SOCKET_NAME, RemoteRig
from numbra.device.simulator.tally import count_errors

NUMBRA = [sys.executable, "-m", "numbra", "station"]
RECEIVER = [sys.executable, str(Path(__file__).parents[1] / "examples" / "receiver.py")]
SPEED = 50  # a quarter turn then takes 40 ms, so that many kills land in one
UNKILLED_SHARE = 0.3


class Soak:
    def __init__(self, folder: Path, stack: ExitStack, seed: int, fault_rate: float) -> None:
        self.folder, self.stack = folder, stack
        self.log = stack.enter_context((folder / "log").open("w"))
        faults = ["--faults", "all", "--fault-rate", str(fault_rate)]
        self.start([*NUMBRA, "rig", str(folder), "--seed", str(seed), "--speed", str(SPEED), *faults])
        self.receiver = self.start([*RECEIVER, "0", str(folder / "hall.db")])
        while "LISTENING" not in (log := (folder / "log").read_text()) or not (folder / SOCKET_NAME).exists():
            time.sleep(0.05)
        self.url = log.split("LISTENING ")[1].split()[0]
        self.rig = RemoteRig(folder)

    def start(self, command: list[str]) -> subprocess.Popen[bytes]:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=self.log, stderr=self.log)
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def start_station(self, balls: int) -> subprocess.Popen[bytes]:
        places = ["--rig", str(self.folder), "--journal", str(self.folder / "station.db"), "--link", self.url]
        return self.start([*NUMBRA, "run", "--simulate", *places, "--balls", str(balls)])

    def restart_receiver(self) -> None:
        self.receiver.kill()
        self.receiver.wait()
        self.receiver = self.start([*RECEIVER, self.url.rsplit(":", 1)[1], str(self.folder / "hall.db")])

    def calls(self) -> list[tuple[int, ...]]:
        with open_journal(self.folder / "station.db") as journal:
            return [(draw.game, draw.sequence, draw.number) for draw in journal.draws()]

    def received(self) -> list[tuple[int, ...]]:
        with closing(sqlite3.connect(self.folder / "hall.db", timeout=10)) as hall:
            return hall.execute("SELECT * FROM draws ORDER BY game, sequence").fetchall()

    def held(self) -> int:
        with open_journal(self.folder / "station.db") as journal:
            return journal.holds.count_stops()


def soak(run: Soak, balls: int, chance: random.Random, longest_life_s: float) -> dict[str, object]:
    kills = cuts = cuts_in_a_move = receiver_kills = 0
    run.start_station(1).wait()
    while (done := len(run.calls())) < (1 - UNKILLED_SHARE) * balls:
        station = run.start_station(balls - done)
        # A busy computer may take longer to start a station than the station is to live.
        while station.poll() is None and not is_running(run.folder / "station.db"):
            time.sleep(0.05)
        time.sleep(chance.uniform(0, longest_life_s))
        if chance.random() < 0.15:
            run.restart_receiver()
            receiver_kills += 1
            time.sleep(chance.uniform(0, 1.5))
        station.kill()
        kills += 1
        if chance.random() < 0.5:
            cuts, cuts_in_a_move = cuts + 1, cuts_in_a_move + run.rig.power_cut()
        station.wait()

    station, memory = run.start_station(max(balls - done, 1)), []
    while station.poll() is None:
        memory.append(int(Path(f"/proc/{station.pid}/statm").read_text().split()[1]) * 4096 / 1e6)
        time.sleep(0.25)
    quarters = [round(max(memory[: 1 + len(memory) * part // 4])) for part in (1, 2, 3, 4)]
    calls, shown = run.calls(), run.rig.shown()
    received = run.received()
    return {
        "balls": len(calls),
        "held": run.held(),
        "journal": count_errors(shown, [(game, number) for game, _, number in calls]),
        "receiver": count_errors(shown, [(game, number) for game, _, number in received]),
        "passed": station.returncode == 0 and received == calls and [call[2] for call in calls] == shown,
        "kills": kills,
        "power_cuts": cuts,
        "power_cuts_in_a_move": cuts_in_a_move,
        "receiver_kills": receiver_kills,
        "faults": run.rig.injected(),
        "peak_mb_by_quarter_of_last_run": quarters,
    }


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--balls", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fault-rate", type=float, default=0.05)
    parser.add_argument("--life", type=float, default=3, help="the most seconds that a station works before its kill")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        run = Soak(folder, stack, options.seed, options.fault_rate)
        result = soak(run, options.balls, random.Random(options.seed), options.life)
        if not result["passed"]:
            print((folder / "log").read_text(), file=sys.stderr)
    print(json.dumps(result))
    return not result["passed"]


if __name__ == "__main__":
    sys.exit(main())
