"""`no_ball` lets the station move on, so it must be given for every empty pocket and for nothing else."""

from itertools import product

import numpy as np
import pytest

from numbra.datasets.ball.camera import Shot, photograph
from numbra.datasets.ball.make import load_make
from numbra.datasets.wear import compress, expose
from numbra.frontend.ball.emptiness import is_empty


def blank(colour):
    return load_make("ring-t").model_copy(update={"ink_colour": "ball", "ring": "none", "ball_colours": (colour,)})


def empty(seed=0, **shot):
    return photograph(None, np.eye(3), Shot(**shot), np.random.default_rng(seed))


@pytest.mark.parametrize("vignette", [0, 0.3, 0.7])
@pytest.mark.parametrize("noise", [0, 0.015, 0.05])
def test_empty_pocket_with_noise_and_vignetting_is_no_ball(reader, noise, vignette):
    for seed, (colour, backdrop) in enumerate(product((False, True), (0.06, 0.18, 0.6))):
        pair = empty(seed, colour=colour, backdrop=backdrop, noise=noise, vignette=vignette)
        assert [reader.read_ball(*pair).code, reader.read_ball(pair[0]).code] == ["no_ball", "no_ball"]


@pytest.mark.parametrize(
    "camera",
    [lambda frame: compress(frame, 70), lambda frame: frame & 0b11111100, lambda frame: frame[40:, :190]],
    ids=["jpeg", "six-bit", "off-centre"],
)
def test_empty_pocket_is_no_ball_through_other_cameras(reader, camera):
    assert reader.read_ball(*map(camera, empty(colour=True, backdrop=0.4, vignette=0.5))).code == "no_ball"


def test_pool_of_light_with_a_speck_of_dust_is_no_ball(reader):
    light = 0.05 + 0.5 * np.exp(-np.square(np.mgrid[:240, :320] - np.array([100, 180])[:, None, None]).sum(0) / 2e4)
    light[60:63, 200:203] = 0
    assert reader.read_ball(expose(light, 0.01, np.random.default_rng(0))).code == "no_ball"


@pytest.mark.parametrize("colour", ["#f4f2ea", "#404040", "#202020"])
@pytest.mark.parametrize("vignette", [0, 0.3])
def test_blank_ball_is_no_print_however_dark(reader, shoot, colour, vignette):
    assert reader.read_ball(*shoot(5, blank(colour), shot=Shot(vignette=vignette))).code == "no_print"


@pytest.mark.parametrize("colour", ["#f4f2ea", "#404040", "black"])
def test_blank_ball_without_hot_spots_stands_out_from_heavy_noise(shoot, colour):
    for seed, (noise, vignette) in enumerate(product((0.015, 0.03), (0, 0.7))):
        frame = np.minimum(*shoot(5, blank(colour), seed, shot=Shot(noise=noise, vignette=vignette)))
        assert not is_empty([frame])


def test_vignette_dims_the_corners_and_leaves_the_middle():
    plain, shaded = (empty(backdrop=0.8, noise=0, vignette=vignette)[0] for vignette in (0, 0.5))
    assert (shaded[0, 0] / plain[0, 0], shaded[110, 110] / plain[110, 110]) == pytest.approx((0.5, 1), abs=0.01)
