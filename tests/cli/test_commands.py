import csv
import json
import os
import shutil
import signal
import sys

import cv2
import numpy as np
import pytest


@pytest.fixture(scope="module")
def demo(numbra, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    done = numbra("demo", cwd=folder)
    assert done.returncode == 0
    assert "rendered as 68: 68" in done.stdout
    return folder / "demo"


def test_demo_saves_pictures_of_both_results(demo):
    for name in ("ball_explained.png", "sudoku_overlay.png"):
        assert cv2.imread(str(demo / name)).std() > 20


def test_ball_prints_the_readers_own_json(numbra, reader, demo):
    done = numbra("ball", "ball_a.png", "--second", "ball_b.png", "--json", cwd=demo)
    expected = reader.read_ball(demo / "ball_a.png", demo / "ball_b.png").to_dict()
    assert (done.returncode, json.loads(done.stdout)) == (0, {"file": "ball_a.png", **expected})
    assert expected["number"] == 68


@pytest.mark.parametrize(
    ("arguments", "picture", "code"),
    [(["ball", "--numbers", "1-49"], "ball_a.png", "out_of_range"), (["sudoku"], "ball_a.png", "no_grid")],
)
def test_a_refusal_exits_1_and_is_explained(command, demo, tmp_path, arguments, picture, code):
    done = command(*arguments, demo / picture, "--explain", tmp_path / "why.png")
    assert (done.returncode, f"refused ({code})" in done.stdout) == (1, True)
    assert cv2.imread(str(tmp_path / "why.png")).std() > 20


def test_sudoku_prints_grid_line_and_solution_and_draws_them(command, reader, demo, tmp_path):
    page = reader.read_sudoku(demo / "sudoku.jpg")
    done = command("sudoku", demo / "sudoku.jpg", "--solve", "--overlay", "o.png", "--explain", "e.png", cwd=tmp_path)
    assert {page.line, "".join(map(str, np.ravel(page.solution)))} <= set(done.stdout.splitlines())
    photo = cv2.imread(str(demo / "sudoku.jpg"))
    drawn = np.argwhere(cv2.imread(str(tmp_path / "o.png"))[: len(photo)] != photo)[:, 1::-1]
    assert len(drawn) > 5000
    assert np.all((drawn >= np.min(page.corners, 0) - 15) & (drawn <= np.max(page.corners, 0) + 15))
    assert np.shape(json.loads(command("sudoku", demo / "sudoku.jpg", "--json").stdout)["cell_confidence"]) == (9, 9)


def test_a_folder_goes_on_past_bad_files(numbra, ball_file):
    folder = ball_file.parent
    (folder / "a empty.JPG").touch()
    (folder / "notes.txt").write_text("no picture")
    shutil.copy(ball_file, folder / "z \x1b[31m.dat")
    done = numbra("ball", folder, "missing.png", "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, [row.get("number") for row in rows]) == (2, [None, 47, 47, None])
    assert [line.split(": ")[-1] for line in done.stderr.splitlines()] == ["empty file", "No such file or directory"]
    assert "\x1b" not in numbra("ball", folder).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ball", "ball.png", "--explain", "ball.png"], "already an input"),
        (["ball", "ball.png", "--explain", "why.txt"], "must end in"),
        (["ball", "ball.png", "--numbers", "1-100"], "0-99"),
        (["ball", "ball.png", "ball.png", "--second", "ball.png"], "one ball"),
        (["synth", "ball", "."], "not empty"),
        (["synth", "ball", "ball.png/out"], "Not a directory"),
        (["synth", "ball", "out", "--make", "cube"], "ring-t"),
    ],
)
def test_bad_usage_exits_2_with_the_cause_and_loses_nothing(command, ball_file, arguments, message):
    before = ball_file.read_bytes()
    done = command(*arguments, cwd=ball_file.parent)
    assert (done.returncode, message in done.stderr, ball_file.read_bytes()) == (2, True, before)


def test_synth_writes_folders_whose_labels_are_true(command, reader, tmp_path):
    command("synth", "ball", tmp_path / "balls", "--count", 6, "--make", "all")
    command("synth", "sudoku", tmp_path / "pages", "--count", 2)
    balls, pages = (list(csv.DictReader((tmp_path / name / "labels.csv").open())) for name in ("balls", "pages"))
    assert (len({row["group"] for row in balls}), len(pages)) == (6, 2)
    guesses = [
        reader.read_ball(*(tmp_path / "balls" / row[key] for key in ("file", "second_exposure"))) for row in balls
    ]
    assert sum(reading.guess == int(row["number"]) for reading, row in zip(guesses, balls, strict=True)) >= 5
    assert reader.read_sudoku(tmp_path / "pages" / pages[0]["file"]).line == pages[0]["grid"].replace("0", ".")


@pytest.mark.parametrize(
    "arguments",
    [
        "ball ~nobody-here/a.png",
        "sudoku ~nobody-here/a.png",
        "ball ball.png --second ~nobody-here/b.png",
        "ball ball.png --recognizer ~nobody-here/a.onnx",
        "ball ball.png --recognizer ~nobody-here/a.npz",
        "evaluate ~nobody-here/balls",
        "compare ~nobody-here/balls cnn histogram",
        "synth ball out --fonts ~nobody-here/fonts",
        "synth ball out --make ~nobody-here/a.toml",
        "tables --out a.npz --real ~nobody-here/balls",
        "train --out run --real ~nobody-here/balls",
        "export ~nobody-here/a.ckpt --out a.onnx",
    ],
)
def test_a_path_in_the_home_of_no_user_is_named_as_missing(command, ball_file, arguments):
    done = command(*arguments.split(), cwd=ball_file.parent)
    assert (done.returncode, "numbra: ~nobody-here/" in done.stderr) == (2, True)


def test_several_jobs_give_the_same_table_in_order_and_its_cells_stay_text(numbra, command, shoot, tmp_path):
    names = {"=2+3.png": 12, 'b,".png': 35, "c.png": 47, "d.png": 58}
    for name, number in names.items():
        cv2.imwrite(str(tmp_path / name), np.minimum(*shoot(number)))
    (tmp_path / "bad.png").touch()
    done = numbra("ball", ".", "--csv", "--jobs", 2, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, command("ball", ".", "--csv", "--jobs", 1, cwd=tmp_path).stdout)
    assert [(row["file"], row["number"]) for row in csv.DictReader(done.stdout.splitlines())] == [
        ("'=2+3.png", "12"),
        ('b,".png', "35"),
        ("bad.png", ""),
        ("c.png", "47"),
        ("d.png", "58"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the workers are threads")
def test_a_killed_worker_exits_2_and_says_which_pictures_have_no_result(command, ball_file, monkeypatch):
    monkeypatch.setattr("numbra.reader.trace_ball", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    done = command("ball", "ball.png", "ball.png", "--jobs", 2, cwd=ball_file.parent)
    assert (done.returncode, done.stdout) == (2, "")
    assert "a worker process was killed" in done.stderr
    assert "2 of the 2 pictures have no result, from ball.png on" in done.stderr


def test_help_imports_nothing_heavy(numbra):
    done = numbra("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "typer" in imported) == (0, True)
    assert not imported & {"cv2", "numpy", "onnxruntime", "scipy", "torch"}
