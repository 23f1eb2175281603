import numpy as np
import pytest

from numbra import UsageError
from numbra.datasets.ball.cases import plain_case
from numbra.datasets.ball.make import load_make
from numbra.datasets.sudoku.page import page_case
from numbra.datasets.training_set import render_crops


@pytest.mark.parametrize(
    "render",
    [
        lambda fonts, seed: render_crops(fonts, 50, seed)[0],
        lambda fonts, seed: plain_case(load_make("ring-t"), fonts, 0.5, np.random.default_rng(seed)).exposures,
        lambda fonts, seed: page_case("photo", fonts, np.random.default_rng(seed)).picture,
    ],
    ids=["crops", "ball", "page"],
)
def test_a_seed_fixes_the_pictures(fonts, render):
    assert np.array_equal(render(fonts, 1), render(fonts, 1))
    assert not np.array_equal(render(fonts, 1), render(fonts, 2))


def test_hot_spots_move_between_exposures(shoot):
    first, second = shoot(47)
    assert min(np.sum(first == 255), np.sum(second == 255)) > 10
    assert np.minimum(first, second).max() < 255


def test_a_make_saved_on_windows_is_rendered_and_read(reader, shoot, tmp_path):
    text = """
        ring = "none"
        mark = "underline"
        prints = 8
        print_radius_deg = 26
        ball_colours = "teal"
        disc_colour = "white"
    """
    (tmp_path / "club.toml").write_text(text, "utf-8-sig", newline="\r\n")
    assert reader.read_ball(*shoot(68, str(tmp_path / "club.toml"))).number == 68


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('rign = "open"', "rign: no such key"),
        ('mark = "star"', "mark: .*'underline'"),
        ('ink_colour = "blurple"', "ink_colour: unknown color"),
        ('numbers = "1-200"', "numbers: .*0-99"),
        ("format = 2", "format: "),
        ("ring = open", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_in_a_make_names_its_key(tmp_path, text, cause):
    (tmp_path / "club.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        load_make(str(tmp_path / "club.toml"))
