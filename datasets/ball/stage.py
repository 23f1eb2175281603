"""Paint lit balls over a backdrop, and remember what shows where."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.frontend.arrays import Array, Mask, Picture

NOBODY = -1
BLINDING = 0.8  # under this much glare no ink shows


@dataclass(frozen=True)
class Placed:
    """A ball in a picture. Places are complex, x + iy in pixels; `distance` is the camera's, in ball radii."""

    ball: Ball
    pose: Array
    centre: complex
    radius: float
    distance: float = 10.0

    @property
    def nearest_print(self) -> int:
        return int((self.ball.frames[:, 2] @ self.pose.T)[:, 2].argmax())

    def project(self, index: int, points: Array) -> tuple[Array, Array]:
        """Return where points of a print (complex, in print radii) show, and how squarely they face the camera."""
        plane = points * self.ball.print_radius
        own = np.stack([plane.real, plane.imag, np.sqrt(np.maximum(1 - np.abs(plane) ** 2, 0))], -1)
        x, y, z = np.moveaxis(own @ self.ball.frames[index] @ self.pose.T, -1, 0)
        return self.centre + (x + 1j * y) * self.radius * (self.distance**2 - 1) ** 0.5 / (self.distance - z), z


@dataclass(frozen=True)
class Highlight:
    """A reflection. Its centre and half sizes are in ball radii, and `edge` is the share of it that fades."""

    centre: complex
    size: complex
    strength: float
    edge: float
    square: bool = False


@dataclass(frozen=True)
class Lighting:
    """`lamp` is where the light falls squarely on a ball, in ball radii from its centre."""

    gain: float
    ambient: float = 0.2
    lamp: complex = 0j
    highlights: tuple[Highlight, ...] = ()
    sheen: float = 0.0  # the light that the limb reflects
    room: Array | None = None  # a small picture of the light that the rest of the ball reflects


@dataclass(frozen=True)
class Scene:
    """Exposures with their truth. `owners` has the index in `balls` of the ball at each pixel."""

    exposures: tuple[Picture, ...]
    balls: tuple[Placed, ...]
    owners: Array
    main: int = -1

    @property
    def ball(self) -> Ball:
        return self.balls[self.main].ball

    def shows(self, index: int, places: Array) -> Mask:
        """Return at which places (complex) a ball is in the frame, with nothing in front of it."""
        rows, columns, (height, width) = np.rint(places.imag), np.rint(places.real), self.owners.shape
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return np.asarray(inside & (self.owners[(rows * inside).astype(int), (columns * inside).astype(int)] == index))


class Stage:
    """`light` is the picture so far: height, width and channel, with 1 for white. Each ball goes in front."""

    def __init__(self, backdrop: Array) -> None:
        self.light, self.balls = backdrop, list[Placed]()
        self._owners = np.full(backdrop.shape[:2], NOBODY, np.int8)

    def add(self, placed: Placed, lighting: Lighting) -> None:
        (height, width, channels), centre, radius = self.light.shape, placed.centre, placed.radius
        left, right = (min(max(int(centre.real + reach), 0), width) for reach in (-radius - 1, radius + 2))
        top, bottom = (min(max(int(centre.imag + reach), 0), height) for reach in (-radius - 1, radius + 2))
        self.balls.append(placed)
        if left >= right or top >= bottom:
            return
        x = ((np.arange(left, right) - centre.real) / radius).astype(np.float32)
        y = ((np.arange(top, bottom) - centre.imag) / radius).astype(np.float32)[:, None]
        square = x * x + y * y
        cover = np.clip((1 - np.sqrt(square)) * np.float32(radius) + 0.5, 0, 1)

        # Where each pixel's ray meets the sphere. `run` is the way along the axis, from the camera.
        far = float(placed.distance)
        limb = far * far - 1
        run = (far - np.sqrt(np.maximum(1 - square, 0))) / (1 + square / limb)
        spread = run / limb**0.5
        normal = (x * spread, y * spread, far - run)
        albedo = placed.ball.albedo(cv2.merge(normal) @ placed.pose, channels == 3)

        lamp = lighting.lamp
        facing = normal[0] * lamp.real + normal[1] * lamp.imag + normal[2] * (1 - abs(lamp) ** 2) ** 0.5
        diffuse = cover * float(lighting.gain) * (lighting.ambient + (1 - lighting.ambient) * np.maximum(facing, 0))
        gloss = lighting.sheen * np.minimum(square, 1) ** 4 + sum(_glare(x, y, spot) for spot in lighting.highlights)
        if lighting.room is not None:
            across, down = np.broadcast_arrays(*((axis + 1) * (len(lighting.room) / 2) for axis in (x, y)))
            gloss = gloss + cv2.remap(lighting.room, across, down, cv2.INTER_LINEAR)
        window = self.light[top:bottom, left:right]
        behind, lit, shine = (
            cv2.merge([plane.astype(np.float32)] * channels) for plane in (1 - cover, diffuse, cover * gloss)
        )
        window[:] = (
            window * behind.reshape(window.shape) + albedo * lit.reshape(window.shape) + shine.reshape(window.shape)
        )
        self._owners[top:bottom, left:right][cover > 0.5] = np.where(gloss < BLINDING, len(self.balls) - 1, NOBODY)[
            cover > 0.5
        ]

    def cover(self, where: Mask, colour: float | Array) -> None:
        self.light[where], self._owners[where] = colour, NOBODY

    def scene(self, exposures: Sequence[Picture], main: int = -1) -> Scene:
        """Return the truth for these pictures of the stage, which may be at another scale."""
        height, width = exposures[0].shape[:2]
        scale = width / self.light.shape[1]
        corner = 0.5 + 0.5j
        balls = [
            replace(ball, centre=(ball.centre + corner) * scale - corner, radius=ball.radius * scale)
            for ball in self.balls
        ]
        owners = cv2.resize(self._owners, (width, height), interpolation=cv2.INTER_NEAREST)
        return Scene(tuple(exposures), tuple(balls), owners, main)


def _glare(x: Array, y: Array, spot: Highlight) -> Array:
    across, down = np.abs(x - spot.centre.real) / spot.size.real, np.abs(y - spot.centre.imag) / spot.size.imag
    reach = np.maximum(across, down) if spot.square else np.sqrt(across * across + down * down)
    return np.asarray(spot.strength * np.clip((1 - reach) / spot.edge, 0, 1) ** 2)
