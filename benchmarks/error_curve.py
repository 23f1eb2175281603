"""Measure error against refusals on harsh simulated balls that neither training nor calibration saw.

    python benchmarks/error_curve.py docs/images/error-curve.png --balls 9000

Prints a table of thresholds, and one that checks the confidence against how often a guess was right. A ball whose only
print within 60° of the camera is a sound print of another number is a true misprint, and is counted apart.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from numbra import Reader
from numbra.datasets.ball.cases import is_misprint
from numbra.datasets.fonts.catalogue import find_fonts
from numbra.evaluation.trials import harsh_scene

SHARD = 450
THRESHOLDS = (0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 0.9999)


def run_shard(thresholds: list[float], seed: int) -> list[list[float]]:
    """Return, for each ball: whether it is a misprint, its guess's confidence, then its outcome at each threshold."""
    cv2.setNumThreads(1)
    default, rows = Reader(), []
    fonts = find_fonts().split()[1]
    for scene in (harsh_scene(fonts, seed, index) for index in range(SHARD)):
        trace = default.trace_ball(*scene.exposures)
        readings = [trace.reading if at == default.threshold else trace.at_threshold(at) for at in thresholds]
        outcomes = [(reading.number == scene.ball.number) - 0.5 if reading.accepted else 0 for reading in readings]
        rows.append([is_misprint(scene), readings[0].confidence, *np.sign(outcomes)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--balls", type=int, default=9000)
    parser.add_argument("--seed", type=int, default=2**35)
    options = parser.parse_args()
    default = Reader().threshold
    thresholds = sorted({*THRESHOLDS, default})
    with ProcessPoolExecutor(2) as pool:
        seeds = range(options.seed, options.seed - options.balls // -SHARD)
        balls = np.concatenate(list(pool.map(partial(run_shard, thresholds), seeds)))
    misprints, confidence, outcomes = balls[:, 0] > 0, balls[:, 1], balls[:, 2:]
    refused, wrong = (outcomes == 0).mean(0), (outcomes[~misprints] < 0).sum(0)

    print("| threshold | refused | wrong | true misprints called wrong |\n|---|---|---|---|")
    for at, threshold in enumerate(thresholds):
        name = f"{threshold}{' (default)' * (threshold == default)}"
        print(
            f"| {name} | {refused[at]:.1%} | {wrong[at]} | {(outcomes[misprints, at] < 0).sum()} of {misprints.sum()} |"
        )
    print("\n| confidence | calls | expected wrong | wrong |\n|---|---|---|---|")
    for low, high in pairwise([*thresholds, 1]):
        band = (confidence > low) & (confidence <= high) & (outcomes[:, 0] != 0) & ~misprints
        print(
            f"| {low} to {high} | {band.sum()} | {(1 - confidence[band]).sum():.1f} | {(outcomes[band, 0] < 0).sum()} |"
        )

    shares = 100 * np.c_[refused, wrong / len(balls)]
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(*shares.T, ".-")
    axes.plot(*shares[thresholds.index(default)], "o", label="default threshold")
    axes.set(
        xlabel="refused, % of balls",
        ylabel="wrong, % of balls",
        title=f"{len(balls)} harsh simulated balls, one look each",
    )
    axes.legend()
    figure.savefig(options.picture)


if __name__ == "__main__":
    main()
