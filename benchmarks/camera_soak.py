"""Soak the camera-only station in simulated rooms, with a stream that drops and kill -9.

    python benchmarks/camera_soak.py runs/hall --balls 3000 --seed 1

The balls are shared among the makes, and each make has a room of its own with every situation. The last part of each
run has no kills, so that the station's memory can be watched. Prints one JSON object for each make and one for all, and
exits 1 on any wrong, lost or repeated call, or a hold with no ball. The journals and their pictures stay in the folder,
which must be a new one.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from numbra.datasets.ball.make import load_make
from numbra.device.journal.journal import open_journal

MAKES = ("ring-t", "ring-underline", "bare", "light", "panel", "barcode", "discs", "lettered")
UNKILLED_SHARE = 0.4
ERRORS = ("wrong", "lost", "duplicated", "no_ball")


def soak(journal: Path, make: str, balls: int, seed: int, life_s: float) -> dict[str, object]:
    command = [sys.executable, "-m", "numbra", "station", "run", "--simulate", "--camera-only", "--room", "all"]
    command += ["--faults", "drop", "--fault-rate", "0.1", "--journal", str(journal), "--json", "--seed", str(seed)]
    command += ["--make", make, "--numbers", load_make(make).numbers, "--balls"]
    chance, kills, done = random.Random(seed), 0, 0
    while done < (1 - UNKILLED_SHARE) * balls:
        arguments = [*command, str(balls - done)]
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as station:
            station.stdout.readline()
            time.sleep(chance.uniform(0, life_s))
            station.kill()
        kills += 1
        with open_journal(journal) as opened:
            done = len(opened.draws())
    with journal.with_suffix(".jsonl").open("w+") as out:
        station = subprocess.Popen([*command, str(max(balls - done, 1))], stdout=out, stderr=subprocess.DEVNULL)
        memory = []
        while station.poll() is None:
            memory.append(int(Path(f"/proc/{station.pid}/statm").read_text().split()[1]) * 4096 / 1e6)
            time.sleep(0.25)
        out.seek(0)
        summary = json.loads(out.readlines()[-1])
    quarters = [round(max(memory[: 1 + len(memory) * part // 4])) for part in (1, 2, 3, 4)]
    summary |= {"make": make, "drops": summary.pop("faults").get("drop", 0), "kills": kills}
    print(json.dumps(summary | {"peak_mb_by_quarter_of_last_run": quarters}), flush=True)
    return summary


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--balls", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--makes", nargs="+", default=MAKES)
    parser.add_argument("--life", type=float, default=15, help="the most seconds that a station works before its kill")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    options.folder.mkdir(parents=True)

    def soak_make(index: int, make: str) -> dict[str, object]:
        balls, seed = options.balls // len(options.makes), 100 * options.seed + index
        return soak(options.folder / f"{make}.db", make, balls, seed, options.life)

    total = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for summary in pool.map(soak_make, range(len(options.makes)), options.makes):
            total.update({key: value for key, value in summary.items() if type(value) is int})
    print(json.dumps(total))
    return int(any(total[key] for key in ERRORS))


if __name__ == "__main__":
    sys.exit(main())
