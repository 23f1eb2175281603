"""Read very many simulated balls as the station's fast mode does, and count wrong, first-look and held ones.

    python benchmarks/ball_soak.py runs/soak --seed 1 --balls 20000 --jobs 2

The balls are of all the built-in makes in turn, with wear from none to heavy, in the fonts held out from training or
in those of `--fonts`. Nothing here knows which numbers were drawn before, so no error can hide behind that check. Each
shard of 1,000 is a file in the folder, and a second run of the same code goes on where the first stopped. The looks at
each wrong or held ball are saved too.

A ball with few prints shows the same one at every look, as if no roll could get past its damage. That is the worst
case. With `--any-print`, each look shows any of them.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import json
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

import cv2
import numpy as np

from numbra import Reader
from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import photograph
from numbra.datasets.ball.cases import presented_pose, random_ball, rig_shot
from numbra.datasets.ball.make import load_makes
from numbra.datasets.fonts.catalogue import Fonts, find_fonts, load_fonts
from numbra.device.config import ReadingSettings
from numbra.device.game.inspector import conclude
from numbra.frontend.arrays import Array
from numbra.frontend.image import save_picture
from numbra.model.cnn import shipped_model
from numbra.model.weights import SHIPPED_MODEL

SHARD = 1000
MOST_WEAR = 0.7


@cache
def fingerprint() -> str:
    """Return a hash of the loaded code and the model, so that no shard from before a change is counted after it."""
    modules = (module for name, module in sorted(sys.modules.items()) if name.startswith("numbra."))
    files = [SHIPPED_MODEL, *(Path(str(module.__file__)) for module in modules)]
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def pose_of(ball: Ball, any_print: bool, rng: np.random.Generator) -> Array:
    pose = presented_pose(ball, rng)
    return pose @ ball.frames[0].T @ ball.frames[rng.integers(ball.make.prints)] if any_print else pose


def run_shard(folder: Path, fonts: Fonts, seed: int, any_print: bool, shard: int) -> Counter[str]:
    cv2.setNumThreads(1)
    counts = Counter[str]()
    path = folder / f"{fingerprint()}-{seed}{'-any' * any_print}-{shard}.json"
    if path.exists():
        return Counter(json.loads(path.read_text()))
    makes = list(load_makes("all").items())
    for index in range(shard * SHARD, (shard + 1) * SHARD):
        rng = np.random.default_rng([seed, index, SHARD])
        name, make = makes[index % len(makes)]
        ball, shot = random_ball(make, fonts, MOST_WEAR * rng.random(), rng), rig_shot(rng, len(make.ball_colours) > 1)
        reader = Reader(shipped_model(), numbers=make.numbers)
        looks, readings, finding = [], [], None
        while not finding and len(looks) <= ReadingSettings().max_rolls:
            looks.append(photograph(ball, pose_of(ball, any_print, rng), shot, rng))
            readings.append(reader.read_ball(*looks[-1]))
            finding = conclude(readings, agreeing=1, threshold=reader.threshold)
        right = finding and finding.number == ball.number
        outcome = "right" if right else "wrong" if finding and (finding.empty or finding.number is not None) else "held"
        counts.update(["balls", outcome, *["first_look"] * (len(looks) == 1)])
        if not right:
            counts[f"{outcome}, {name}"] += 1
            save_picture(
                folder / f"{outcome}-{seed}-{index}-{ball.number}.png", np.hstack([np.vstack(look) for look in looks])
            )
    path.with_suffix(".part").write_text(json.dumps(counts))
    path.with_suffix(".part").rename(path)
    return counts


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--balls", type=int, default=350_000)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--fonts", type=Path, help="a folder of fonts that have shaped nothing so far")
    parser.add_argument("--any-print", action="store_true", help="a roll may bring up any print of a ball")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    fonts = load_fonts(options.fonts) if options.fonts else find_fonts().split()[1]
    print(fonts.origin, file=sys.stderr)
    with ProcessPoolExecutor(options.jobs) as pool:
        shards = range(-(-options.balls // SHARD))
        run = partial(run_shard, options.folder, fonts, options.seed, options.any_print)
        total = sum(pool.map(run, shards), Counter[str]())
    print(json.dumps({"wrong": 0, "held": 0} | total, sort_keys=True))
    return total["wrong"] > 0


if __name__ == "__main__":
    sys.exit(main())
