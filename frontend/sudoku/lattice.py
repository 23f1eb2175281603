"""Link patches into lattices. A lattice needs no border, and survives missing cells and a curved page."""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.sudoku.cells import Quads

MAX_PATCHES = 700  # the largest are kept, so that graph paper cannot stall the search
LINK_STEP = (0.95, 1.6)  # from one patch to the next, in its own sides: the line between them adds to it
LINK_DRIFT = 0.22
BEND_STIFFNESS = 0.01  # with all 81 cells known; fewer justify less of a bend
FEWEST_CELLS = 3
NO_CORNERS = np.zeros((0, 2)), np.zeros((0, 2))


@dataclass(frozen=True)
class Lattice:
    """A map from cell coordinates to the picture: a perspective view of a gently bent sheet."""

    places: Array  # (N, 2): the column and row of each patch that belongs to it
    centres: Array  # (N, 2): where those patches are in the picture
    span: tuple[Array, Array]  # the lowest and highest of these
    homography: Array
    bend: Array  # (10, 2): a cubic in the cell coordinates

    @classmethod
    def fit(cls, places: Array, centres: Array, cell_corners: tuple[Array, Array] = NO_CORNERS) -> "Lattice | None":
        homography = _homography(np.concatenate([places, cell_corners[0]]), np.concatenate([centres, cell_corners[1]]))
        regular, inverse = cv2.invert(homography)
        if not regular:
            return None
        span = places.min(0), places.max(0)
        terms, stiffness = _cubic(places, *span), BEND_STIFFNESS * (81 / len(places)) ** 2
        bend = np.linalg.solve(
            terms.T @ terms + stiffness * np.eye(10), terms.T @ (_project(centres, inverse) - places)
        )
        return cls(places, centres, span, homography, bend)

    @classmethod
    def of_block(cls, middles: Array) -> "Lattice | None":
        """Return the lattice of a whole block of cells, from their middles (row, column, 2)."""
        places = np.indices(middles.shape[:2], float)[::-1].reshape(2, -1).T
        return cls.fit(places, middles.reshape(-1, 2))

    def within(self, low: Array, high: Array) -> "Lattice | None":
        """Return the lattice of the patches in a block alone, or None if it has no others or too few of these."""
        inside = ((self.places >= low) & (self.places < high)).all(1)
        if inside.all() or inside.sum() < np.prod(high - low) / 2:
            return None
        return Lattice.fit(self.places[inside], self.centres[inside])

    def to_picture(self, points: Array) -> Array:
        flat = points.reshape(-1, 2)
        return _project(flat + _cubic(flat, *self.span) @ self.bend, self.homography).reshape(points.shape)

    def to_cells(self, points: Array) -> Array:
        straight = _project(points, cv2.invert(self.homography)[1])
        return np.asarray(straight - _cubic(straight, *self.span) @ self.bend)


def _homography(sources: Array, targets: Array) -> Array:
    """Return the linear fit. OpenCV's goes on to refine it, which takes long, and which the bend does anyway."""
    middle = targets.mean(0)
    terms = np.zeros((2, len(sources), 9))
    terms[0, :, :2] = terms[1, :, 3:5] = sources
    terms[0, :, 2] = terms[1, :, 5] = 1
    terms[..., 8] = (targets - middle).T
    terms[..., 6:8] = -terms[..., 8:] * sources
    sums = terms.reshape(-1, 9).T @ terms.reshape(-1, 9)
    homography = np.append(cv2.solve(sums[:8, :8], sums[:8, 8:])[1], 1).reshape(3, 3)
    homography[:2] += middle[:, None] * homography[2]
    return homography


def _project(points: Array, homography: Array) -> Array:
    return np.asarray(cv2.perspectiveTransform(points.astype(float)[None], homography)[0])


def _cubic(points: Array, low: Array, high: Array) -> Array:
    """Return the cubic's terms. It is held constant away from the known cells, where it would run wild."""
    x, y = ((np.minimum(np.maximum(points, low - 0.7), high + 0.7) - (low + high) / 2) / 4.5).T
    xx, yy = x * x, y * y
    return np.array([np.ones(len(x)), x, y, xx, x * y, yy, xx * x, xx * y, x * yy, yy * y]).T


def find_lattices(patches: Quads, count: int) -> list[Lattice]:
    """Return the lattices that cover the most of the picture, largest first."""
    largest = np.argsort(-patches.areas)[:MAX_PATCHES]
    patches = Quads(patches.centres[largest], patches.sides[largest])
    areas = patches.areas
    groups = sorted(_linked_groups(patches), key=lambda group: -areas[list(group)].sum())
    taken = np.zeros(len(areas), bool)
    lattices: list[Lattice] = []
    for group in groups:
        if len(lattices) < count and not taken[list(group)].any() and (grown := _grow(patches, group)):
            lattices.append(grown[0])
            taken[grown[1]] = True
    return lattices


Group = dict[int, complex]  # each patch's column and row, along the sides of the first


def _linked_groups(patches: Quads) -> list[Group]:
    centres, areas, inverse = patches.centres, patches.areas, np.linalg.inv(patches.sides)
    steps = (inverse.transpose(2, 0, 1).reshape(-1, 2) @ centres.T).reshape(2, len(areas), len(areas))
    steps -= steps.diagonal(0, 1, 2)[..., None].copy()
    x, y = np.abs(steps)
    along = np.maximum(x, y)
    links = (
        (along > LINK_STEP[0])
        & (along < LINK_STEP[1])
        & (np.minimum(x, y) < LINK_DRIFT)
        & (areas < 1.6 * areas[:, None])
    )
    here, there = np.nonzero(links & links.T)
    # As complex numbers: the step to a neighbour in a patch's own axes, and the quarter turn between their axes.
    forth, back = ((1, 1j) @ np.rint(steps[:, a, b] / along[a, b]) for a, b in ((here, there), (there, here)))
    neighbours = defaultdict(list)
    for one, other, step, turn in zip(
        here.tolist(), there.tolist(), forth.tolist(), (-forth / back).tolist(), strict=True
    ):
        neighbours[one].append((other, step, turn))
    groups, seen = [], set()
    for seed in sorted(neighbours, key=lambda patch: -len(neighbours[patch])):
        if seed in seen:
            continue
        seen.add(seed)
        reached = [(seed, 0j, 1 + 0j)]
        for patch, place, axes in reached:  # it grows as it is walked
            for other, step, turn in neighbours[patch]:
                if other not in seen:
                    seen.add(other)
                    reached.append((other, place + step * axes, axes * turn))
        if len(reached) >= FEWEST_CELLS:
            groups.append({patch: place for patch, place, _ in reached})
    return groups


def _grow(patches: Quads, group: Group) -> tuple[Lattice, Array] | None:
    """Fit a group, then take in the patches beyond its gaps that the fit predicts, and drop those that it does not."""
    members = np.array(list(group))
    places = np.array([(place.real, place.imag) for place in group.values()])
    # The first patch's own sides keep the fit determined when the group is a single row.
    reach = np.array([[0.5, 0], [0, 0.5], [-0.5, 0], [0, -0.5]])
    anchor = (reach, patches.centres[members[0]] + reach @ patches.sides[members[0]] * 1.08)
    centres_and_corners = np.concatenate([patches.centres, patches.centres + patches.sides.sum(1) / 2])
    lattice = None
    for _ in range(5):
        if len(members) < FEWEST_CELLS or not (lattice := Lattice.fit(places, patches.centres[members], anchor)):
            return None
        found, corners = lattice.to_cells(centres_and_corners).reshape(2, -1, 2)
        size, nearest = np.abs(corners - found) * 2, np.rint(found)
        near = (nearest >= lattice.span[0] - 3) & (nearest <= lattice.span[1] + 3)
        fits = np.logical_and(*(near & (np.abs(found - nearest) < 0.2) & (size > 0.55) & (size < 1.2)).T)
        if np.count_nonzero(fits) == len(members) and fits[members].all():
            break
        members, places = np.flatnonzero(fits), nearest[fits]
    return (lattice, members) if lattice else None
