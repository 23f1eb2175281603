"""Photograph a glossy ball: any pose, and two exposures whose hot spots differ."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.stage import Lighting, Placed, Scene, Stage
from numbra.datasets.wear import blur, clouds, expose, resolve
from numbra.frontend.arrays import Array, Picture

RENDER_PX = 220, 640  # smaller and larger frames are scaled from these
LAMPS = 16


@dataclass(frozen=True)
class Shot:
    """How a ball is photographed. Lengths are shares of the frame's side; the defaults are a dark rig."""

    size_px: int = 220
    colour: bool = False
    radius: float = 0.42
    offset: tuple[float, float] = (0.0, 0.0)
    distance: float = 10.0  # of the camera, in ball radii
    gain: float = 0.85  # above 1 is overexposed
    backdrop: float = 0.12
    clutter: bool = False
    hidden: float = 0.0  # the share of the ball's width that something in front covers
    blur: float = 0.003
    noise: float = 0.008
    vignette: float = 0.0  # the share of the light that the lens loses in the corners


def random_pose(ball: Ball, rng: np.random.Generator, tilt_deg: float | None = None) -> Array:
    """Return a rotation from the ball's frame to the camera's: any, or one that holds print 0 at `tilt_deg`."""
    heading, spin = rng.uniform(0, 2 * np.pi, 2)
    tilt = np.arccos(rng.uniform(-1, 1)) if tilt_deg is None else np.radians(tilt_deg)
    lean = cv2.Rodrigues(tilt * np.array([np.cos(heading), np.sin(heading), 0]))[0]
    return np.asarray(lean @ cv2.Rodrigues(np.array([0, 0, spin]))[0] @ ball.frames[0], np.float32)


def photograph(ball: Ball | None, pose: Array, shot: Shot, rng: np.random.Generator) -> tuple[Picture, Picture]:
    """Return the exposures under the two lamp banks. With no ball, the pocket is empty."""
    first, second = rig_scene(ball, pose, shot, rng).exposures
    return first, second


def rig_scene(ball: Ball | None, pose: Array, shot: Shot, rng: np.random.Generator) -> Scene:
    side = int(np.clip(shot.size_px, *RENDER_PX))
    stage = Stage(_backdrop(side, shot, rng))
    radius, centre = shot.radius * side, (np.array(shot.offset) + 0.5) * side
    if ball:
        stage.add(Placed(ball, pose, complex(*centre), radius, shot.distance), Lighting(shot.gain))
    lamp_ring, spot, first_lamp = rng.uniform(0.15, 0.4), rng.uniform(0.015, 0.035), rng.uniform(0, 2 * np.pi)
    spot = min(spot, 0.1 * lamp_ring)
    glares = []
    for bank in range(2):
        glare = np.zeros((side, side), np.float32)
        for angle in first_lamp + np.arange(bank, LAMPS if ball else 0, 2) * 2 * np.pi / LAMPS:
            x, y = centre + lamp_ring * radius * np.array([np.cos(angle), np.sin(angle)])
            cv2.circle(glare, (round(x), round(y)), max(round(spot * radius), 1), 1.0, -1)
        glares.append(glare)
    if shot.hidden:
        heading = rng.uniform(0, 2 * np.pi)
        y, x = np.ogrid[:side, :side]
        behind = (x - centre[0]) * np.cos(heading) + (y - centre[1]) * np.sin(heading) > radius * (1 - 2 * shot.hidden)
        stage.cover(behind, rng.uniform(0.1, 0.7))
        glares[0][behind] = glares[1][behind] = 0
    return stage.scene([_develop(stage.light + glare[..., None], shot, rng) for glare in glares])


def _backdrop(side: int, shot: Shot, rng: np.random.Generator) -> Array:
    channels = 3 if shot.colour else 1
    scene = np.full((side, side, channels), shot.backdrop, np.float32)
    if shot.clutter:
        scene += 0.1 * clouds((side, side), side / 4, rng)[..., None]
        for _ in range(14):
            corners = rng.uniform(0, side, 2) + rng.normal(0, side / 6, (3, 2))
            cv2.fillConvexPoly(scene, corners.astype(np.int32), rng.uniform(0.05, 0.9, channels).tolist())
    return scene


def _develop(light: Array, shot: Shot, rng: np.random.Generator) -> Picture:
    light = blur(light, shot.blur * len(light))
    if shot.vignette:
        across = np.linspace(-1, 1, len(light), dtype=np.float32) ** 2 / 2
        kept = 1 - shot.vignette * (across + across[:, None])
        light = light * (kept[..., None] if light.ndim == 3 else kept)
    if shot.size_px < len(light):
        light = resolve(light, shot.size_px)
    return cv2.resize(expose(light, shot.noise, rng), (shot.size_px,) * 2)
