import pytest

from numbra import Progress, UsageError
from numbra.datasets import synth


def test_synth_returns_the_cases_that_it_wrote_and_prints_nothing(reader, tmp_path, capfd):
    folder = synth("ball", str(tmp_path), count=3, makes="ring-t")
    assert [str(reader.read_ball(*case.paths).number) for case in folder.cases] == [case.label for case in folder.cases]
    assert ([case.group for case in folder.cases], capfd.readouterr()) == (["ring-t"] * 3, ("", ""))


def test_progress_hears_of_the_fonts_and_of_the_loop(tmp_path):
    heard = []

    class Listening(Progress):
        def note(self, message):
            heard.append(message)

        def track(self, items, title, total):
            heard.append((title, total))
            return items

    assert synth("sudoku", tmp_path, count=1, progress=Listening()).sudoku
    assert heard == ["Using 1 font faces in 1 families from the open collection.", ("Rendering", 1)]


@pytest.mark.parametrize(
    ("subject", "options", "cause"),
    [
        ("dice", {}, "subject must be"),
        ("sudoku", {"makes": "pool"}, "describes balls"),
        ("ball", {"count": 0}, "count must be"),
        ("ball", {"count": 2.5}, "count must be"),
        ("ball", {"seed": -1}, "seed must be"),
        ("ball", {"wear": float("nan")}, "wear must be"),
    ],
)
def test_a_bad_argument_is_named_before_anything_is_written(tmp_path, subject, options, cause):
    with pytest.raises(UsageError, match=cause):
        synth(subject, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
