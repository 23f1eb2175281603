"""Measure error against refusals on harsh simulated balls that neither training nor calibration saw.

    python benchmarks/error_curve.py docs/images/error-curve.png --balls 9000

Prints a table of thresholds, and one that checks the confidence against how often a guess was right.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from numbra import Reader
from numbra.datasets.fonts.catalogue import find_fonts
from numbra.evaluation.calibration import error_curve, run_trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--balls", type=int, default=9000)
    parser.add_argument("--seed", type=int, default=2**35)
    options = parser.parse_args()
    recognizer = Reader().recognizer
    calibration, default = recognizer.calibration, recognizer.calibration.ball_threshold
    trials = list(run_trials(recognizer, find_fonts().split()[1], options.balls, options.seed))

    thresholds = sorted({0.5, 0.9, 0.99, default, 0.999, 0.9999})
    print("| threshold | refused | wrong |\n|---|---|---|")
    for threshold, (refused, wrong) in zip(thresholds, error_curve(trials, calibration, thresholds), strict=True):
        print(f"| {threshold}{' (default)' * (threshold == default)} | {refused / len(trials):.1%} | {wrong} |")
    sureness, right = np.array([(calibration.ball_confidence(t.margin), t.right) for t in trials if t.margin]).T
    print("\n| confidence | guesses | expected wrong | wrong |\n|---|---|---|---|")
    for low, high in pairwise([*thresholds, 1]):
        band = (sureness > low) & (sureness <= high)
        print(f"| {low} to {high} | {band.sum()} | {(1 - sureness[band]).sum():.1f} | {(1 - right[band]).sum():.0f} |")

    shares = (
        100 * np.array(error_curve(trials, calibration, [*(1 - np.geomspace(0.5, 1e-5, 200)), default])) / len(trials)
    )
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(*shares[:-1].T)
    axes.plot(*shares[-1], "o", label="default threshold")
    axes.set(
        xlabel="refused, % of balls",
        ylabel="wrong, % of balls",
        title=f"{len(trials)} harsh simulated balls, one look each",
    )
    axes.legend()
    figure.savefig(options.picture)


if __name__ == "__main__":
    main()
