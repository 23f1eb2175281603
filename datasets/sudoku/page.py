"""Seeded, labelled pictures of Sudoku pages: a grid among other print, bent, lit and photographed."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from numbra.datasets.crops import pick
from numbra.datasets.fonts.catalogue import Font, Fonts
from numbra.datasets.sudoku.artwork import DARK_THEME, LIGHT_THEME, SIDE_PX, Filling, Look, draw_grid, stamp
from numbra.datasets.sudoku.puzzles import random_puzzle
from numbra.datasets.wear import blur, clouds, compress, expose
from numbra.frontend.arrays import Array, Picture

PAGE_PX = 2 * SIDE_PX
GROUPS = ("photo", "curved", "handwritten", "screenshot", "dark")


@dataclass(frozen=True)
class View:
    """How a page is photographed. `span` is the grid's side as a share of the picture's."""

    size_px: int = 900
    span: float = 0.6
    angle_deg: float = 0.0
    slant: float = 0.0
    bend: float = 0.0  # in grid sides
    fold: float = 0.0
    shadow: float = 0.0
    blur: float = 0.0  # in cells
    noise: float = 0.0


@dataclass(frozen=True)
class PageCase:
    picture: Picture
    filling: Filling


def compose_page(grid: Picture, look: Look, font: Font, solution: Array, rng: np.random.Generator) -> Picture:
    """Return a page with the grid in its middle, among text, a crossword and a small solution grid."""
    page = np.full((PAGE_PX, PAGE_PX, 3), look.paper, np.uint8)
    start = (PAGE_PX - SIDE_PX) // 2
    page[start : start + SIDE_PX, start : start + SIDE_PX] = grid
    stamp(page, font.glyph("SUDOKU"), (PAGE_PX // 2, start - 40), 40, look.ink)
    for y in range(start, start + SIDE_PX, 30):
        words = "".join(rng.choice(list("aaeeinorstlud  "), 16)).strip() + "h"
        stamp(page, font.glyph(words), (start // 2, y), 15, look.ink)
    solved = Filling(dict(enumerate(rng.permutation(9)[solution - 1] + 1)), {}, {})
    crossword = Filling({}, {}, {}, shaded=tuple(rng.choice(81, 16)))
    for filling, style, left in ((solved, look, start), (crossword, replace(look, shade=look.ink), start + 300)):
        small = cv2.resize(draw_grid(filling, style, font, rng), (240, 240), interpolation=cv2.INTER_AREA)
        page[start + SIDE_PX + 10 : start + SIDE_PX + 250, left : left + 240] = small
    return page


def photograph_page(page: Picture, view: View, rng: np.random.Generator) -> Picture:
    y, x = (np.mgrid[: view.size_px, : view.size_px].astype(np.float32) / view.size_px - 0.5) / view.span
    turn, heading = np.radians(view.angle_deg), rng.uniform(0, 2 * np.pi)
    depth = np.maximum(1 + view.slant * (x * np.cos(heading) + y * np.sin(heading)), 0.2)
    u, v = (x * np.cos(turn) - y * np.sin(turn)) / depth, (x * np.sin(turn) + y * np.cos(turn)) / depth
    v = v + view.bend * np.sin(3 * u + rng.uniform(0, 6)) + view.fold * np.abs(u - rng.uniform(-0.3, 0.3))
    u = u + view.bend * np.sin(3 * u + rng.uniform(0, 6))
    scale = min(1.5 * view.span * view.size_px / SIDE_PX, 1)  # shrink first, or thin lines would alias away
    page = cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    columns, rows = (((axis / 2 + 0.5) * len(page)).astype(np.float32) for axis in (u, v))
    light: Array = cv2.remap(page, columns, rows, cv2.INTER_LINEAR, borderValue=(60, 75, 95)) * np.float32(1 / 255)
    light *= 1 - view.shadow * np.clip(0.5 + 2 * clouds(light.shape, view.size_px / 2, rng), 0, 1)[..., None]
    if view.blur:
        light = blur(light, view.blur * view.span * view.size_px / 9)
    return compress(expose(light, view.noise, rng), 85) if view.noise else expose(light, 0, rng)


def page_case(group: str, fonts: Fonts, rng: np.random.Generator, wear: float = 0.5) -> PageCase:
    """Return a random picture of one of GROUPS. `wear`, from 0 to 1, scales blur and shadow."""
    givens, solution = random_puzzle(rng)
    font, empty = pick(fonts.printed, rng), rng.permutation(np.flatnonzero(givens == 0)).tolist()
    answers = {cell: int(solution[cell]) for cell in empty[: rng.integers(2, 25)]}
    filling = Filling({int(cell): int(givens[cell]) for cell in np.flatnonzero(givens)}, {}, {})
    if group in ("screenshot", "dark"):
        row = 9 * int(rng.integers(9))
        filling = replace(filling, typed=answers, notes=tuple(empty[-4:]), shaded=tuple(range(row, row + 9)))
        look = DARK_THEME if group == "dark" else LIGHT_THEME
        screen = cv2.copyMakeBorder(draw_grid(filling, look, font, rng), 120, 300, 5, 5, cv2.BORDER_REPLICATE)
        stamp(screen, font.glyph("1 2 3 4 5 6 7 8 9"), (SIDE_PX // 2, SIDE_PX + 220), 32, look.entry)
        return PageCase(screen, filling)

    if group == "handwritten":
        filling = replace(filling, handwritten=answers, notes=tuple(empty[-3:]))
    if rng.random() < 0.25:
        filling = replace(filling, shaded=tuple(cell for cell in range(81) if (cell // 27 + cell % 9 // 3) % 2))
    look = Look(
        ink=pick(((30, 30, 30), (30, 30, 30), (60, 50, 200), (115, 115, 115)), rng),
        pen=pick(((120, 115, 115), (140, 60, 40), (70, 65, 65)), rng),
        thin_px=int(rng.integers(1, 3)),
        thick_px=int(rng.integers(3, 7)),
        border_px=pick((0, 3, 5, 9), rng),
        digit_height=rng.uniform(0.42, 0.68),
    )
    curved = group == "curved"
    view = View(
        span=rng.uniform(0.32, 0.58),
        angle_deg=rng.uniform(0, 360),
        slant=rng.uniform(0, 0.3),
        bend=rng.uniform(0.01, 0.04) * curved,
        fold=rng.uniform(-0.08, 0.08) * curved,
        shadow=wear * rng.random(),
        blur=0.01 + 0.06 * wear * rng.random(),
        noise=rng.uniform(0.004, 0.015),
    )
    page = compose_page(draw_grid(filling, look, font, rng), look, font, solution, rng)
    return PageCase(photograph_page(page, view, rng), filling)
