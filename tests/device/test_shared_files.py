"""Files that the station shares with other programs: its lock, its labels and its pictures."""

import fcntl
from pathlib import Path

import pytest

from numbra.datasets.labels import load_folder
from numbra.device.journal.lock import exclusive, is_running
from numbra.errors import StationError


def test_this_station_and_one_of_release_0_2_0_see_each_others_lock(tmp_path):
    journal = tmp_path / "station.db"
    with (tmp_path / "station.db.lock").open("a") as released:
        assert not is_running(journal)
        fcntl.flock(released, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert is_running(journal)
        with pytest.raises(StationError, match="another station"), exclusive(journal):
            pass
    with exclusive(journal), (tmp_path / "station.db.lock").open() as released, pytest.raises(BlockingIOError):
        fcntl.flock(released, fcntl.LOCK_EX | fcntl.LOCK_NB)


def refuse(patch, method, pattern):
    """Behave as Windows does while another program has those files open."""
    original = getattr(Path, method)

    def reluctant(path, *arguments, **options):
        if path.match(pattern):
            raise PermissionError(13, "Access is denied")
        return original(path, *arguments, **options)

    patch.setattr(Path, method, reluctant)


def test_labels_that_are_open_in_a_spreadsheet_stop_no_game_and_catch_up(hall):
    hall = hall()
    labelled = []

    def done():
        if len(hall.numbers) == 2 and not labelled:
            labelled.extend(case.label for case in load_folder(hall.pictures).cases)
            refuse(patch, "open", "labels.csv")
        if len(hall.numbers) == 4:
            patch.undo()
        return len(hall.numbers) == 5

    with pytest.MonkeyPatch.context() as patch:
        hall.run_until(done)
    assert labelled == ["12", "35"]
    assert [case.label for case in load_folder(hall.pictures).cases] == ["12", "35", "47", "58", "70"]


def test_pictures_that_are_open_in_a_viewer_stop_no_game_and_are_deleted_later(hall):
    hall = hall(evidence_mb=0.15)

    def kept_bytes():
        return sum(path.stat().st_size for path in hall.pictures.glob("*.png"))

    with pytest.MonkeyPatch.context() as patch:
        refuse(patch, "unlink", "*.png")
        hall.run_to_draw(4)
    assert kept_bytes() > 150_000
    hall.run_to_draw(5)
    assert kept_bytes() <= 150_000
