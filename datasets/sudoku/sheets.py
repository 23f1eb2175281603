"""Grids of every style, played in every way and photographed, with the truth of each cell.

The cell network learns here.
"""

from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import lru_cache

import cv2
import numpy as np

from numbra.datasets.crops import pick
from numbra.datasets.fonts.catalogue import Font, Fonts
from numbra.datasets.handwriting import Hand
from numbra.datasets.sudoku import marks
from numbra.datasets.sudoku.artwork import (
    CELL_PX,
    MARGIN_PX,
    SIDE_PX,
    Colour,
    Look,
    draw_lines,
    middle_of,
    print_digit,
    print_notes,
    stamp,
)
from numbra.datasets.sudoku.camera import add_glare, misfit, photograph, screenshot
from numbra.datasets.sudoku.variety import bright_ink, mixed, random_look, random_shades
from numbra.frontend.arrays import Array, Grey, Picture
from numbra.frontend.sudoku.content import Content, Role

UNLABELLED = -1
HIDES, GRAZES = 0.55, 0.12  # shares of a cell's middle under a cover; in between, the cell is left unlabelled
APPS = 0.45  # of the grids: their typed entries are the hardest to tell from givens
MISTAKES = 0.04  # of the entries
TWO_COLOURS, GLARE = 0.05, 0.16  # of the printed grids, and of the photos


class Difference(Flag):
    """What sets an app's entries apart from its givens."""

    NONE = 0
    COLOUR = auto()
    WEIGHT = auto()
    SIZE = auto()
    FONT = auto()


DIFFERENCES = {  # with their shares
    Difference.COLOUR: 0.36,
    Difference.COLOUR | Difference.WEIGHT: 0.18,
    Difference.COLOUR | Difference.FONT: 0.08,
    Difference.COLOUR | Difference.SIZE: 0.04,
    Difference.WEIGHT: 0.13,
    Difference.SIZE: 0.1,
    Difference.WEIGHT | Difference.SIZE: 0.04,
    Difference.NONE: 0.07,
}


@dataclass(frozen=True)
class SheetCase:
    """The arrays have a row for each cell. `crossings` are where a grid finder might put the lines in the picture."""

    picture: Picture
    crossings: Array
    contents: Array
    roles: Array
    digits: Array
    forms: Array


class _Sheet:
    def __init__(self, fonts: Fonts, givens: Array, solution: Array, rng: np.random.Generator) -> None:
        self.rng, self.fonts, self.givens, self.solution = rng, fonts, givens, solution
        self.app = rng.random() < APPS
        self.look, self.font = random_look(rng, self.app), self._any_font()
        self.difference = list(DIFFERENCES)[rng.choice(len(DIFFERENCES), p=list(DIFFERENCES.values()))]
        self.entry_font = self._any_font() if Difference.FONT in self.difference else self.font
        if self.app and Difference.WEIGHT in self.difference and (weights := _two_weights(fonts, rng)):
            self.font, self.entry_font = weights
        self.shades = random_shades(self.look, givens, solution, self.app, rng)
        self.canvas = draw_lines(self.look, self.shades)
        self.contents, self.roles, self.digits = (np.zeros(81, int) for _ in range(3))
        self.forms = np.full((81, 4), np.nan, np.float32)
        self.free: list[int] = rng.permutation(np.flatnonzero(givens == 0)).tolist()

    def _any_font(self) -> Font:
        kind, fonts = self.rng.random(), self.fonts
        if kind < 0.07 and fonts.old_style:
            return pick(fonts.old_style, self.rng)
        return pick(fonts.printed, self.rng).restyled(self.rng) if kind < 0.4 else pick(fonts.printed, self.rng)

    def _take(self, few: bool = False) -> list[int]:
        """Return the cells that a player has filled: a few, many or all."""
        share = pick((1, 1, self.rng.random(), self.rng.random(), 0.12 * self.rng.random()), self.rng)
        share = 0.3 * self.rng.random() if few and self.rng.random() < 0.6 else share
        if self.rng.random() < 0.3:  # in the order of their places, or one digit after another
            self.free.sort(key=pick((int, lambda cell: cell % 2, lambda cell: int(self.solution[cell])), self.rng))
        count = max(round(share * len(self.free)), 1)
        taken, self.free = self.free[:count], self.free[count:]
        return taken

    def _answer(self, cell: int) -> int:
        return int(self.rng.integers(1, 10) if self.rng.random() < MISTAKES else self.solution[cell])

    def _record(self, cell: int, content: Content, role: Role, digit: int, form: tuple[float, ...]) -> None:
        self.contents[cell], self.roles[cell], self.digits[cell] = content, role, digit
        height, x, y, stroke = form
        self.forms[cell] = np.log(height / 0.5), x / CELL_PX, y / CELL_PX, np.log(stroke * height / 0.06)

    def _print(self, cell: int, digit: int, role: Role, font: Font, look: Look, ink: Colour) -> None:
        ground = self.shades.get(cell, look.paper)
        if abs(sum(ground) - sum(ink)) < 170:  # apps keep a digit legible on its highlight
            ink = mixed(ink, (255, 255, 255) if sum(ground) < 400 else (0, 0, 0), 0.9 if role is Role.GIVEN else 0.5)
        print_digit(self.canvas, cell, str(digit), font, look, ink)
        content = (
            Content.WRITTEN
            if font.path and font.path in {each.path for each in self.fonts.handwritten}
            else Content.PRINTED
        )
        self._record(cell, content, role, digit, (look.digit_height, *look.offset, _weight(font)))

    def print_givens(self) -> None:
        rng, look, cells, font = self.rng, self.look, np.flatnonzero(self.givens), self.font
        inks, kind = dict.fromkeys(cells.tolist(), look.ink), rng.random()
        if self.app and kind < 0.12:  # every copy of the chosen digit
            inks |= dict.fromkeys(
                np.flatnonzero(self.givens == rng.integers(1, 10)).tolist(),
                look.entry if rng.random() < 0.15 else bright_ink(rng),
            )
        elif not self.app and kind < TWO_COLOURS and len(cells) < 34:  # a picture drawn in givens of two colours
            distances = np.hypot(cells // 9 - 4, cells % 9 - 4) + rng.normal(0, pick((0.5, 5), rng), len(cells))
            coloured = cells[distances.argsort()][: round(len(cells) * rng.uniform(0.35, 0.65))]
            inks |= dict.fromkeys(coloured.tolist(), bright_ink(rng))
        elif 0.975 < kind < 0.985 and self.fonts.handwritten:
            font = pick(self.fonts.handwritten, rng)
        for cell, ink in inks.items():
            worn = mixed(ink, look.paper, rng.uniform(0, 0.7) * (not self.app and rng.random() < 0.02))
            self._print(cell, int(self.givens[cell]), Role.GIVEN, font, look, worn)

    def type_entries(self) -> None:
        """If nothing sets them apart, not even a shade on the givens' cells, they are givens to the eye."""
        rng, font, look = self.rng, self.entry_font, self.look
        if Difference.SIZE in self.difference:
            look = replace(look, digit_height=look.digit_height * rng.uniform(0.68, 0.88))
        elif Difference.FONT in self.difference:
            look = replace(look, digit_height=look.digit_height * rng.uniform(0.85, 1.1))
        ink = look.entry if Difference.COLOUR in self.difference else look.ink
        if ink != look.ink and np.abs(np.subtract(ink, look.ink)).max() < 45:
            return
        shaded = np.isin(np.arange(81), list(self.shades))
        on_shade = shaded[self.givens > 0].all() and shaded[self.givens == 0].sum() < 10
        is_alike = (font, look, ink) == (self.font, self.look, self.look.ink) and not on_shade
        role = Role.GIVEN if is_alike else Role.TYPED
        astray = 2.5 * (role is Role.TYPED and rng.random() < 0.08)  # as where a camera app draws on a photo
        for cell in self._take():
            digit, placed = self._answer(cell), replace(look, offset=tuple(look.offset + rng.normal(0, astray, 2)))
            flagged = digit != self.solution[cell] and role is Role.TYPED and rng.random() < 0.5
            self._print(cell, digit, role, font, placed, (50, 50, 220) if flagged else ink)

    def type_notes(self) -> None:
        rng, look = self.rng, self.look
        ink, height, noted = mixed(look.ink, look.paper, 0.5 * rng.random()), rng.uniform(9, 19), self._take()
        if rng.random() < 0.25:
            self._type_centre_notes(noted, pick((ink, look.ink, look.entry), rng))
            return
        most = pick((3, 7, 7), rng)
        for cell in noted:
            places = rng.choice(9, rng.integers(1, most), replace=False).tolist()
            print_notes(self.canvas, cell, places, self.font, height, ink)
            self.contents[cell] = Content.NOTES
        if rng.random() < 0.6:
            marks.draw_hints(self.canvas, noted, round(max(18, 1.2 * height)), self.font, rng)

    def _type_centre_notes(self, noted: list[int], ink: Colour) -> None:
        """By itself, a lone one is a small digit. Only its page shows that it is a note."""
        rng = self.rng
        small = replace(self.look, digit_height=max(self.look.digit_height * rng.uniform(0.35, 0.6), 0.14))
        for cell in noted:
            digits = (np.sort(rng.choice(9, pick((1, 1, 2, 2, 3, 4), rng), replace=False)) + 1).tolist()
            if len(digits) == 1:
                self._print(cell, digits[0], Role.NOTHING, self.entry_font, small, ink)
            else:
                marks.print_centre_notes(self.canvas, cell, digits, self.entry_font, small.digit_height * CELL_PX, ink)
                self.contents[cell] = Content.NOTES

    def write_entries(self, many_hands: bool, photographed: bool, again: bool = False) -> None:
        """If it is done `again`, it is with another pen."""
        rng, look = self.rng, self.look
        hand, size, neatness = Hand.random(rng, self.fonts.handwritten), rng.uniform(0.36, 0.85), rng.uniform(0.3, 1)
        shift, notes, corrections = (
            rng.normal(0, 2.5, 2),
            rng.random() * 0.4 * (rng.random() < 0.4),
            0.05 * (rng.random() < 0.3),
        )
        colour = look.pen if not again else pick((look.ink, random_look(rng, False).pen), rng)
        if photographed and not many_hands and rng.random() < 0.15:  # as neat as type, and of its size
            hand = replace(hand, font=pick((self.font, self._any_font()), rng), wobble=0)
            size, neatness = look.digit_height * rng.uniform(0.85, 1.05), rng.uniform(0.1, 0.5)
            shift *= neatness
            colour = pick((colour, mixed(look.ink, look.paper, rng.uniform(0.12, 0.3))), rng)
        elif again and rng.random() < 0.5:  # it fills the cells as the type does
            size, neatness, shift = look.digit_height * rng.uniform(0.9, 1.15), 0.25 * rng.random(), np.zeros(2)
        elif rng.random() < 0.07:  # small, in a hard pencil
            size, colour = rng.uniform(0.24, 0.4), mixed(colour, look.paper, rng.uniform(0.2, 0.65))
        if again and rng.random() < 0.3:
            self._write_strokes(colour, size)
            return
        habit = int(rng.integers(2**30))  # some write a digit the same way each time
        if many_hands:
            size = rng.uniform(0.32, 0.56)
        for cell in self._take(few=again):
            hand = replace(Hand.random(rng), pen=rng.uniform(0.09, 0.24)) if many_hands else hand
            pen = mixed(colour, look.paper, 0.3 * rng.random() ** 2)
            height = min(size * float(np.exp(rng.normal(0, 0.1 * neatness))), 0.92)
            offset = shift + rng.normal(0, 4.5 * neatness, 2) * min(2.2 * (1 - height), 1)
            x, y = middle_of(cell) + offset
            if rng.random() < notes:  # written over them, rubbed out or not
                marks.write_notes(self.canvas, cell, hand, mixed(pen, look.paper, pick((0, 0.6, 0.8), rng)), True, rng)
            if rng.random() < corrections:
                ghost = mixed(pen, look.paper, rng.uniform(0.7, 0.9))
                stamp(self.canvas, hand.write(int(rng.integers(1, 10)), rng), (x + 3, y), height * CELL_PX, ghost)
            digit = self._answer(cell)
            glyph = hand.write(digit, np.random.default_rng([habit, digit]) if habit % 4 == 0 else rng)
            glyph = _tilted(glyph, rng.normal(0, 6)) if hand.font else glyph
            stamp(self.canvas, glyph, (x, y), height * CELL_PX, pen)
            for _ in range(rng.integers(1, 4) if rng.random() < 0.04 else 0):  # gone over, until it is as heavy as type
                stamp(self.canvas, glyph, rng.normal((x, y), 1.3).tolist(), height * CELL_PX, mixed(pen, look.ink, 0.3))
            self._record(
                cell, Content.WRITTEN, Role.WRITTEN, digit, (height, *offset, _stroke(glyph) if hand.font else hand.pen)
            )
            if rng.random() < corrections / 2:
                marks.scribble(self.canvas, np.array([x, y]), height * CELL_PX / 2, pen, rng)
                self._spoil(cell, Content.OTHER, Role.NOTHING)
        for cell in self.free:
            if rng.random() >= notes or self.contents[cell]:
                continue
            if size > 0.5 and rng.random() < 0.15:  # a lone mark in the middle
                digit, height, offset = int(rng.integers(1, 10)), size * rng.uniform(0.3, 0.45), rng.normal(0, 3, 2)
                x, y = middle_of(cell) + offset
                stamp(self.canvas, hand.write(digit, rng), (x, y), height * CELL_PX, look.pen)
                self._record(cell, Content.WRITTEN, Role.NOTHING, digit, (height, *offset, hand.pen))
            else:
                marks.write_notes(self.canvas, cell, hand, look.pen, False, rng)
                self.contents[cell] = Content.NOTES

    def _write_strokes(self, pen: Colour, height: float) -> None:
        """Write each 1 that is left as one straight stroke."""
        rng, width = self.rng, int(self.rng.integers(2, 6))
        for cell in [cell for cell in self.free if self.solution[cell] == 1]:
            half = np.array([rng.normal(-0.5, 1.5), height * CELL_PX / 2 * rng.uniform(0.85, 1.1)])
            middle = middle_of(cell) + rng.normal(0, 2, 2)
            ends = np.array([middle - half, middle + half], np.int32)
            cv2.polylines(self.canvas, [ends], False, pen, width, cv2.LINE_AA)
            self.contents[cell], self.roles[cell], self.digits[cell] = Content.WRITTEN, Role.WRITTEN, 1
            self.free.remove(cell)

    def _spoil(self, cell: int, content: int, role: int) -> None:
        self.contents[cell], self.roles[cell], self.digits[cell], self.forms[cell] = content, role, 0, np.nan

    def spoil(self) -> None:
        rng = self.rng
        if rng.random() < 0.04 and self.givens.any():
            for cell in rng.choice(np.flatnonzero(self.givens), 2).tolist():
                marks.scribble(self.canvas, middle_of(cell), 16, self.look.ink, rng)
                self._spoil(cell, Content.OTHER, Role.HIDDEN)
        if rng.random() < 0.02:
            for cell in self.free[:12]:
                print_digit(self.canvas, cell, pick(tuple("ACDEFHKMX0"), rng), self.font, self.look, self.look.ink)
                self._spoil(cell, Content.OTHER, Role.HIDDEN)
        for _ in range(rng.integers(1, 4) if not self.app and rng.random() < 0.18 else 0):
            self.hide(marks.cover(self.canvas, self.look, rng))
        if self.app and rng.random() < 0.04:
            self.hide(marks.cover(self.canvas, self.look, rng))

    def hide(self, shares: Array) -> None:
        for cell in np.flatnonzero(shares > GRAZES).tolist():
            self._spoil(cell, *((Content.COVERED, Role.HIDDEN) if shares[cell] > HIDES else (UNLABELLED,) * 2))


def _tilted(glyph: Grey, degrees: float) -> Grey:
    padded = np.pad(glyph, 12)
    turn = cv2.getRotationMatrix2D((padded.shape[1] / 2, len(padded) / 2), degrees, 1)
    left, top, width, height = cv2.boundingRect(tilted := cv2.warpAffine(padded, turn, padded.shape[::-1]))
    return tilted[top : top + height, left : left + width]


def _two_weights(fonts: Fonts, rng: np.random.Generator) -> tuple[Font, Font] | None:
    """Return two weights of one family, the second plainly lighter, if a few tries find such a pair."""
    for _ in range(8):
        path = pick(fonts.printed, rng).path
        family = tuple(each for each in fonts.printed if each.path and path and each.path.parent == path.parent)
        if family and _weight(light := pick(family, rng)) < 0.8 * _weight(heavy := max(family, key=_weight)):
            return heavy, light
    return None


@lru_cache(1024)
def _weight(font: Font) -> float:
    return _stroke(font.glyph("8"))


def _stroke(glyph: Array) -> float:
    """Return the width of a glyph's strokes, in its heights: their area over half their outline."""
    ink = np.pad(glyph > 100, 1)
    edges = int(np.count_nonzero(ink[1:] != ink[:-1]) + np.count_nonzero(ink[:, 1:] != ink[:, :-1]))
    return max(2.5 * int(np.count_nonzero(ink)) / max(edges, 1) / len(glyph), 0.02)


def sheet_case(fonts: Fonts, givens: Array, solution: Array, rng: np.random.Generator) -> SheetCase:
    sheet = _Sheet(fonts, givens, solution, rng)
    photographed, play, softened = rng.random() < (0.2 if sheet.app else 0.88), rng.random(), False
    if not sheet.app and rng.random() < 0.25:
        marks.show_through(sheet.canvas, sheet.font, sheet.look, rng)
    if rng.random() < 0.02:
        marks.draw_cages(sheet.canvas, sheet.font, sheet.look, rng)
        sheet.contents[:], sheet.givens = Content.CAGE, givens * (rng.random(81) < 0.2)
        play = 1
    if sheet.givens.any():
        sheet.print_givens()
    if play < (0.7 if sheet.app else 0.025):
        sheet.type_entries()
    elif not sheet.app and play < 0.68:
        if softened := rng.random() < 0.22:  # fresh ink can be much crisper than cheap print
            sheet.canvas = cv2.GaussianBlur(sheet.canvas, (0, 0), sheet.look.digit_height * rng.uniform(1, 7))
        sheet.write_entries(rng.random() < (0.85 if softened else 0.08), photographed)
        if sheet.free and rng.random() < 0.35:
            sheet.write_entries(False, photographed, again=True)
    if sheet.app and play < 1 and sheet.free and rng.random() < 0.6:
        sheet.type_notes()
    sheet.spoil()
    if photographed:
        detail = 0.3 if softened else 0.7 if Content.WRITTEN in sheet.contents else 1
        picture = photograph(sheet.canvas, sheet.look.digit_height * detail, sheet.app, rng)
    else:
        picture = screenshot(sheet.canvas, rng)
    if photographed and rng.random() < GLARE:
        picture, wiped_out = add_glare(picture, rng)
        sheet.hide(wiped_out)
    lines = MARGIN_PX + CELL_PX * np.arange(10.0)
    crossings = np.stack(np.meshgrid(lines, lines), 2) + misfit(photographed, rng)
    shifts = (np.stack(np.meshgrid(lines, lines), 2) - crossings) / CELL_PX
    sheet.forms[:, 1:3] += (shifts[1:, 1:] + shifts[:-1, 1:] + shifts[1:, :-1] + shifts[:-1, :-1]).reshape(81, 2) / 4
    return SheetCase(
        picture, crossings * len(picture) / SIDE_PX - 0.5, sheet.contents, sheet.roles, sheet.digits, sheet.forms
    )
