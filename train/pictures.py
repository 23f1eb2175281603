"""The pictures and tables of a training run: what it learned from, and how it went."""

import csv
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from numbra.frontend.arrays import Array, Crops
from numbra.frontend.classes import CLASSES
from numbra.frontend.image import save_picture

COLUMNS, ROWS = 32, 8


def draw_samples(crops: Crops, labels: Array, path: Path) -> None:
    tiles = np.pad(
        crops[: COLUMNS * ROWS], ((0, -min(len(crops), COLUMNS * ROWS) % COLUMNS), (14, 0), (2, 2)), constant_values=70
    )
    for tile, label in zip(tiles, labels, strict=False):
        cv2.putText(tile, CLASSES[label], (2, 11), cv2.FONT_HERSHEY_SIMPLEX, 0.33, 255)
    save_picture(path, np.vstack([np.hstack(list(row)) for row in np.split(tiles, len(tiles) // COLUMNS)]))


def write_metrics(rows: list[dict[str, float]], name: str, folder: Path, with_curves: bool) -> None:
    """Write a network's metrics. The CNN's files have no name in theirs."""
    suffix = "" if name == "digits" else f"-{name}"
    with (folder / f"metrics{suffix}.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)
    if not with_curves:
        return
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    for axes, kind in zip(figure.subplots(1, 2), ("loss", "accuracy"), strict=True):
        for metric in (metric for metric in rows[0] if metric.endswith(kind)):
            axes.plot([row["step"] for row in rows], [row[metric] for row in rows], ".-", label=metric)
        axes.set_xlabel("step")
        axes.legend()
    figure.savefig(folder / f"curves{suffix}.png")
