import csv
import errno
import json
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from numbra import BallReading, LabelError, Progress, service
from numbra.datasets.labels import load_folder
from numbra.datasets.sudoku.page import page_case
from numbra.device.journal.journal import own_journal
from numbra.device.journal.pictures import Pictures
from numbra.device.journal.records import Pocket, State
from numbra.frontend.image import save_picture
from numbra.service.label_checks import DoubtfulLabelError, check_grid, check_number
from numbra.service.label_queue import LabelQueue


def settle(page):
    """Let the moment pass in which the page takes no answer about a new picture."""
    expect(page.locator("#number")).to_have_js_property("readOnly", False)
    page.clock.run_for(1000)


def grid_on(page):
    return "".join(page.eval_on_selector_all("#grid input", "cells => cells.map(cell => cell.value || '0')"))


def lock_table(patch):
    """Do as Windows does while Excel has the file open."""

    def refuse(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    patch.setattr(Path, "replace", refuse)
    patch.setattr("numbra.files.RETRY_S", 0)


@pytest.fixture
def page(page):
    """A page whose clock moves only when it is told to."""
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    return page


@pytest.fixture
def photos(shoot, tmp_path):
    pictures = {"<b>47.png": shoot(47)[0], "=23.png": shoot(23)[0], "none.png": np.full((220, 220), 90, np.uint8)}
    for name, picture in (pictures | dict(zip(("58_a.png", "58_b.png"), shoot(58), strict=True))).items():
        save_picture(tmp_path / name, picture)
    return tmp_path


def labels(folder):
    return {case.paths[0].name: (case.label, case.label_source, len(case.paths)) for case in load_folder(folder).cases}


def test_balls_are_labelled_from_the_keyboard_least_sure_first(reader, photos, page, photograph):
    def press(*keys, then):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("#progress")).to_have_text(then)
        settle(page)

    with service.label(photos, reader) as address:
        page.goto(address)
        expect(page.locator("#name")).to_have_text("none.png")
        settle(page)
        page.keyboard.press("Enter")
        expect(page.locator("#message")).to_contain_text("press N")
        press("n", then="2 of 4, 1 confirmed")
        names = [page.inner_text("#name")]
        photograph(page, "label")
        press("8", "1", "Enter", then="3 of 4, 2 confirmed")
        assert labels(photos)[names[0].removeprefix("./")][0] == "81"
        press("u", then="2 of 4, 1 confirmed")
        assert list(labels(photos)) == ["none.png"]
        expect(page.locator("#number")).to_have_value("81")
        press("s", then="3 of 4, 1 confirmed, 1 skipped")
        press("Enter", then="4 of 4, 2 confirmed, 1 skipped")
        press("Enter", then="4 of 4, 3 confirmed, 1 skipped")
        expect(page.locator("#done")).to_be_hidden()
        page.click("text=Show them again")
        expect(page.locator("#name")).to_have_text(names[0])
        expect(page.locator("#progress")).to_have_text("4 of 4, 3 confirmed")
    with service.label(photos, reader) as address:
        page.goto(address)
        expect(page.locator("#name")).to_have_text(names[0])
        settle(page)
        press("Enter", then="1 of 1, 1 confirmed")
        expect(page.locator("#done")).to_be_visible()
    truth = {"none.png": ("", 1), "<b>47.png": ("47", 1), "=23.png": ("23", 1), "58_a.png": ("58", 2)}
    assert labels(photos) == {name: (label, "person", count) for name, (label, count) in truth.items()}
    assert "\n=" not in (photos / "labels.csv").read_text()


def test_a_corrected_sudoku_outlives_stray_letters_a_failed_save_a_skip_a_reload_and_an_undo(
    reader, fonts, tmp_path, page, photograph, monkeypatch
):
    case = page_case("photo", fonts, np.random.default_rng(1), wear=0)
    save_picture(tmp_path / "page.jpg", case.picture)
    truth = case.filling.givens | {9: 7, 10: 7, 11: 0}
    corrected = "".join(str(truth.get(cell, 0)) for cell in range(81))
    with service.label(tmp_path, reader) as address:
        page.goto(address)
        expect(page.locator("#grid input").first).to_be_focused()
        for key in ("ArrowDown", "7", "7", "0", "ArrowLeft", "ArrowLeft", "x", "-", "n", "s", "u", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#message")).to_contain_text("Not saved: a digit stands twice")
        expect(page.get_by_label("r2c2")).to_have_attribute("aria-invalid", "true")
        assert (grid_on(page), (tmp_path / "labels.csv").exists()) == (corrected, False)
        photograph(page, "label-sudoku")
        with monkeypatch.context() as patch:
            lock_table(patch)
            page.click("text=Save it anyway")
            expect(page.locator("#message")).to_contain_text("Excel")
        page.click("#skip")
        page.click("#undo")
        expect(page.locator("#question")).to_be_visible()
        assert grid_on(page) == corrected
        page.reload()
        expect(page.locator("#question")).to_be_visible()
        settle(page)
        page.click("#confirm")
        page.click("text=Save it anyway")
        expect(page.locator("#done")).to_be_visible()
        assert labels(tmp_path)["page.jpg"][0] == corrected
        page.click("#undo")
        expect(page.locator("#question")).to_be_visible()
        assert grid_on(page) == corrected


def test_neither_a_double_click_nor_a_second_enter_confirms_the_next_picture(reader, photos, page):
    with service.label(photos, reader) as address:
        page.goto(address)
        expect(page.locator("#name")).to_have_text("none.png")
        page.keyboard.type("123\n")
        expect(page.locator("#message")).to_contain_text("one or two digits, not '123'")
        expect(page.locator("#number")).to_have_value("123")
        page.fill("#number", "12")
        page.click("#confirm")
        expect(page.locator("#progress")).to_have_text("2 of 4, 1 confirmed")
        page.keyboard.press("Enter")
        settle(page)
        page.hover("#confirm")
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        page.click("#skip")
        expect(page.locator("#progress")).to_have_text("3 of 4, 1 confirmed, 1 skipped")
    assert labels(photos) == {"none.png": ("12", "person", 1)}


def test_a_tab_from_an_earlier_run_saves_nothing_under_another_pictures_name(reader, photos, page):
    with service.label(photos, reader) as address:
        page.goto(address)
        expect(page.locator("#name")).to_have_text("none.png")
        page.keyboard.type("12")
    (photos / "none.png").unlink()
    with service.label(photos, reader, port=urlsplit(address).port) as address:
        page.evaluate("address => history.replaceState(null, '', address)", address)
        page.keyboard.press("Enter")
        expect(page.locator("#message")).to_contain_text("out of date")
        expect(page.locator("#progress")).to_have_text("1 of 3, 0 confirmed")
        expect(page.locator("#number")).not_to_have_value("12")
    assert not (photos / "labels.csv").exists()


def test_a_table_that_is_open_elsewhere_and_an_old_turn_leave_everything_as_it_was(reader, photos, monkeypatch):
    queue = LabelQueue(photos, reader, False, Progress())
    old_turn = queue.turn
    queue.answer(old_turn, "")
    with pytest.raises(LabelError, match="out of date"):
        queue.undo(old_turn)
    before = {path: path.read_bytes() for path in photos.iterdir()}
    with monkeypatch.context() as patch:
        lock_table(patch)
        for change in (queue.undo, lambda turn: queue.answer(turn, "5")):
            with pytest.raises(LabelError, match=r"labels\.csv .* cannot be saved \(Access is denied\).* Excel"):
                change(queue.turn)
    assert {path: path.read_bytes() for path in photos.iterdir()} == before
    queue.answer(queue.turn, "5")
    assert [label for label, *_ in labels(photos).values()] == ["", "5"]


def test_a_label_that_cannot_be_right_is_doubted():
    with pytest.raises(DoubtfulLabelError, match="no solution"):
        check_grid(("123456780" + "000000009").ljust(81, "0"))
    with pytest.raises(DoubtfulLabelError, match="several solutions"):
        check_grid("123".ljust(81, "0"))
    with pytest.raises(DoubtfulLabelError, match=r"80 is not in play \(1-75\)"):
        check_number("80", frozenset(range(1, 76)))
    check_grid("530070000600195000098000060800060003400803001700020006060000280000419005000080079")


def test_a_file_of_several_pages_is_named_and_left_out(reader, ball_file):
    with Image.open(ball_file) as picture:
        picture.save(ball_file.with_name("two.tif"), save_all=True, append_images=[picture.copy()])
    warnings = []
    progress = Progress()
    progress.warn = warnings.append
    queue = LabelQueue(ball_file.parent, reader, False, progress)
    assert [question.case.name for question in queue.questions] == ["ball.png"]
    assert "two.tif: one label cannot stand for its 2 pages" in warnings[0]


def test_only_a_models_labels_are_asked_about_and_other_rows_stay_as_they_are(reader, photos):
    rows = ["File;Number;note;label_source", "none.png;07;mine;", "=23.png;32;odd;model:cnn", "<b>47.png;47;;model:cnn"]
    (photos / "labels.csv").write_text("\n".join(rows))
    queue = LabelQueue(photos, reader, False, Progress())
    assert (queue.questions[0].guess, len(queue.questions)) == ("23", 3)
    queue.answer(queue.turn, "23")
    assert (photos / "labels.csv").read_text().splitlines() == [*rows[:2], "=23.png;23;odd;person", rows[3]]
    queue.undo(queue.turn)
    assert (photos / "labels.csv").read_text().splitlines() == rows
    (photos / "labels.csv").write_text("\n".join(rows).replace("32", "33"))
    with pytest.raises(LabelError, match="changed elsewhere"):
        queue.answer(queue.turn, "23")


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
        queue = LabelQueue(pictures.folder, reader, False, Progress())
        queue.answer(queue.turn, "47")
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
