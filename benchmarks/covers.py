"""Count the wrong calls on rendered balls that have a fingertip or glare aimed at a digit of their nearest print.

    python benchmarks/covers.py runs/covers --balls 6000 --seed 1

The balls have two digits, and are of random makes in held-out fonts, in a rig or among other things. Every number from
0 to 99 is in play. A picture of each wrong call is saved in the folder. Exits 1 if more than 1 in 2,000 is wrong.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import json
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from numbra import Reader
from numbra.datasets.ball.cases import is_misprint
from numbra.datasets.ball.covers import with_digit_covered
from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.fonts.catalogue import find_fonts
from numbra.evaluation.trials import try_scene
from numbra.frontend.image import save_picture
from numbra.parallel import in_parallel

MOST_WRONG = 1 / 2000


def try_cover(reader: Reader, mixture: Mixture, folder: Path, seed: int, index: int) -> str:
    rng = np.random.default_rng([seed, index, 2000])
    scene = mixture.ordinary(rng)
    while not scene.balls or scene.ball.legend is not None or len(scene.ball.text) < 2 or is_misprint(scene):
        scene = mixture.ordinary(rng)
    scene = with_digit_covered(scene, rng)
    trial = try_scene(reader.method, scene)
    if trial.wrong:
        name = f"{index}-{trial.truth}-as-{trial.reading.number}-{trial.reading.confidence:.4f}.png"
        save_picture(folder / name, np.hstack(scene.exposures))
        return "wrong"
    return "right" if trial.reading.accepted else "refused"


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--balls", type=int, default=6000)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--recognizer", default="cnn")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    reader = Reader(options.recognizer, numbers="0-99")
    mixture = Mixture(find_fonts().split()[1])
    outcomes = Counter(in_parallel(partial(try_cover, reader, mixture, options.folder, options.seed), options.balls))
    print(json.dumps({"wrong": 0} | outcomes))
    return outcomes["wrong"] > MOST_WRONG * options.balls


if __name__ == "__main__":
    raise SystemExit(main())
