import http.client
import io
import json
import os
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.datasets.sudoku.artwork import LIGHT_THEME, Filling, draw_grid
from numbra.datasets.sudoku.page import page_case
from numbra.datasets.sudoku.puzzles import random_puzzle
from numbra.frontend.image import save_picture, to_grey


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    command, places = [sys.executable, "-m", "numbra", "serve", "--port", "0"], {"TMPDIR": str(folder)}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=folder, env=os.environ | places
    ) as server:
        yield server.stdout.readline().strip()
        server.terminate()
        assert (server.communicate()[1], list(folder.iterdir())) == ("", [])


def ask(address, path, body=None, **headers):
    with closing(http.client.HTTPConnection(urlsplit(address).netloc, timeout=30)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        reply = connection.getresponse()
        return reply.status, json.load(reply)


def test_a_picture_as_the_body_gives_the_readers_own_json(address, reader, ball_file, fonts, tmp_path):
    assert address.startswith("http://127.0.0.1:")
    assert ask(address, "/ball", ball_file.read_bytes()) == (200, reader.read_ball(ball_file).to_dict())
    assert [ball["number"] for ball in ask(address, "/ball?all=true", ball_file.read_bytes())[1]] == [47]
    assert ask(address, "/sudoku", ball_file.read_bytes())[1]["code"] == "no_grid"
    save_picture(path := tmp_path / "page.jpg", page_case("photo", fonts, np.random.default_rng(1), wear=0).picture)
    assert ask(address, "/sudoku", path.read_bytes()) == (200, reader.read_sudoku(path).to_dict())
    assert ask(address, "/health")[1]["model"] == reader.recognizer.sha256


def test_the_schema_has_every_field_of_an_answer(address, ball_file):
    schemas = ask(address, "/openapi.json")[1]["components"]["schemas"]
    for path, name in (("/ball", "BallReading"), ("/sudoku", "SudokuReading")):
        assert schemas[name]["properties"].keys() == ask(address, path, ball_file.read_bytes())[1].keys()


def test_bad_uploads_are_refused_with_the_cause(address, ball_file):
    Image.new("1", (9000, 9000)).save(huge := io.BytesIO(), "PNG")
    Image.new("1", (9, 9)).save(pages := io.BytesIO(), "TIFF", save_all=True, append_images=[Image.open(huge)])
    cases = [
        (pages.getvalue(), {}, 413, "81 megapixels"),
        (b"", {}, 400, "empty"),
        (str(ball_file).encode(), {}, 400, "not a JPEG"),
        (ball_file.read_bytes()[:900], {}, 400, "cut short"),
        (b"%PDF-1.4 and no more", {}, 400, "PDF cannot be read"),
        (b"--form", {"Content-Type": "multipart/form-data"}, 400, "--data-binary"),
        (huge.getvalue(), {}, 413, "81 megapixels"),
        (b"", {"Content-Length": str(10**10)}, 413, "32 MB"),  # answered before any of it has been sent
        (b"", {"Origin": "http://elsewhere.example"}, 403, "other sites"),
    ]
    for body, headers, status, cause in cases:
        answer = ask(address, "/ball", body, **headers)
        assert (answer[0], cause in answer[1]["detail"]) == (status, True), answer


def test_the_page_shows_the_overlay_and_the_stages_of_a_picture(address, page, photograph, ball_file):
    page.goto(address)
    page.set_input_files("#file", ball_file)
    expect(page.locator("#readings")).to_contain_text("47 (confidence")
    page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth > 200)")
    photograph(page, "drop")
    page.check("text=The main Sudoku")
    expect(page.locator("#readings")).to_contain_text("Refused: no whole 9×9 grid")


def test_the_page_knows_a_sudoku_and_shows_its_grid_with_entries_and_mistakes(address, page, photograph, tmp_path):
    board, solution = (digits.tolist() for digits in random_puzzle(np.random.default_rng(4)))
    givens = {cell: digit for cell, digit in enumerate(board) if digit}
    entries = {cell: solution[cell] for cell in range(1, 81, 2) if cell not in givens}
    wrong = list(entries)[2]
    entries[wrong] = entries[wrong] % 9 + 1
    picture = draw_grid(Filling(givens, entries, {}), LIGHT_THEME, BUILT_IN, np.random.default_rng(0))
    save_picture(tmp_path / "played.png", picture)
    page.goto(address)
    page.set_input_files("#file", tmp_path / "played.png")
    expect(page.locator("#readings")).to_contain_text(f"Mistakes: r{wrong // 9 + 1}c{wrong % 9 + 1}", timeout=30_000)
    shown = page.eval_on_selector_all(".sudoku td", "cells => cells.map(cell => [cell.textContent, cell.className])")
    kinds = dict.fromkeys(givens, "given") | dict.fromkeys(entries, "entry") | {wrong: "mistake"}
    assert shown == [[str((givens | entries).get(cell, "")), kinds.get(cell, "")] for cell in range(81)]
    photograph(page, "drop-sudoku")


def test_a_refused_cell_is_settled_by_tapping_it_and_the_puzzle_is_saved(address, page, photograph, tmp_path):
    board = random_puzzle(np.random.default_rng(4))[0].tolist()
    givens = {cell: digit for cell, digit in enumerate(board) if digit}
    stray = board.index(0)
    filling = Filling(givens | {stray: next(iter(givens.values()))}, {}, {})
    save_picture(tmp_path / "stray.png", draw_grid(filling, LIGHT_THEME, BUILT_IN, np.random.default_rng(0)))
    page.goto(address)
    page.set_input_files("#file", tmp_path / "stray.png")
    for key, outcome in (
        ("Cancel", "Refused"),
        ("None", "Sudoku ("),
        ("As it was read", "Refused"),
        ("None", "Sudoku ("),
    ):
        page.locator(".sudoku button").nth(stray).click()
        photograph(page, "drop-keypad")
        page.get_by_role("button", name=key, exact=True).click()
        expect(page.locator(".headline")).to_contain_text(outcome, timeout=30_000)
    expect(page.locator(".sudoku td").nth(stray)).to_have_class("hand")
    photograph(page, "drop-settled")
    with page.expect_download() as saved:
        page.click("#sdm")
    assert saved.value.path().read_text() == "".join(map(str, board)) + "\n"


@pytest.mark.parametrize(("query", "cause"), [("set=r1c1", "sets no cell"), ("set=r1c1=2&all=true", "one puzzle")])
def test_a_bad_setting_is_refused_with_the_cause(address, ball_file, query, cause):
    status, answer = ask(address, f"/sudoku?{query}", ball_file.read_bytes())
    assert (status, cause in answer["detail"]) == (400, True)


def test_the_page_reads_several_balls_by_itself_and_advises_no_option(address, page, photograph, shoot, tmp_path):
    save_picture(tmp_path / "two.png", np.hstack([np.minimum(*shoot(number)) for number in (47, 23)]))
    page.goto(address)
    page.set_input_files("#file", tmp_path / "two.png")
    expect(page.locator("#readings li")).to_contain_text(["47 (confidence", "23 (confidence"], timeout=30_000)
    photograph(page, "drop-balls")
    page.check("text=The main ball")
    expect(page.locator("#readings")).to_have_text("Refused: 2 balls are in view, and none stands out")


def test_each_page_of_a_file_is_read_as_what_it_shows(address, ball_file, fonts):
    puzzle = Image.fromarray(page_case("photo", fonts, np.random.default_rng(1), wear=0).picture[..., ::-1])
    others = [Image.new("L", (200, 200), 255), Image.open(ball_file)]
    puzzle.save(pages := io.BytesIO(), "TIFF", save_all=True, append_images=others)
    readings = ask(address, "/read", pages.getvalue())[1]
    assert [(each["page"], each["accepted"], each.get("number")) for each in readings] == [
        (1, True, None),
        (3, True, 47),
    ]


def test_what_reads_as_neither_kind_is_refused_with_both_reasons(address, shoot, tmp_path):
    balls = [shoot(47), shoot(95)]
    save_picture(tmp_path / "two.png", np.hstack([to_grey(np.minimum(*exposures)) for exposures in balls]))
    (reading,) = ask(address, "/read", (tmp_path / "two.png").read_bytes())[1]
    assert reading["reason"] == (
        "as a ball, 2 balls are in view, and none stands out. As a Sudoku, no whole 9×9 grid is in view"
    )
