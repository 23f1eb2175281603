"""Soak the camera-only station in simulation, with a stream that drops and kill -9.

    python benchmarks/camera_soak.py runs/hall --balls 2000 --seed 1

The last part of the run has no kills, so that the station's memory can be watched. Prints one JSON object, and exits 1
on any wrong, lost or repeated call. The journal and its pictures stay in the folder, which must be a new one.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from pathlib import Path

from numbra.device.journal.journal import open_journal

UNKILLED_SHARE = 0.4


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--balls", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--make", default="ring-t")
    parser.add_argument("--life", type=float, default=6, help="the most seconds that a station works before its kill")
    options = parser.parse_args()
    chance, kills, done = random.Random(options.seed), 0, 0
    options.folder.mkdir(parents=True)
    with (options.folder / "last-run.jsonl").open("w+") as out:
        journal = options.folder / "station.db"
        command = [sys.executable, "-m", "numbra", "station", "run", "--simulate", "--camera-only", "--json"]
        command += ["--faults", "drop", "--fault-rate", "0.1", "--journal", str(journal)]
        command += ["--seed", str(options.seed), "--make", options.make, "--balls"]
        while done < (1 - UNKILLED_SHARE) * options.balls:
            arguments = [*command, str(options.balls - done)]
            with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as station:
                station.stdout.readline()
                time.sleep(chance.uniform(0, options.life))
                station.kill()
            with open_journal(journal) as opened:
                kills, done = kills + 1, len(opened.draws())
        station = subprocess.Popen([*command, str(max(options.balls - done, 1))], stdout=out, stderr=subprocess.DEVNULL)
        memory = []
        while station.poll() is None:
            memory.append(int(Path(f"/proc/{station.pid}/statm").read_text().split()[1]) * 4096 / 1e6)
            time.sleep(0.25)
        out.seek(0)
        summary = json.loads(out.readlines()[-1])
    quarters = [round(max(memory[: 1 + len(memory) * part // 4])) for part in (1, 2, 3, 4)]
    print(json.dumps(summary | {"kills": kills, "peak_mb_by_quarter_of_last_run": quarters}))
    return station.returncode


if __name__ == "__main__":
    sys.exit(main())
