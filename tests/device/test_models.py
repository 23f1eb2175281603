"""From a station's journal to a better model and back: replay, shadow, the check, and the change."""

import json
import shutil
import threading
import tracemalloc
from collections import deque
from contextlib import closing, contextmanager
from itertools import count

import numpy as np
import pytest
from playwright.sync_api import expect

from numbra import BallReading, Progress, Reader
from numbra.device.config import CameraSettings, Config, GameSettings, ReadingSettings, load_config
from numbra.device.game.camera_station import CameraStation
from numbra.device.hall.folder import HallFolder
from numbra.device.journal.journal import open_journal, own_journal
from numbra.device.journal.pictures import Pictures, picture_folder
from numbra.device.journal.records import OPERATOR, HoldCode, Pocket, State
from numbra.device.journal.requests import Request
from numbra.device.models.changing import change_model, way_back
from numbra.device.night import carry_model_over
from numbra.device.running import RunOptions, assemble
from numbra.frontend.video import Frame
from numbra.model.weights import SHIPPED_MODEL, SHIPPED_TABLES
from numbra.service.label_queue import LabelQueue

NUMBERS = (12, 35, 47, 23, 72, 15, 34, 54, 27, 43, 75)
BLIND = "cnn@1"  # it is never sure


class Holder:
    """A camera that shows the frames that it is given, and otherwise nothing."""

    trouble = None

    def __init__(self):
        self.frames = deque()

    def __iter__(self):
        for tick in count():
            while not self.frames:
                threading.Event().wait(0.005)
                yield None
            yield Frame(self.frames.popleft(), tick / 10, (0, 0, 320, 240))


class Running:
    """A camera station in a thread, put together as `station run` does."""

    def __init__(self, path, options, reading):
        self.config = Config(journal=path, camera=CameraSettings(), game=GameSettings(start="never"), reading=reading)
        self.holder, self.options, self.said = Holder(), options, {}
        self.is_ready, self.is_over = threading.Event(), threading.Event()

    def work(self):
        def build(journal, shadow):
            journal.db.run("PRAGMA synchronous = OFF")
            return CameraStation(self.config, self.holder, journal, shadow)

        options = RunOptions(**self.options, listener=lambda event: self.said.update({event.kind: event.detail}))
        with assemble(self.config, build, options, simulated=False) as (self.station, _):
            self.station.run(lambda: self.is_ready.set() or not self.is_over.is_set())


@pytest.fixture(scope="module")
def running(film, until):
    @contextmanager
    def running(path, reading=None, **options):
        station = Running(path, options, reading or ReadingSettings())
        thread = threading.Thread(target=station.work)
        thread.start()

        def play(*numbers, end=True):
            """Return the draws of a new game."""
            journal.requests.ask(Request(action="start"))
            game = until(journal.game).game
            script = [act for number in numbers for act in (number, 0.5)]
            station.holder.frames.extend(frame for _, frame in film(0.3, *script, "take", 0.3))
            until(lambda: not station.holder.frames and len(journal.draws(game)) == len(numbers))
            if end:
                journal.requests.ask(Request(action="end", game=game))
            return journal.draws(game)

        try:
            until(station.is_ready.is_set)
            with open_journal(path) as journal, pytest.MonkeyPatch.context() as patch:
                patch.setattr("numbra.device.running.LAST_CALL_S", 0)
                station.journal, station.play = journal, play
                yield station
                station.is_over.set()
                thread.join()
        finally:
            station.is_over.set()
            thread.join()

    return running


@pytest.fixture(scope="module")
def played(running, tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    with running(folder / "station.db") as station:
        station.play(*NUMBERS)
    return folder


@pytest.fixture
def path(played, tmp_path):
    """A journal of one game, in the folder where `station` runs its commands."""
    shutil.copytree(played, tmp_path, dirs_exist_ok=True)
    return tmp_path / "station.db"


@pytest.fixture
def station(command, tmp_path):
    return lambda *arguments: command("station", *arguments, cwd=tmp_path)


def lines_of(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_journal_goes_through_label_fine_tune_replay_shadow_change_and_back(
    path, running, station, reader, monkeypatch
):
    from numbra.export import export
    from numbra.train import train

    monkeypatch.setattr("numbra.export.pipeline.MOST_CROPS", 200)
    monkeypatch.setattr("numbra.train.real.MOST_VIEWS", 2)
    evidence, model = picture_folder(path), path.with_name("club.onnx")
    queue = LabelQueue(evidence, reader, False, Progress())
    for _ in range(3):
        queue.answer(queue.turn, queue.current.guess)
    export(train(path.with_name("run"), finetune=True, real=evidence, steps=10, batch_size=8), model, balls=10)
    sha256 = Reader(model).recognizer.sha256

    with running(path, shadow=str(model)) as shadowed:
        shadowed.play(58, 70)
    assert "has had 2 looks: both read the same in 2," in shadowed.said["Tally"]
    *_, scores = lines_of(station("replay", "club.onnx", "--json"))
    assert [scores[part]["right"] for part in ("person", "old_model", "unlearned")] == [3, 10, 2]

    with running(path) as first:
        assert "takes over now. Of the last 13 balls it reads 13 right" in station("model", "club.onnx").stdout
        model.unlink()
        assert first.play(47)[0].model == sha256
    with running(path) as second:
        assert second.play(23)[0].model == sha256
        assert station("model", "--back").stdout.startswith("cnn takes over now")
        assert second.play(35)[0].model == reader.recognizer.sha256


def test_a_damaged_or_much_worse_model_takes_over_only_when_forced(path, running, station, until):
    path.with_name("cut.onnx").write_bytes(SHIPPED_MODEL.read_bytes()[:200_000])
    with np.load(SHIPPED_TABLES) as tables:
        labels = tables["labels"]
        swapped = np.where(labels == 2, 3, np.where(labels == 3, 2, labels)).astype(labels.dtype)
        np.savez(path.with_name("swapped.npz"), **dict(tables) | {"labels": swapped})
    causes = {"cut.onnx": "not an ONNX model", BLIND: "clearly fewer", "swapped.npz": "new wrong calls"}
    with running(path) as game:
        for name, cause in causes.items():
            done = station("model", name)
            assert (done.returncode, cause in done.stderr) == (2 if name == "cut.onnx" else 1, True), done.stderr
        assert station("model", "cut.onnx", "--force").returncode == 2
        assert "none to go back to" in station("model", "--back").stderr
        assert station("model").stdout == "In use: cnn\n"
        assert station("model", BLIND, "--force").returncode == 0
        until(lambda: game.station.reader.threshold == 1)
        assert any("The check was overruled" in event.detail for event in game.journal.events())


def test_a_change_waits_for_the_end_of_the_game_even_across_a_restart(path, running, station):
    strict = ReadingSettings(threshold=0.99)
    with running(path, strict) as first:
        assert first.play(47, end=False)[0].threshold == 0.99
        assert "takes over when game 2 ends" in station("model", "cnn@0.9").stdout
    with running(path, strict) as second:
        assert second.station.reader.threshold == 0.99
        station("game", "end", "--game", 2)
        assert second.play(23)[0].threshold == 0.9
    station("report", "--game", 3)
    assert "threshold 0.9" in path.with_name("game-3.html").read_text("utf-8")
    with running(path, ReadingSettings(recognizer="histogram")) as edited:
        assert edited.station.reader.name == "histogram"


def test_too_few_pictures_are_no_check_and_a_lost_copy_is_noticed(running, station, tmp_path):
    shutil.copy(SHIPPED_MODEL, tmp_path / "new.onnx")
    with running(tmp_path / "station.db"):
        assert "needs the pictures of 10 balls" in station("model", "new.onnx").stderr
        station("model", "new.onnx", "--force")
    next((tmp_path / "kept-models").iterdir()).write_bytes(b"")
    with running(tmp_path / "station.db") as restarted:
        assert restarted.station.reader.name == "cnn"
        assert "chosen model is lost" in restarted.journal.notices.current()[0].text


def test_the_monitor_shows_the_tally_and_changes_the_model_with_a_button(path, running, browser):
    with running(path, shadow=BLIND, monitor=("127.0.0.1", 0)) as game, closing(browser.new_page()) as page:

        def choose(content):
            page.set_input_files("#model-file", {"name": "<b>@2.onnx", "mimeType": "", "buffer": content})

        page.goto(game.said["Monitor"])
        game.play(47)
        expect(page.locator("#tally")).to_contain_text("only the station read in 1")
        with page.expect_event("dialog", lambda box: box.dismiss() or "clearly fewer" in box.message):
            page.click("#model-shadow")
        choose(b"no model")
        expect(page.locator("#messages")).to_contain_text("<b>@2.onnx: not an ONNX model")
        expect(page.locator("#in-use")).to_contain_text("reads with cnn,")
        choose(SHIPPED_MODEL.read_bytes())
        expect(page.locator("#in-use")).to_contain_text("reads with _b__2-", timeout=30_000)
        page.get_by_role("button", name="Change back to cnn").click()
        expect(page.locator("#in-use")).to_contain_text("reads with cnn,", timeout=30_000)
        assert page.request.post(page.url + "model?to=earlier&force=true").status == 403


def test_a_halls_new_night_keeps_the_model_and_checks_on_the_last_nights_pictures(path, running, station):
    with running(path):
        station("model", "cnn@0.99")
    last, tonight = path.with_name("night-2026-05-04-1900.db"), path.with_name("night-2026-05-11-1900.db")
    picture_folder(path).rename(picture_folder(last))
    path.rename(last)
    with own_journal(tonight, simulated=False, linked=False) as journal:
        carry_model_over(HallFolder(path.parent, simulated=False), journal)
    with running(tonight) as night:
        assert night.station.reader.threshold == 0.99
        assert "Of the last 11 balls" in change_model(night.journal, way_back(night.journal), earlier_journals=[last])


def test_labels_that_the_station_cannot_read_are_set_aside_and_not_lost(path, running, station):
    labels = picture_folder(path) / "labels.csv"
    labels.write_bytes(saved := labels.read_text().encode("utf-16"))
    assert "CSV UTF-8" in station("replay", "cnn").stderr
    with running(path):
        assert [file.read_bytes() for file in labels.parent.glob("labels-unread-*")] == [saved]


@pytest.mark.parametrize(("release", "balls"), [("0.1.0", 11), ("0.2.0", 7)])
def test_a_released_journal_is_replayed(station, tmp_path, request, release, balls):
    shutil.copytree(request.config.rootpath / "tests" / "released" / release, tmp_path, dirs_exist_ok=True)
    *_, scores = lines_of(station("replay", "cnn", "--journal", "station.db", "--json"))
    assert (scores["balls"], scores["old_model"]["right"]) == (balls, balls - 1)  # one call was corrected


class Past:
    """Writes a journal's calls by hand, each with the pictures of its looks."""

    def __init__(self, journal):
        journal.db.run("PRAGMA synchronous = OFF")
        journal.start_game()
        self.journal, self.pictures = journal, Pictures(journal.db, 500)

    def call(self, number, looks, typed=False):
        journal, stop = self.journal, self.journal.next_stop()
        for frames in looks:
            self.pictures.save(journal.looks.record(stop, BallReading(), 1), frames)
        if typed:
            journal.close_hold(journal.open_hold(stop, HoldCode.UNREADABLE, "unsure"), str(number))
        source = OPERATOR if typed else "model:old"
        journal.record_pocket(Pocket(stop, journal.last_game(), State.READ, number, source=source))
        journal.arrive(stop + 1)
        return journal.draws_from(stop)[0]


def test_replay_says_what_is_wrong_held_and_saved_and_whose_label_it_is(station, shoot, tmp_path):
    def rolled(number):
        return [shoot(number, seed=seed) for seed in (1, 2)]

    with own_journal(tmp_path / "station.db", simulated=False, linked=False) as journal:
        past, blank = Past(journal), shoot(47, "lettered", lost=0)
        past.call(12, rolled(12))
        past.call(35, rolled(35), typed=True)
        past.call(58, [shoot(58, seed=1)] * 2, typed=True)  # it did not roll, so a carousel has only one opinion
        journal.correct(past.call(71, rolled(70)), 70, OPERATOR)
        past.call(24, rolled(23))
        past.call(47, [blank])
        relabelled = past.call(73, rolled(72))
        journal.undo(past.call(4, rolled(4)), "a test ball")
        past.call(5, [])
        (past.pictures.folder / past.call(15, rolled(15)[:1]).pictures[0]).unlink()
        saved = f"Labels\r\nFile;Number;Label source\r\n{relabelled.pictures[0]};72,0;Person\r\n"
        (past.pictures.folder / "labels.csv").write_text(saved, "utf-8-sig", newline="")
        past.pictures.take_stock()

    *balls, scores = lines_of(station("replay", "cnn", "--json"))
    assert [(ball["number"], ball["label"], ball["old"], ball["outcome"], ball["read"]) for ball in balls] == [
        (35, "person", "held", "saved", 35),
        (70, "person", "wrong", "saved", 70),
        (24, "old_model", "right", "wrong", 23),
        (47, "old_model", "right", "held", None),
        (72, "person", "wrong", "saved", 72),
    ]
    assert [scores[key] for key in ("balls", "right", "held", "wrong", "saved", "without_pictures")] == [
        7,
        4,
        2,
        1,
        3,
        2,
    ]
    assert (scores["person"]["balls"], scores["old_model"]["balls"]) == (4, 3)
    assert "Game 1, draw 5: wrong, as 23. The old model's label is 24." in station("replay", "cnn").stdout
    assert "nothing to replay" in station("replay", "cnn", "--game", 2).stderr


def test_replaying_ten_times_the_draws_takes_no_more_memory(station, tmp_path, monkeypatch):
    dark, peaks = [[np.zeros((64, 64), np.uint8)]], []
    monkeypatch.setattr("numbra.cli.station_models.print", lambda *_: None, raising=False)  # pytest would keep it all
    with own_journal(tmp_path / "station.db", simulated=False, linked=False) as journal:
        past = Past(journal)
        for games in (1, 9):
            for _ in range(games):
                for number in range(1, 91):
                    past.call(number, dark)
                journal.start_game()
            past.pictures.take_stock()
            station("replay", "floodfill", "--game", 1)  # whatever is loaded once must not count
            tracemalloc.start()
            assert station("replay", "floodfill").returncode == 0
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("threshold = 99", "reading.threshold: Input should be less than or equal to 1"),
        ("recognizer = 'cnn@0,9'", "as in cnn@0.99"),
        ("providers = ['TeapotExecutionProvider']", "'TeapotExecutionProvider' is not installed"),
    ],
)
def test_a_bad_reading_setting_names_its_cause(station, path, setting, cause):
    path.with_name("station.toml").write_text(f"[camera]\n[reading]\n{setting}")
    done = station("replay", "cnn")
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_a_threshold_in_a_configs_recognizer_is_no_files_suffix(tmp_path):
    for name, expected in (("cnn@0.9", "cnn@0.9"), ("a.onnx@0.9", str(tmp_path / "a.onnx@0.9"))):
        (tmp_path / "station.toml").write_text(f"[camera]\n[reading]\nrecognizer = '{name}'")
        assert load_config(tmp_path / "station.toml").reading.recognizer == expected
