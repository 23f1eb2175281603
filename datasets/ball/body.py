"""A ball as an object: its prints, colours and wear, in its own frame."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np
from PIL import ImageColor

from numbra.datasets.ball.artwork import RADIUS_PX, TILE_PX, Artwork, draw_print
from numbra.datasets.ball.make import Make
from numbra.datasets.fonts.catalogue import Font
from numbra.datasets.wear import dirt, specks, wear_ink
from numbra.frontend.arrays import Array

GOLDEN = (1 + 5**0.5) / 2
SIGNS = list(product((1, -1), repeat=2))
LAYOUTS = {
    1: [(0, 0, 1)],
    2: [(0, 0, 1), (0, 0, -1)],
    4: [(a, b, a * b) for a, b in SIGNS],
    6: [tuple(np.roll((0, 0, sign), turn)) for turn in range(3) for sign in (1, -1)],
    8: list(product((1, -1), repeat=3)),
    12: [tuple(np.roll((0, a, b * GOLDEN), turn)) for turn in range(3) for a, b in SIGNS],
}
STRIPE_HALF_WIDTH = 0.56
FIRST_STRIPED = 9
LUMA = np.array([0.114, 0.587, 0.299], np.float32)


@dataclass(frozen=True)
class Ball:
    """`wear` runs from 0 to 1. Print 0 may have `lost` a digit (0 or 1), or have its mark `flipped` to the top.

    `legend` is printed in place of the number: three digits, letters, or nothing. Each print of a `specked` ball has
    dirt where a mark might be.
    """

    number: int
    make: Make
    font: Font
    seed: int = 0
    wear: float = 0.0
    lost: int | None = None
    flipped: bool = False
    legend: str | None = None
    specked: bool = False

    @property
    def text(self) -> str:
        return f"{self.number:0{1 + self.make.leading_zero}}" if self.legend is None else self.legend

    @cached_property
    def has_light_ink(self) -> bool:
        ink, ground = (self._colour(name, True) for name in (self.make.ink_colour, self.make.disc_colour))
        return bool(ink @ LUMA + ink.min() > ground @ LUMA + ground.min())

    @cached_property
    def frames(self) -> Array:
        """For each print, rows that point right, down and out of it."""
        out = np.array(LAYOUTS[self.make.prints], float)
        out /= np.linalg.norm(out, axis=1, keepdims=True)
        right = np.cross(np.random.default_rng([self.seed, 1]).normal(size=out.shape), out)
        right /= np.linalg.norm(right, axis=1, keepdims=True)
        return np.stack([right, np.cross(out, right), out], 1).astype(np.float32)

    @cached_property
    def print_radius(self) -> float:
        """On the tangent plane, in ball radii."""
        span = self.make.print_radius_deg
        degrees = np.random.default_rng([self.seed, 2]).uniform(min(span), max(span))
        return float(np.sin(np.radians(degrees)))

    def albedo(self, points: Array, colour: bool) -> Array:
        """Return the reflectance (H, W, 1 or 3) at points (H, W, 3) of the unit sphere, in the ball's own frame."""
        flat = points.reshape(-1, 3)
        nearest = (flat @ self.frames[:, 2].T).argmax(1)
        shown = np.flatnonzero(np.bincount(nearest, minlength=len(self.frames)))
        scale, middle = RADIUS_PX / self.print_radius, (TILE_PX - 1) / 2
        across, down = (np.einsum("ij,ij->i", flat, self.frames[:, axis].take(nearest, 0)) for axis in (0, 1))
        if len(self.frames) == 1:  # the print does not show through on the far side
            across[flat @ self.frames[0, 2] < 0] = 2
        columns = np.clip(across * scale + middle, 0, TILE_PX - 1)
        rows = np.clip(down * scale + middle, 0, TILE_PX - 1) + (np.searchsorted(shown, nearest) * TILE_PX).astype("f4")
        soiled = self.wear or self.specked
        kinds = [index if soiled else min(index, 1) for index in shown.tolist()]  # clean prints are all alike
        for kind in {(kind, colour) for kind in kinds} - set(self._tiles):
            self._tiles[kind] = self._tile(*kind)
        atlas = np.vstack([self._tiles[kind, colour] for kind in kinds])
        maps = columns.reshape(points.shape[:2]), rows.reshape(points.shape[:2])
        albedo = cv2.remap(atlas, *maps, cv2.INTER_LINEAR).reshape(*points.shape[:2], -1)
        if self.make.stripe and self.number >= FIRST_STRIPED:
            cap = np.clip((np.abs(points @ self.frames[0, 1]) - STRIPE_HALF_WIDTH) * 80, 0, 1)[..., None]
            albedo += cap * (self._colour(self.make.disc_colour, colour) - albedo)
        return albedo

    @cached_property
    def _tiles(self) -> dict[tuple[int, bool], Array]:
        return {}

    def artwork(self, index: int) -> Artwork:
        return self._damaged_artwork if index == 0 and (self.lost is not None or self.flipped) else self._artwork

    @cached_property
    def _artwork(self) -> Artwork:
        return draw_print(self.text, self.make, self.font, self.seed)

    @cached_property
    def _damaged_artwork(self) -> Artwork:
        return draw_print(self.text, self.make, self.font, self.seed, self.lost, self.flipped)

    def _colour(self, name: str, colour: bool) -> Array:
        own = self.make.ball_colours[self.seed % len(self.make.ball_colours)]
        bgr = np.array(ImageColor.getrgb(own if name == "ball" else name)[2::-1], np.float32) / 255
        return bgr if colour else (bgr @ LUMA)[None]

    def _tile(self, index: int, colour: bool) -> Array:
        art = self.artwork(index)
        kept: Array | float = 1.0
        clean: Array | float = 1.0
        if self.wear:
            rng = np.random.default_rng([self.seed, 3, index])
            kept = wear_ink(np.ones_like(art.ink), RADIUS_PX * 0.9, self.wear, rng)
            clean = dirt(art.ink.shape, RADIUS_PX, self.wear, rng) * (art.disc > 0) + (art.disc == 0)
        if self.specked and art.spans:
            rng = np.random.default_rng([self.seed, 4, index])
            places = _near_digits(art, rng) * RADIUS_PX + TILE_PX / 2 * (1 + 1j)
            clean = clean * specks(art.ink.shape, places, (art.bottom - art.top) * RADIUS_PX, rng)
        layers = (art.disc, art.ring * kept, art.ink * kept)
        names = (self.make.disc_colour, self.make.ring_colour, self.make.ink_colour)
        planes = list(self._colour("ball", colour))
        for cover, name in zip(layers, names, strict=True):
            planes = [
                plane + cover * (own - plane) for plane, own in zip(planes, self._colour(name, colour), strict=True)
            ]
        return np.asarray(np.atleast_3d(cv2.merge([plane * clean for plane in planes])), np.float32)


def _near_digits(art: Artwork, rng: np.random.Generator) -> Array:
    """Return one or two of the places at which a dot would stand, with the print either way up."""
    left, right, height = art.spans[0][0], art.spans[-1][1], art.bottom - art.top
    beside, below = complex((right - left) / 2 + 0.2 * height, 0.4 * height), 0.72j * height
    places = rng.choice([beside, -beside, below, -below], rng.integers(1, 3), replace=False, p=(0.2, 0.5, 0.1, 0.2))
    scatter = rng.normal(0, 0.08 * height, 2 * len(places)).view(complex)
    return np.asarray(complex(left + right, art.top + art.bottom) / 2 + places + scatter)
