from contextlib import closing

import numpy as np
import pytest

from numbra import Reader, UsageError
from numbra.evaluation import compare, evaluate
from numbra.frontend.image import save_picture


@pytest.fixture
def folder(shoot, tmp_path):
    for number in (12, 35, 85):
        save_picture(tmp_path / f"{number}.png", np.minimum(*shoot(number, seed=1)))
    (tmp_path / "labels.csv").write_text("file,number\n12.png,12\n35.png,36\n85.png,85\ngone.png,1\n")
    return tmp_path


def test_evaluate_returns_counts_and_cases_and_prints_nothing(folder, capfd):
    result = evaluate(str(folder), numbers="1-75")
    overall = result.summary.overall
    assert (overall.right, overall.refused, [case.name for case in result.wrong]) == (1, 1, ["35.png"])
    assert (["gone.png" in error for error in result.unreadable], capfd.readouterr()) == ([True], ("", ""))


def test_compare_takes_names_and_recognizers_and_writes_a_report(folder, capfd):
    recognizers, report = ["cnn", Reader("histogram").recognizer], folder / "new" / "report.html"
    result = compare(folder, recognizers, numbers=iter(range(1, 76)), report=str(report))
    assert [each.summary.overall.refused for each in result.evaluations] == [1, 1]
    assert [(pair.a, pair.b, pair.on_wrong.both) for pair in result.pairs] == [("cnn", "histogram", 1)]
    assert ("too few pictures" in report.read_text(), capfd.readouterr()) == (True, ("", ""))


@pytest.mark.parametrize(
    ("recognizers", "report", "cause"),
    [("cnn", None, "at least two"), (["cnn"], None, "at least two"), (["cnn", "histogram"], "out.txt", "end in .html")],
)
def test_a_comparison_that_cannot_be_made_is_refused(folder, recognizers, report, cause):
    with pytest.raises(UsageError, match=cause):
        compare(folder, recognizers, report=report)


def test_compare_says_when_nothing_was_read(folder):
    result = compare(folder, ["cnn", "histogram"], numbers="1-5")
    assert ("Nothing was read by cnn or histogram" in result.pairs[0].verdict, "nothing was read" in result.order) == (
        True,
        True,
    )


def test_the_report_names_what_was_left_out_and_fits_a_tablet(folder, browser):
    result = compare(folder, ["cnn", "histogram", "floodfill"], report=folder / "report.html")
    with closing(browser.new_page(viewport={"width": 768, "height": 1024})) as page:
        page.goto((folder / "report.html").as_uri())
        assert (result.order in page.inner_text("body"), "gone.png" in page.inner_text("#left-out")) == (True, True)
        assert page.evaluate("document.documentElement.scrollWidth") <= 768
        page.set_viewport_size({"width": 768, "height": 150})
        page.evaluate("document.querySelector('#gallery tbody').scrollIntoView({block: 'end'})")
        assert -1 <= page.locator("#gallery thead th").first.bounding_box()["y"] < 150
