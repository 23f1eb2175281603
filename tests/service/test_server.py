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

from numbra.datasets.sudoku.page import page_case
from numbra.frontend.image import save_picture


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
    cases = [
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


def test_the_page_shows_the_overlay_and_the_stages_of_a_picture(address, browser, ball_file):
    with closing(browser.new_context()) as context:
        page = context.new_page()
        page.goto(address)
        page.set_input_files("#file", ball_file)
        expect(page.locator("#readings")).to_contain_text("47 (confidence")
        page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth > 200)")
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/drop.png", full_page=True)
        page.check("text=The main Sudoku")
        expect(page.locator("#readings")).to_contain_text("Refused: no whole 9×9 grid")
