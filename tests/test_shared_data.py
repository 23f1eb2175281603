"""The accuracy bars on pictures that numbra did not make. The data is no part of the project."""

import json
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from numbra import drawing

SHARED = Path(__file__).parents[2] / "shared"

pytestmark = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="the evaluation data is not in ../shared/data")


@pytest.mark.parametrize(
    ("folder", "options"),
    [
        ("balls-rig", "--need clean=0.99 worn=0.95 erased=0.85 empty=1"),
        ("balls-photo", "--need all=0.9"),
        ("balls-photo", "--turn --need all=0.85"),
        ("balls-field", "--need all=0.82"),
        ("balls-field", "--mirror"),
        ("balls-makes", "--need bare=0.95 light=0.95 dot=0.95 panel=0.95 lettered=0.95 barcode=0.95"),
        ("balls-traps", ""),
        ("balls-trays", "--need all=0.95"),
        ("balls-video", "--need all=1"),
        ("sudoku-wicht", "--need all=0.99"),
        ("sudoku-wild", "--need all=0.9"),
        ("sudoku-field", "--need all=0.92"),
        ("sudoku-filled", "--entries --need pen=0.92 pasted=0.85"),
    ],
)
def test_bars_are_met_with_nothing_wrong(folder, options):
    command = [sys.executable, SHARED / "score.py", SHARED / "data" / folder, "--list", *options.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_rooms_meet_their_bar_and_only_a_covered_digit_is_called_wrong():
    command = [sys.executable, SHARED / "score.py", SHARED / "data" / "balls-rooms", "--list"]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert [
        line for line in lines if line.startswith("WRONG") and not re.fullmatch(r"WRONG thumb.* called \d", line)
    ] == []
    right, total = map(int, re.search(r"right (\d+)/(\d+)", lines[-1]).groups())
    assert right >= 0.97 * total


def test_many_balls_meet_their_bar_and_only_an_unlisted_underlined_nine_is_extra():
    command = [sys.executable, SHARED / "score.py", SHARED / "data" / "balls-many", "--list"]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    assert {line for line in lines if line.startswith("WRONG")} <= {"WRONG multi20.jpg 9"}
    assert int(re.search(r"right (\d+)/", lines[-1])[1]) >= 0.65 * 116


def test_the_exposure_pair_from_a_real_reader_is_read(reader):
    folder = SHARED / "data" / "balls-photo"
    assert reader.read_ball(folder / "ringed000.png", folder / "ringed000_b.png").number == 85


def test_no_ball_is_a_sudoku_and_no_sudoku_is_a_ball(reader):
    for folder, read in (("balls-photo", reader.read_sudoku), ("sudoku-wicht", reader.read_ball)):
        pictures = [path for path in (SHARED / "data" / folder).iterdir() if path.suffix != ".csv"]
        assert len(pictures) > 40
        assert [path.name for path in pictures if read(path).accepted] == []


def test_matchers_meet_their_bars_and_compare_counts_as_the_scorer_does(command):
    rig = SHARED / "data" / "balls-rig"
    rows = command("compare", rig, "histogram", "floodfill", "--json").stdout.splitlines()
    for row, least in zip(map(json.loads, rows[:2]), (0.85, 0.7), strict=True):
        clean = row["groups"]["clean"]
        assert clean["right"] >= least * clean["total"]
        assert clean["wrong"] <= 0.02 * clean["total"]
    command = [sys.executable, SHARED / "score.py", rig, "--recognizer", row["recognizer"]]
    assert (
        f"right {row['right']}/380, WRONG {row['wrong']},"
        in subprocess.run(command, capture_output=True, text=True).stdout
    )


@pytest.mark.parametrize("name", ["image1.jpg", "image122.jpg", "image1045.jpg"])
def test_real_photos_are_drawn_any_way_up(reader, name):
    photo = cv2.imread(str(SHARED / "data" / "sudoku-wicht" / name))
    for quarters in range(4):
        trace = reader.trace_sudoku(np.rot90(photo, quarters))
        assert trace.turn
        assert min(drawing.explain(trace).std(), drawing.overlay(trace).std()) > 10


@pytest.mark.parametrize(
    ("folder", "names"),
    [
        ("sudoku-wicht", {"image16.jpg", "image43.jpg", "image77.jpg", "image188.jpg"}),
        ("sudoku-wild", {"alexdej_Sudoku_app-in-progress.png"}),
    ],
)
def test_a_covered_given_changes_no_digit(tmp_path, folder, names):
    header, *rows = (SHARED / "data" / folder / "labels.csv").read_text().splitlines()
    (tmp_path / "labels.csv").write_text("\n".join([header, *(row for row in rows if row.split(",")[0] in names)]))
    for name in names:
        (tmp_path / name).symlink_to(SHARED / "data" / folder / name)
    done = subprocess.run([sys.executable, SHARED / "score.py", tmp_path, "--cover"], capture_output=True, text=True)
    assert f"right {4 * len(names)}/{4 * len(names)}, WRONG 0" in done.stdout, done.stdout + done.stderr
