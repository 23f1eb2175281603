"""The ball's geometry on cases whose answers are known exactly."""

import math

import cv2
import numpy as np
import pytest

from numbra.frontend.ball.circles import RAYS
from numbra.frontend.ball.flat_print import FLAT_PX, MIDDLE, FlatPrint
from numbra.frontend.ball.layout import turn
from numbra.frontend.ball.mark import score_marks
from numbra.frontend.ball.prints import Print
from numbra.frontend.ball.rows import row_angles
from numbra.frontend.ball.sphere import (
    CAMERA_DISTANCE,
    MAP_PX,
    MAP_SCALE,
    Disc,
    Sphere,
    from_map,
    from_tangent_plane,
    unwarp,
)

MAP_MIDDLE = (MAP_PX - 1) / 2


def direction(tilt_deg, heading_deg):
    tilt, heading = np.radians([tilt_deg, heading_deg])
    return np.array([np.sin(tilt) * np.cos(heading), np.sin(tilt) * np.sin(heading), np.cos(tilt)])


def test_the_nearest_point_shows_at_the_centre_and_the_limb_on_the_outline():
    limb = direction(math.degrees(math.acos(1 / CAMERA_DISTANCE)), 90)
    columns, rows = Sphere(np.zeros((1, 1), np.uint8), 50, 60, 40).project(np.c_[direction(0, 0), limb])
    assert [*columns, *rows] == pytest.approx([50, 50, 60, 100])


@pytest.mark.parametrize(("tilt", "heading"), [(0, 0), (30, 45), (55, 200)])
def test_a_round_patch_of_the_ball_unwarps_to_a_circle_that_maps_back_to_it(tilt, heading):
    # Trace a ray through each pixel, and paint the points within 20° of the patch's centre.
    y, x = (np.mgrid[:400, :400] - 199.5) / (190 * math.sqrt(CAMERA_DISTANCE**2 - 1))
    square = x * x + y * y + 1
    reach = CAMERA_DISTANCE**2 - square * (CAMERA_DISTANCE**2 - 1)
    run = (CAMERA_DISTANCE - np.sqrt(np.maximum(reach, 0))) / square
    points = np.dstack([x * run, y * run, CAMERA_DISTANCE - run])
    patch = (reach > 0) & (points @ direction(tilt, heading) > math.cos(math.radians(20)))

    rows, columns = np.nonzero(unwarp(Sphere(patch * np.uint8(255), 199.5, 199.5, 190)) > 127)
    radius = math.sqrt(len(rows) / math.pi)
    assert np.hypot(rows - rows.mean(), columns - columns.mean()).max() < radius + 0.5
    disc = from_map(columns.mean(), rows.mean(), radius)
    assert disc.centre == pytest.approx(direction(tilt, heading), abs=0.005)
    assert math.degrees(disc.radius) == pytest.approx(20, abs=0.3)


def test_a_circle_on_the_map_is_twice_the_arctangent_of_its_radius():
    disc = from_map(MAP_MIDDLE, MAP_MIDDLE, MAP_SCALE * math.tan(math.radians(15)))
    assert (disc.tilt_deg, disc.size) == pytest.approx((0, 0.5))


def test_the_tangent_plane_keeps_angles_from_its_centre():
    disc = Disc(tuple(direction(40, 120)), 0.5)
    rim = from_tangent_plane(np.array(disc.axes), np.array([[0.5, 0, -0.3], [0, 0.5, 0.4]]))
    assert np.linalg.norm(rim, axis=0) == pytest.approx(1)
    assert disc.centre @ rim == pytest.approx(math.cos(math.radians(30)))
    assert disc.point_at(-0.3, 0.4) == pytest.approx(rim[:, 2])
    assert (disc.tilt_deg, disc.angle_to(Disc(tuple(direction(20, 300)), 0))) == pytest.approx((40, math.pi / 3))


@pytest.mark.parametrize(
    ("rays", "heading_deg", "arc_deg"), [([], 0, 0), (range(9, 16), 90, 52.5), ([46, 47, 0, 1, 2, 20, 21], 360, 37.5)]
)
def test_the_gap_is_the_longest_missing_arc_even_through_the_first_ray(rays, heading_deg, arc_deg):
    place = Print((0, 0, 1), 0.4, np.eye(2), 1, np.isin(np.arange(RAYS), rays))
    assert place.gap == pytest.approx((math.radians(heading_deg), math.cos(math.radians(arc_deg / 2))))


def flat_print(angle_deg, underline):
    """Return two upright blocks for digits, turned clockwise by an angle."""
    ink = np.zeros((FLAT_PX, FLAT_PX), np.float32)
    ink[24:50, 23:37] = ink[24:50, 43:57] = 1
    ink[57:60, 26:54] = underline
    ink = cv2.warpAffine(ink, cv2.getRotationMatrix2D((MIDDLE, MIDDLE), -angle_deg, 1), ink.shape)
    return FlatPrint(None, None, ink, (ink > 0.5) * np.uint8(255))


@pytest.mark.parametrize("angle", [0, 42, 90, 180, 252, 354])
def test_the_t_score_peaks_at_the_angle_that_turns_the_print_upright(angle):
    flat = flat_print(angle, underline=1)
    assert next(score_marks(flat).peaks(0.6)) == angle
    assert np.abs(turn(flat.ink, angle) - flat_print(0, underline=1).ink).mean() < 0.03


@pytest.mark.parametrize("angle", [0, 33, 90, 141, 213])
def test_two_digits_give_their_angle_but_not_which_way_is_up(angle):
    assert row_angles(flat_print(angle, underline=0)) == [angle % 180]
