import base64
import csv
import json
import shutil

import numpy as np
import pytest

from numbra import Reader
from numbra.frontend.image import save_picture
from numbra.model.weights import SHIPPED_MODEL

MARKUP = "<img src=x onerror=document.title=1>"


@pytest.fixture(scope="module")
def folder(shoot, tmp_path_factory):
    """Six good balls, one whose label is wrong, one that cannot be read, and an empty pocket."""
    folder = tmp_path_factory.mktemp("balls")
    pictures = [
        (f"{number}.png", np.minimum(*shoot(number, seed=1)), number, "good") for number in (12, 35, 47, 58, 70, 4)
    ]
    pictures.append((f"{MARKUP}.png", np.minimum(*shoot(23, seed=1)), 24, "<b>odd</b>"))
    pictures.append(("lost.png", np.minimum(*shoot(47, "lettered", lost=0)), 47, "<b>odd</b>"))
    pictures.append(("empty.png", np.full((220, 220), 30, np.uint8), "", "good"))
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerow(["file", "number", "group", "label_source"])
        for name, picture, number, group in pictures:
            save_picture(folder / name, picture)
            csv.writer(file).writerow([name, number, group, "model:cnn" if number == 12 else "operator"])
    return folder


def test_evaluate_counts_by_group_with_exact_intervals(command, folder):
    result = json.loads(command("evaluate", folder, "--json").stdout)
    assert [result[key] for key in ("recognizer", "right", "refused", "wrong")] == ["cnn", 7, 1, 1]
    assert result["groups"]["good"]["intervals"]["right"] == pytest.approx([0.025 ** (1 / 7), 1])
    assert result["confusions"][4][3] > 0
    assert result["digits_right"] == np.trace(result["confusions"]) > 25
    assert f"Wrong: {MARKUP}.png" in command("evaluate", folder).stdout


def test_an_unreadable_picture_is_named_and_left_out(command, folder, tmp_path):
    shutil.copytree(folder, tmp_path / "copy")
    (tmp_path / "copy" / "12.png").unlink()
    done = command("evaluate", tmp_path / "copy", "--json")
    assert (done.returncode, json.loads(done.stdout)["total"], "12.png: No such file" in done.stderr) == (2, 8, True)


def test_compare_gives_recognizers_then_pairs_and_a_report_that_keeps_text_as_text(command, folder, browser, tmp_path):
    shutil.copy(SHIPPED_MODEL, mine := tmp_path / "$mine$.onnx")
    done = command("compare", folder, "cnn", mine, "histogram:nearest", "--json", "--report", tmp_path / "out.html")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row.get("recognizer") for row in rows] == ["cnn", str(mine), "histogram:nearest", None, None, None]
    assert rows[3]["on_right"] == {"both": 7, "only_a": 0, "only_b": 0, "neither": 2, "p": 1}
    assert "too few pictures to tell" in rows[3]["verdict"]
    assert "1 of the 9 labels are a model's own calls (model:cnn), so they favour" in rows[3]["verdict"]

    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "out.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert f"{MARKUP}.png" in page.inner_text("#gallery")
    assert "<b>odd</b>" in page.inner_text("#counts")
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) > 5
    assert min(widths) > 0


def test_sudoku_folders_are_evaluated_with_their_digits(command, tmp_path):
    command("synth", "sudoku", tmp_path, "--count", 2)
    givens = sum(81 - row["grid"].count("0") for row in csv.DictReader((tmp_path / "labels.csv").open()))
    result = json.loads(command("evaluate", tmp_path, "--json").stdout)
    assert (result["right"], result["digits"]) == (2, givens)


def test_the_report_marks_the_cells_that_differ_from_the_label(command, browser, tmp_path):
    command("synth", "sudoku", tmp_path, "--count", 1)
    row = next(csv.DictReader((tmp_path / "labels.csv").read_text().splitlines()))
    grid = list(row["grid"])
    given, empty = next(at for at in range(81) if grid[at] != "0"), grid.index("0")
    read = grid[given]
    grid[given], grid[empty] = "0", "5"
    (tmp_path / "labels.csv").write_text(f"file,grid\n{row['file']},{''.join(grid)}\n")
    command("compare", tmp_path, "cnn", "histogram", "--report", tmp_path / "out.html")
    page = browser.new_page()
    page.goto((tmp_path / "out.html").as_uri())
    opinion = page.locator("#gallery td").nth(1)
    classes = opinion.locator(".grid span").evaluate_all("cells => cells.map(cell => cell.className)")
    assert {at for at, name in enumerate(classes) if name == "differs"} == {given, empty}
    assert f"r{given // 9 + 1}c{given % 9 + 1}: {read}, not empty" in opinion.inner_text()


def test_tables_are_rebuilt_from_a_labelled_folder(command, folder, tmp_path, monkeypatch):
    monkeypatch.setattr("numbra.datasets.training_set.TABLE_CROPS", 3000)
    done = command("tables", "--real", folder, "--out", tmp_path / "own.npz")
    assert "shows no 6, 9" in done.stderr
    assert Reader(tmp_path / "own.npz").read_ball(folder / "58.png").number == 58


def test_thresholds_are_compared_and_tabled_on_several_folders(command, folder, shoot, browser, tmp_path):
    save_picture(tmp_path / "a.png", np.minimum(*shoot(72, seed=1)))
    (tmp_path / "labels.csv").write_text("file,number\na.png,72\n")
    done = command("compare", folder, tmp_path, "cnn", "cnn@1", "--json", "--report", tmp_path / "out.html")
    usual, strict, pair = map(json.loads, done.stdout.splitlines())
    assert {name: tally["total"] for name, tally in usual["groups"].items()} == {str(folder): 9, str(tmp_path): 1}
    assert (pair["b"], pair["on_right"]["only_a"], strict["refused"], strict["threshold"]) == ("cnn@1", 7, 9, 1)
    assert strict["by_threshold"]["0.9"] == usual["by_threshold"]["0.9"] != strict["by_threshold"]["1.0"]
    at_999 = json.loads(command("evaluate", folder, tmp_path, "--recognizer", "cnn@0.999", "--json").stdout)
    assert at_999["intervals"] == usual["by_threshold"]["0.999"]["intervals"]
    assert "1 (in use)" in command("evaluate", tmp_path, "--recognizer", "cnn@1").stdout

    with browser.new_page() as page:
        page.goto((tmp_path / "out.html").as_uri())
        curve = base64.b64decode(page.get_attribute("body > img", "src").partition(",")[2]).decode()
        assert ("<!-- 0.5 to " in curve, page.locator("#thresholds tbody tr").count()) == (True, 16)
