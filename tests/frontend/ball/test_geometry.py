"""The ball's geometry on cases whose answers are known exactly."""

import cmath
import math

import cv2
import numpy as np
import pytest

from numbra.frontend.ball.digits import FLAT_PX, MIDDLE, cut_digits
from numbra.frontend.ball.glyphs import Ink
from numbra.frontend.ball.mark import bar_angle, level_by_bar
from numbra.frontend.ball.outline import Circles, Outline
from numbra.frontend.ball.sphere import (
    CAMERA_DISTANCE,
    MAP_MIDDLE,
    MAP_PX,
    MAP_SCALE,
    Pose,
    Sphere,
    flatten_prints,
    project,
    square_grid,
    unproject,
)
from numbra.frontend.crop import GLYPH_HEIGHT_PX, Box


def on_map(tilt_deg, heading_deg):
    return cmath.rect(math.tan(math.radians(tilt_deg / 2)), math.radians(heading_deg))


def ball_with_a_patch(tilt_deg, heading_deg, radius_deg):
    """Trace a ray through each pixel, and paint the points within an angle of the patch's centre."""
    tilt, heading = np.radians([tilt_deg, heading_deg])
    centre = np.array([np.sin(tilt) * np.cos(heading), np.sin(tilt) * np.sin(heading), np.cos(tilt)])
    y, x = (np.mgrid[:400, :400] - 199.5) / (190 * math.sqrt(CAMERA_DISTANCE**2 - 1))
    square = x * x + y * y + 1
    reach = CAMERA_DISTANCE**2 - square * (CAMERA_DISTANCE**2 - 1)
    run = (CAMERA_DISTANCE - np.sqrt(np.maximum(reach, 0))) / square
    points = np.dstack([x * run, y * run, CAMERA_DISTANCE - run])
    patch = (reach > 0) & (points @ centre > math.cos(math.radians(radius_deg)))
    return Sphere(patch * np.uint8(255), Outline(199.5, 199.5, 190))


@pytest.mark.parametrize("tilt", [0, 30, 70])
def test_a_point_shows_where_a_pinhole_camera_puts_it_and_maps_back(tilt):
    point, angle = np.array([on_map(tilt, 90)]), math.radians(tilt)
    shown = 1j * math.sin(angle) * math.sqrt(CAMERA_DISTANCE**2 - 1) / (CAMERA_DISTANCE - math.cos(angle))
    assert (project(point)[0], unproject(project(point))[0]) == pytest.approx((shown, point[0]), abs=1e-6)


@pytest.mark.parametrize(("tilt", "heading"), [(0, 0), (30, 45), (50, 200)])
def test_a_round_patch_is_round_on_the_map_and_centred_when_flattened(tilt, heading):
    sphere = ball_with_a_patch(tilt, heading, 20)
    rows, columns = np.nonzero(sphere.map > 127)
    assert np.hypot(rows - rows.mean(), columns - columns.mean()).max() < math.sqrt(len(rows) / math.pi) + 0.8
    pose = Pose(on_map(tilt, heading), math.tan(math.radians(10)) * cmath.rect(1, 0.7))
    rows, columns = np.nonzero(flatten_prints([sphere], [pose], square_grid(64, 24))[0] > 127)
    assert (rows.mean(), columns.mean(), math.sqrt(len(rows) / math.pi)) == pytest.approx((31.5, 31.5, 24), abs=0.4)
    assert pose.tilt_deg == pytest.approx(tilt)


def test_a_moved_pose_has_its_middle_scale_and_turn_where_they_were_asked_for():
    pose = Pose(0.3 - 0.2j, 0.1 + 0.15j)
    moved = pose.moved(0.4 + 0.1j, math.log(1.2) + 0.3j)
    middle, beside = pose.from_map(moved.to_map(np.array([0, 1e-6])))
    assert (middle, (beside - middle) / 1e-6) == pytest.approx((0.4 + 0.1j, cmath.rect(1.2, 0.3)), abs=1e-4)
    assert pose.distance_to(moved) == pytest.approx(abs(0.4 + 0.1j))


@pytest.mark.parametrize(("radius", "find"), [(150, lambda circles: circles.large(3)), (25, Circles.small)])
def test_a_drawn_circle_is_proposed(radius, find):
    centres, radii = find(Circles(cv2.circle(np.full((480, 640), 40, np.uint8), (300, 200), radius, 200, -1)))
    assert (np.abs(centres - (300 + 200j)) + np.abs(radii - radius)).min() < 0.12 * radius


@pytest.mark.parametrize("light", [False, True])
def test_a_stroke_is_proposed_once_but_not_a_speck_or_a_panel(light):
    unwarped = np.full((MAP_PX, MAP_PX), 200, np.uint8)
    unwarped[60:90, 70:76] = unwarped[100:103, 100:103] = unwarped[110:150, 30:70] = 30
    proposals = Ink(~unwarped if light else unwarped, light).propose()
    assert (proposals.centres.tolist(), proposals.spans.tolist()) == ([72.5 + 74.5j], [math.hypot(6, 30)])
    assert proposals.points[0] == pytest.approx((72.5 + 74.5j - MAP_MIDDLE) / MAP_SCALE)


def flat_print(angle_deg, underline):
    """Return two upright blocks for digits, turned clockwise by an angle."""
    ink = np.zeros((FLAT_PX, FLAT_PX), np.float32)
    ink[24:60, 18:38] = ink[24:60, 46:66] = 1
    ink[65:69, 22:62] = underline
    return cv2.warpAffine(ink, cv2.getRotationMatrix2D((MIDDLE, MIDDLE), -angle_deg, 1), ink.shape)


@pytest.mark.parametrize("angle", [0, 2, -4, 5])
def test_the_t_score_gives_the_angle_of_a_bar_and_none_without_one(angle):
    assert bar_angle(flat_print(angle, underline=1)) == pytest.approx(angle, abs=1)
    assert np.abs(level_by_bar(flat_print(angle, underline=1)) - flat_print(0, underline=1)).mean() < 0.025
    assert bar_angle(flat_print(angle, underline=0)) is None


def test_digits_are_cut_by_their_ink_when_the_spans_are_a_little_off():
    crops = cut_digits(flat_print(0, underline=1), [(-0.64, -0.14), (0.14, 0.69)])
    assert [(box.height, box.width) for box in (Box.around(crop > 127) for crop in crops)] == [
        (GLYPH_HEIGHT_PX, 18)
    ] * 2
