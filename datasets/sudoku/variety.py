"""Styles of Sudoku drawn at random from what newspapers, books and apps print."""

import colorsys
from dataclasses import replace

import numpy as np

from numbra.datasets.crops import pick
from numbra.datasets.sudoku.artwork import Colour, Look
from numbra.frontend.arrays import Array

CELLS = np.arange(81)
ROWS, COLUMNS = np.divmod(CELLS, 9)
BOXES = ROWS // 3 * 3 + COLUMNS // 3
BLUE, RED, GREEN = 0.61, 0.99, 0.36  # hues


def colour(
    rng: np.random.Generator, saturation: tuple[float, float], value: tuple[float, float], hue: float | None = None
) -> Colour:
    hue = rng.random() if hue is None else (hue + rng.normal(0, 0.03)) % 1
    red, green, blue = colorsys.hsv_to_rgb(hue, rng.uniform(*saturation), rng.uniform(*value))
    return round(255 * blue), round(255 * green), round(255 * red)


def mixed(one: Colour, other: Colour, share: float) -> Colour:
    blue, green, red = (round(a + share * (b - a)) for a, b in zip(one, other, strict=True))
    return blue, green, red


def bright_ink(rng: np.random.Generator) -> Colour:
    return colour(rng, (0.55, 1), (0.5, 0.95), pick((BLUE, BLUE, BLUE, RED, RED, GREEN, None), rng))


def random_look(rng: np.random.Generator, app: bool) -> Look:
    paper = (
        colour(rng, (0, 0.9 if rng.random() < 0.06 else 0.15), (0.8, 1))
        if not app or rng.random() < 0.3
        else (255,) * 3
    )
    kind = rng.random()
    ink = colour(rng, (0, 0.45), (0, 0.3)) if kind < 0.8 else colour(rng, (0, 0.2), (0.3, 0.5))
    if kind > 0.88:
        ink = colour(rng, (0.7, 1), (0.3, 0.6), BLUE) if app else bright_ink(rng)
    entry = bright_ink(rng) if rng.random() < 0.8 else mixed(ink, paper, rng.uniform(0.3, 0.6))
    if app and rng.random() < 0.22:
        paper, ink = colour(rng, (0, 0.5), (0, 0.25)), colour(rng, (0, 0.15), (0.6, 1))
        entry = colour(rng, (0.3, 0.8), (0.75, 1)) if rng.random() < 0.85 else mixed(ink, paper, 0.4)
    elif app and rng.random() < 0.2:  # slate givens, and entries that are only a little bluer
        ink = colour(rng, (0.2, 0.5), (0.25, 0.45), BLUE)
        entry = colour(rng, (0.5, 0.9), (0.6, 0.9), BLUE)
    if app and rng.random() < 0.04:
        ink, entry = entry, ink
    thin = int(pick((1, 1, 1, 2, 2, 3), rng))
    pen = pick(
        (
            colour(rng, (0, 0.12), (0.25, 0.65)),
            colour(rng, (0, 0.3), (0, 0.25)),
            bright_ink(rng),
            colour(rng, (0.5, 0.9), (0.3, 0.7), BLUE),
        ),
        rng,
    )
    look = Look(
        paper=paper,
        ink=ink,
        lines=mixed(
            ink if rng.random() < 0.8 else (30, 30, 30) if sum(paper) > 380 else entry, paper, 0.6 * rng.random() ** 2
        ),
        shade=mixed(
            paper,
            pick((ink, entry, colour(rng, (0.3, 1), (0.5, 1))), rng),
            rng.uniform(0.08, 0.7 if app and rng.random() < 0.2 else 0.4),
        ),
        entry=entry,
        pen=pen,
        thin_px=thin,
        thick_px=thin + int(rng.integers(0, 6)),
        border_px=int(rng.integers(0, 10)),
        digit_height=rng.uniform(0.42, 0.66) if rng.random() < 0.75 else rng.uniform(0.27, 0.8),
        digit_width=float(np.exp(rng.normal(0, 0.09))),
        offset=(rng.normal(0, 1.2), rng.normal(0, 2.2)),
        thin_strength=rng.uniform(0.15, 1),
        dashed=rng.random() < 0.04,
        gap_px=int(rng.integers(5, 15)) if app and rng.random() < 0.06 else 0,
        discs=app and rng.random() < 0.1,
    )
    return replace(look, offset=(0, 0)) if look.digit_height > 0.7 else look


def random_shades(look: Look, givens: Array, solution: Array, app: bool, rng: np.random.Generator) -> dict[int, Colour]:
    """Return the colour of each cell that is not paper."""
    chosen, kind = int(rng.integers(81)), rng.random()
    peers = (ROWS[chosen] == ROWS) | (COLUMNS[chosen] == COLUMNS) | (BOXES[chosen] == BOXES)
    patterns = [
        BOXES % 2 == 0,
        BOXES % 2 == 1,
        givens > 0,
        (ROWS == COLUMNS) | (ROWS + COLUMNS == 8),
        rng.random(81) < 0.2,
    ]
    pattern = peers if app and kind < 0.35 else pick(tuple(patterns), rng) if kind < 0.3 + 0.3 * app else CELLS < 0
    shades = dict.fromkeys(np.flatnonzero(pattern).tolist(), look.shade)
    if not app and rng.random() < 0.12:  # the cells of a newspaper's prize draw
        prized = np.arange(chosen, min(chosen + 3, 81)) if rng.random() < 0.5 else rng.integers(81, size=4)
        tone = colour(rng, (0.3, 1), (0.3, 1))
        shades |= {cell: mixed(look.paper, tone, rng.uniform(0.15, 0.6)) for cell in prized.tolist()}
    for marked in (chosen == CELLS, givens == solution[chosen], rng.random(81) < 0.15) if app else ():
        if rng.random() < 0.35:
            tone = colour(rng, (0.3, 1), (0.5, 1)) if rng.random() < 0.85 else colour(rng, (0, 0.1), (0.3, 0.7))
            strong = mixed(look.paper, tone, rng.uniform(0.25, 1))
            shades |= dict.fromkeys(np.flatnonzero(marked).tolist(), strong)
    return shades
