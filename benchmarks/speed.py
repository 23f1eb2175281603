"""Measure reading speed on one thread, side by side with a yardstick in the same run, and print the ratios.

    pip install rapidocr
    python benchmarks/speed.py BALLS SUDOKUS --trays TRAYS --videos VIDEOS

BALLS is a labelled folder of two-exposure 220×220 balls. SUDOKUS is one of Sudoku JPEGs: those of 640×480 are timed as
they are, and some of them again after scaling to 12 megapixels. Each picture is read once. Exits 1 if a target is
missed.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from timeit import timeit

import cv2
import numpy as np
from PIL import Image

from numbra import Reader
from numbra.datasets.ball.cases import plain_case
from numbra.datasets.ball.make import Make, load_make, load_makes
from numbra.datasets.fonts.catalogue import BUILT_IN, Fonts
from numbra.datasets.labels import load_folder
from numbra.frontend.image import list_pictures

BLOCK, OCR_EVERY = 60, 6  # numbra reads a block of balls, then RapidOCR every sixth of them
TILE_PX = 150
# A child inherits its parent's peak memory, so a small process starts the command and reports on it.
COLD_START = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)
"""

Row = tuple[str, float, str, float]  # what, the figure, "at least" or "at most", the target


def once_ms(work: Callable[[], object]) -> float:
    return 1e3 * timeit(work, "gc.enable()", number=1)


def make_ms(reader: Reader, make: Make) -> float:
    """Return the median time for 60 rendered balls, each read once."""
    cases = [plain_case(make, Fonts((BUILT_IN,)), 0.3, np.random.default_rng(seed)) for seed in range(60)]
    return float(np.median([once_ms(partial(reader.read_ball, *case.exposures)) for case in cases]))


def ball_rows(reader: Reader, folder: Path, trays: Path | None) -> list[Row]:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    ocr = RapidOCR(params={"Det.limit_side_len": 224, "Global.log_level": "critical", **threads})
    cases = [case for case in load_folder(folder).cases if case.label]
    pairs = [[cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in case.paths] for case in cases]
    fresh = [partial(reader.read_ball, *pair) for pair in pairs]
    rivals = [partial(ocr, cv2.cvtColor(np.minimum(*pair), cv2.COLOR_GRAY2BGR)) for pair in pairs]
    for work in (fresh.pop(), rivals.pop()):  # each warms up on a picture that is not timed
        work()
    ours, theirs = [], []
    for start in range(0, len(fresh), BLOCK):
        ours += map(once_ms, fresh[start : start + BLOCK])
        theirs += map(once_ms, rivals[start : start + BLOCK : OCR_EVERY])
    median, rival = float(np.median(ours)), float(np.median(theirs))
    by_make = {name: make_ms(reader, make) for name, make in load_makes("all").items()}
    slowest = max(by_make, key=by_make.__getitem__)
    command = [sys.executable, "-m", "numbra", "ball", cases[-1].paths[0], "--second", cases[-1].paths[1]]
    starts = [subprocess.check_output([sys.executable, "-c", COLD_START, *command]).split() for _ in range(5)]
    seconds, megabytes = np.median(np.array(starts, float), axis=0)
    return [
        (f"ball: RapidOCR ({rival:.0f} ms) over numbra ({median:.1f} ms)", rival / median, "at least", 15),
        *([tray_row(reader, trays, rival)] if trays else []),
        growth_row(reader),
        (f"ball: the slowest make ({slowest}) over ring-t", by_make[slowest] / by_make["ring-t"], "at most", 3),
        ("ball: 99th percentile over the median", float(np.percentile(ours, 99)) / median, "at most", 4),
        ("numbra ball from a cold start, seconds", seconds, "at most", 1),
        ("numbra ball from a cold start, megabytes", megabytes, "at most", 150),
    ]


def sudoku_row(reader: Reader, paths: list[Path], title: str, target: float) -> Row:
    reader.read_sudoku(paths[0])  # it warms up on a picture that is not timed
    times = [[once_ms(partial(read, str(path))) for read in (cv2.imread, reader.read_sudoku)] for path in paths[1:]]
    decoding, ours = np.median(times, axis=0)
    return (
        f"Sudoku, {title}: numbra ({ours:.1f} ms) over cv2.imread ({decoding:.1f} ms)",
        ours / decoding,
        "at most",
        target,
    )


def tray_row(reader: Reader, folder: Path, rival_ms: float) -> Row:
    trays, start = [cv2.imread(str(path)) for path in list_pictures(folder)], perf_counter()
    balls = sum(len(reader.read_balls(tray)) for tray in trays)
    each = 1e3 * (perf_counter() - start) / balls
    return (
        f"trays: RapidOCR for one ball over numbra for each of {balls} ({each:.1f} ms)",
        rival_ms / each,
        "at least",
        15,
    )


def growth_row(reader: Reader) -> Row:
    """Time rendered grids of 6 and of 60 balls of one size."""
    make, fonts, rng = load_make("discs"), Fonts((BUILT_IN,)), np.random.default_rng(0)

    def grid_ms(rows: int, columns: int) -> float:
        balls = [np.minimum(*plain_case(make, fonts, 0, rng).exposures) for _ in range(rows * columns)]
        tiles = [cv2.resize(ball, (TILE_PX, TILE_PX), interpolation=cv2.INTER_AREA) for ball in balls]
        grid = np.vstack([np.hstack(tiles[row::rows]) for row in range(rows)])
        return once_ms(partial(reader.read_balls, grid))

    few, many = np.median([(grid_ms(2, 3), grid_ms(6, 10)) for _ in range(7)], axis=0)
    return f"60 balls ({many:.0f} ms) over 6 ({few:.0f} ms)", many / few, "at most", 12


def video_row(reader: Reader, folders: list[Path]) -> Row:
    def pace(path: Path) -> float:
        capture = cv2.VideoCapture(str(path))
        length_ms = 1e3 * capture.get(cv2.CAP_PROP_FRAME_COUNT) / capture.get(cv2.CAP_PROP_FPS)
        return length_ms / once_ms(lambda: list(reader.watch_balls(path)))

    clips = [clip for folder in folders for clip in folder.glob("*.mp4")]
    return "video: the slowest clip, over real time", min(map(pace, clips)), "at least", 10


def enlarge(path: Path, folder: Path) -> Path:
    """Write a 12-megapixel JPEG, with the grain and the file size that a phone gives."""
    large = cv2.resize(cv2.imread(str(path)), (4000, 3000), interpolation=cv2.INTER_CUBIC)
    grainy = large + np.random.default_rng(0).integers(-4, 5, (3000, 4000, 1), np.int16)
    cv2.imwrite(str(folder / path.name), grainy.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 92])
    return folder / path.name


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("balls", type=Path)
    parser.add_argument("sudokus", type=Path)
    parser.add_argument("--trays", type=Path, help="a folder of pictures of many balls")
    parser.add_argument("--videos", type=Path, nargs="+", help="folders of .mp4 clips of a ball holder")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    reader = Reader(threads=1)
    small = [
        case.paths[0] for case in load_folder(options.sudokus).cases if Image.open(case.paths[0]).size == (640, 480)
    ]
    rows = [*ball_rows(reader, options.balls, options.trays), sudoku_row(reader, small, "640x480", 15)]
    with tempfile.TemporaryDirectory() as scratch:
        rows.append(sudoku_row(reader, [enlarge(path, Path(scratch)) for path in small[::12]], "12 megapixels", 1.5))
    if options.videos:
        rows.append(video_row(reader, options.videos))
    met = [figure >= target if bound == "at least" else figure <= target for _, figure, bound, target in rows]
    for (title, figure, bound, target), passed in zip(rows, met, strict=True):
        print(f"{'ok  ' if passed else 'MISS'} {title}: {figure:.2f} ({bound} {target})")
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
