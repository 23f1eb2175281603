from pathlib import Path

import pytest

from numbra import files
from numbra.files import replace_file


@pytest.fixture
def path(tmp_path):
    (tmp_path / "labels.csv").write_text("old")
    return tmp_path / "labels.csv"


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def refuse_renames(monkeypatch, count):
    """Behave as Windows does while another program has the file open."""
    refusals, replace = iter(range(count)), Path.replace

    def reluctant(draft, target):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", reluctant)
    monkeypatch.setattr(files, "RETRY_S", 0)


def test_a_file_changes_only_when_its_draft_is_whole(path):
    with replace_file(path) as draft:
        draft.write_text("new")
        assert path.read_text() == "old"
    assert contents(path.parent) == {"labels.csv": "new"}


def test_a_failed_write_leaves_the_old_file_and_no_draft(path):
    with pytest.raises(UnicodeEncodeError), replace_file(path) as draft:
        draft.write_text("é", "ascii")
    assert contents(path.parent) == {"labels.csv": "old"}


def test_a_file_that_is_open_for_a_moment_is_replaced(path, monkeypatch):
    refuse_renames(monkeypatch, 3)
    with replace_file(path) as draft:
        draft.write_text("new")
    assert contents(path.parent) == {"labels.csv": "new"}


def test_a_file_that_stays_open_is_kept_and_that_is_an_error(path, monkeypatch):
    refuse_renames(monkeypatch, 1000)
    with pytest.raises(PermissionError), replace_file(path) as draft:
        draft.write_text("new")
    assert contents(path.parent) == {"labels.csv": "old"}
