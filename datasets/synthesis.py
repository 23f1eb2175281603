"""Write rendered pictures as a labelled folder."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from numbra.arguments import MAX_SEED, PathName, check_whole
from numbra.datasets.ball.cases import plain_case
from numbra.datasets.ball.make import Make, load_makes
from numbra.datasets.fonts.catalogue import Fonts, choose_fonts
from numbra.datasets.labels import LabelledFolder, load_folder
from numbra.datasets.sudoku.page import GROUPS, page_case
from numbra.errors import UsageError
from numbra.frontend.arrays import Picture
from numbra.frontend.image import save_picture
from numbra.progress import SILENT, Progress

RING_MAKES = "ring-t", "ring-underline"


@dataclass(frozen=True)
class Sample:
    """The pictures of one case by file name, and its row of `labels.csv`."""

    pictures: dict[str, Picture]
    row: dict[str, str]


def synth(
    subject: Literal["ball", "sudoku"],
    out: PathName,
    *,
    count: int = 100,
    seed: int = 0,
    fonts: PathName | None = None,
    makes: PathName | Iterable[PathName] = (),
    wear: float = 0.0,
    progress: Progress = SILENT,
) -> LabelledFolder:
    """Render balls or Sudoku pages into a new or empty folder, with their `labels.csv`, and return the cases.

    Args:
        fonts: a folder of fonts to use in place of the open collection.
        makes: names or TOML files of the makes of ball; both ring makes by default.
        wear: from 0 to 1; scratches and dirt on balls, or blur and shadow on pages.

    Example:
        >>> balls = numbra.datasets.synth("ball", "balls", count=12, makes="all", wear=0.3)
        >>> print(balls.cases[0].paths, balls.cases[0].label)
    """
    check_whole("count", count, 1)
    check_whole("seed", seed, 0, MAX_SEED)
    if not 0 <= wear <= 1:
        raise UsageError(f"wear must be a number from 0 to 1, not {wear}")
    if subject == "ball":
        samples = ball_samples(load_makes(makes or RING_MAKES), choose_fonts(fonts, progress), count, seed, wear)
    elif subject != "sudoku":
        raise UsageError(f'the subject must be "ball" or "sudoku", not {subject!r}')
    elif makes:
        raise UsageError("a make describes balls; leave it out for sudoku")
    else:
        samples = sudoku_samples(choose_fonts(fonts, progress), count, seed, wear)
    write_folder(Path(out), progress.track(samples, "Rendering", count))
    return load_folder(Path(out))


def ball_samples(makes: dict[str, Make], fonts: Fonts, count: int, seed: int, wear: float) -> Iterator[Sample]:
    for index in range(count):
        name = list(makes)[index % len(makes)]
        case = plain_case(makes[name], fonts, wear, np.random.default_rng([seed, index]))
        first, second = (f"ball{index:05}_{bank}.png" for bank in "ab")
        row = {"file": first, "second_exposure": second, "number": str(case.ball.number), "group": name}
        yield Sample(dict(zip((first, second), case.exposures, strict=True)), row)


def sudoku_samples(fonts: Fonts, count: int, seed: int, wear: float) -> Iterator[Sample]:
    for index in range(count):
        group = GROUPS[index % len(GROUPS)]
        case = page_case(group, fonts, np.random.default_rng([seed, index]), wear)
        givens, typed = case.filling.givens, case.filling.typed
        grid, visible = ("".join(str(cells.get(cell, 0)) for cell in range(81)) for cells in (givens, givens | typed))
        name = f"sudoku{index:05}.{'png' if typed else 'jpg'}"
        yield Sample(
            {name: case.picture}, {"file": name, "grid": grid, "visible": visible * bool(typed), "group": group}
        )


def write_folder(folder: Path, samples: Iterable[Sample]) -> None:
    """Write the samples to a new or empty folder."""
    if folder.is_dir() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty; choose a new folder, so that no labels are overwritten")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as labels:
        table = csv.writer(labels, lineterminator="\n")
        for index, sample in enumerate(samples):
            for name, picture in sample.pictures.items():
                save_picture(folder / name, picture)
            table.writerows([sample.row.values()] if index else [sample.row.keys(), sample.row.values()])
