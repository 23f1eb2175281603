import csv
import json
import os
import urllib.error
import urllib.request
from contextlib import closing

import numpy as np
import pytest
from playwright.sync_api import expect

from numbra import BallReading, LabelError, Progress, service
from numbra.datasets.labels import load_folder
from numbra.datasets.sudoku.page import page_case
from numbra.device.journal.journal import own_journal
from numbra.device.journal.pictures import Pictures
from numbra.device.journal.records import Pocket, State
from numbra.frontend.image import save_picture
from numbra.service.label_queue import LabelQueue


@pytest.fixture
def page(browser):
    with closing(browser.new_context()) as context:
        yield context.new_page()


@pytest.fixture
def photos(shoot, tmp_path):
    pictures = {"<b>47.png": shoot(47)[0], "=23.png": shoot(23)[0], "none.png": np.full((220, 220), 90, np.uint8)}
    for name, picture in (pictures | dict(zip(("58_a.png", "58_b.png"), shoot(58), strict=True))).items():
        save_picture(tmp_path / name, picture)
    return tmp_path


def labels(folder):
    return {case.paths[0].name: (case.label, case.label_source, len(case.paths)) for case in load_folder(folder).cases}


def test_balls_are_labelled_from_the_keyboard_least_sure_first(reader, photos, page):
    def press(*keys, then):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#progress")).to_have_text(then)

    with service.label(photos, reader) as address:
        page.goto(address)
        expect(page.locator("#name")).to_have_text("none.png")
        page.keyboard.press("Enter")
        expect(page.locator("#message")).to_contain_text("press N")
        press("n", then="2 of 4, 1 confirmed")
        names = [page.inner_text("#name")]
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/label.png")
        press("9", "1", "Enter", then="3 of 4, 2 confirmed")
        assert labels(photos)[names[0].removeprefix("./")][0] == "91"
        press("u", then="2 of 4, 1 confirmed")
        assert list(labels(photos)) == ["none.png"]
        press("s", then="3 of 4, 1 confirmed")
        press("Enter", then="4 of 4, 2 confirmed")
        press("Enter", then="4 of 4, 3 confirmed")
        expect(page.locator("#done")).to_be_visible()
    with service.label(photos, reader) as address:
        page.goto(address)
        expect(page.locator("#name")).to_have_text(names[0])
        press("Enter", then="1 of 1, 1 confirmed")
    truth = {"none.png": ("", 1), "<b>47.png": ("47", 1), "=23.png": ("23", 1), "58_a.png": ("58", 2)}
    assert labels(photos) == {name: (label, "person", count) for name, (label, count) in truth.items()}
    assert "\n=" not in (photos / "labels.csv").read_text()


def test_a_sudoku_is_corrected_cell_by_cell(reader, fonts, tmp_path, page):
    case = page_case("photo", fonts, np.random.default_rng(1), wear=0)
    save_picture(tmp_path / "page.jpg", case.picture)
    with service.label(tmp_path, reader) as address:
        page.goto(address)
        expect(page.locator("#grid input").first).to_be_focused()
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/label-sudoku.png")
        for key in ("ArrowDown", "7", "0", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#done")).to_be_visible()
    truth = case.filling.givens | {9: 7, 10: 0}
    assert labels(tmp_path)["page.jpg"][0] == "".join(str(truth.get(cell, 0)) for cell in range(81))


def test_only_a_models_labels_are_asked_about_and_other_rows_stay_as_they_are(reader, photos):
    rows = ["File;Number;note;label_source", "none.png;07;mine;", "=23.png;32;odd;model:cnn", "<b>47.png;47;;model:cnn"]
    (photos / "labels.csv").write_text("\n".join(rows))
    queue = LabelQueue(photos, reader, False, Progress())
    assert (queue.questions[0].guess, len(queue.questions)) == ("23", 3)
    queue.answer(0, "23")
    assert (photos / "labels.csv").read_text().splitlines() == [*rows[:2], "=23.png;23;odd;person", rows[3]]
    queue.undo()
    assert (photos / "labels.csv").read_text().splitlines() == rows
    (photos / "labels.csv").write_text("\n".join(rows).replace("32", "33"))
    with pytest.raises(LabelError, match="changed elsewhere"):
        queue.answer(0, "23")


def test_a_running_station_keeps_what_a_person_confirmed(reader, shoot, tmp_path):
    with own_journal(tmp_path / "station.db", simulated=True, linked=False) as journal:
        pictures = Pictures(journal.db, 500)
        journal.start_game()

        def call(stop, number, called_as):
            pictures.save(journal.looks.record(stop, BallReading(guess=called_as), 1), shoot(number))
            journal.record_pocket(Pocket(stop, 1, State.READ, called_as, 0.99, "model:cnn"))
            journal.arrive(stop + 1)
            pictures.label_new_draws()

        call(0, 47, 41)
        LabelQueue(pictures.folder, reader, False, Progress()).answer(0, "47")
        call(1, 23, 23)
        pictures.take_stock()
    rows = csv.DictReader((pictures.folder / "labels.csv").open())
    assert [(row["number"], row["label_source"]) for row in rows] == [("47", "person"), ("23", "model:cnn")]


def test_a_videos_balls_become_a_folder_and_the_page_needs_its_token(reader, film, write_video, tmp_path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with service.label(write_video(tmp_path / "night.avi", film(47, 1.0, -23, 1.0)), reader) as address:
        root, token = address.split("#")
        assert json.load(opener.open(urllib.request.Request(f"{root}state", headers={"X-Token": token})))["total"] == 2
        with pytest.raises(urllib.error.HTTPError, match="403"):
            opener.open(f"{root}pictures/0.jpg")
    assert len(list((tmp_path / "night-balls").glob("*.png"))) == 2
