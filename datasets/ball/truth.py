"""Where a rendered scene's prints really are, in the front end's terms, and what the print network should say."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from numbra.datasets.ball.artwork import RADIUS_PX, Artwork
from numbra.datasets.ball.stage import Scene
from numbra.frontend.arrays import Array, Grey
from numbra.frontend.ball.digits import judges_view
from numbra.frontend.ball.judgement import NO_LETTER, NO_TENS, Kind, Mark
from numbra.frontend.ball.sphere import Pose, Sphere, square_grid
from numbra.numbers import BINGO, bingo_letter, half_turned

FURTHEST = np.cos(np.radians(72))  # a print that faces the camera less than this is not one to find
HIDDEN = np.cos(np.radians(80))
WHOLE = 0.7  # the share of each digit that must show; the judge learns how far to trust what it then reads
PITCH = 0.72  # from a digit's middle to that of the next, in digit heights
UNLABELLED = -1
JUNK_LABEL: tuple[float, ...] = (Kind.JUNK, *(UNLABELLED,) * 4, *(np.nan,) * 7)
_DIGIT_PX = 14
_FLAT = square_grid(40, _DIGIT_PX)
_ACROSS, _DOWN = (axis.ravel() for axis in np.meshgrid((0.1, 0.5, 0.9), (0.05, 0.35, 0.65, 0.95)))


@dataclass(frozen=True)
class TruePrint:
    """`spans` are the digits' edges on the plane of `pose`.

    `mark` is 1 below them, -1 misprinted, 0 absent or None unknown.
    """

    pose: Pose
    spans: tuple[tuple[float, float], ...]
    text: str
    kind: Kind
    mark: int | None
    letter: int
    light: bool
    plain_one: bool
    clarities: tuple[float, ...]  # for each glyph, the correlation of its picture with its artwork

    @property
    def clarity(self) -> float:
        return max(self.clarities)

    @property
    def clearest_glyph(self) -> Pose:
        """The pose that a print of that glyph alone would have."""
        left, right = self.spans[self.clarities.index(self.clarity)]
        return self.pose.moved((left + right) / 2, 0)

    def residual(self, pose: Pose) -> tuple[complex, complex, bool]:
        """Return the shift and change that take a pose to this one or to its half turn, and whether to the latter."""
        shift = complex(pose.from_map(np.array(self.pose.centre)))
        ratio = self.pose.size / pose.moved(shift, 0).size
        return shift, cmath.log(ratio if ratio.real > 0 else -ratio), ratio.real <= 0

    def labels(self, pose: Pose) -> list[tuple[float, ...]]:
        """Return the labels of the view at a pose: as it is, turned, mirrored left to right, and both."""
        shift, change, turned = self.residual(pose)
        rows = []
        for mirror in (False, True):
            for turn in (False, True):
                moved = (-shift.conjugate() if mirror else shift) * (-1 if turn else 1)
                pose_label = (moved.real, moved.imag, change.real, -change.imag if mirror else change.imag)
                inverted = turn != turned
                rows.append((*self._classes(inverted, mirror), *pose_label, *self._edges(inverted != mirror)))
        return rows

    def _classes(self, inverted: bool, mirror: bool) -> tuple[int, ...]:
        marks = {None: UNLABELLED, 0: Mark.NONE, 1: Mark.THIS_WAY, -1: Mark.OTHER_WAY}
        mark = marks[-self.mark if inverted and self.mark else self.mark]
        if self.kind is not Kind.NUMBER:
            return self.kind, *(UNLABELLED,) * 4
        alike, text = set("08" + "1" * self.plain_one), self.text
        if mirror:  # a mirror leaves these digits as they are, and a 3 as it is upside down
            if not set(text) <= alike | {"3"}:
                return Kind.MIRRORED, *(UNLABELLED,) * 4
            shown = text if inverted else None if "3" in text else text[::-1]
        else:
            shown = text if not inverted else half_turned(text) if set(text) <= alike | set("69") else None
        if shown is None:
            return Kind.INVERTED, mark, *(UNLABELLED,) * 3
        letter = UNLABELLED if mirror else self.letter
        return Kind.NUMBER, mark, int(shown[0]) if len(shown) == 2 else NO_TENS, int(shown[-1]), letter

    def _edges(self, backwards: bool) -> tuple[float, ...]:
        inner = (self.spans[0][1], self.spans[1][0]) if len(self.spans) == 2 else (np.nan, np.nan)
        return (self.spans[-1][1] - self.spans[0][0]) / 2, *((-inner[1], -inner[0]) if backwards else inner)


def true_prints(scene: Scene, index: int, sphere: Sphere) -> list[TruePrint]:
    """Return the prints that show on one of a scene's balls, as they lie on a sphere that may be a little off."""
    placed, prints = scene.balls[index], []
    ball = placed.ball
    for number in np.flatnonzero((ball.frames[:, 2] @ placed.pose.T)[:, 2] > FURTHEST).tolist():
        art = ball.artwork(number)
        if not art.spans:
            continue
        inside = np.array([left + (right - left) * _ACROSS for left, right in art.spans])
        places, facing = placed.project(number, inside + 1j * (art.top + (art.bottom - art.top) * _DOWN))
        shown = (scene.shows(index, places) & (facing > HIDDEN)).mean(1)
        if shown.max() < 0.6:
            continue
        middle, level = (art.spans[0][0] + art.spans[-1][1]) / 2, (art.top + art.bottom) / 2
        marks = [middle + 1j * y for y in (level, art.top, art.bottom)] + [
            x + 1j * level for span in art.spans for x in span
        ]
        points = sphere.from_frame(placed.project(number, np.array(marks))[0])
        top, bottom = Pose(complex(points[0]), 1).from_map(points[1:3])
        pose = Pose(complex(points[0]), complex((bottom - top) / 1j))
        if abs(pose.size) < 0.02:  # the sphere is so far off that the print lies outside it
            continue
        edges = pose.from_map(points[3:]).real.reshape(-1, 2).tolist()
        kind = _kind(ball.text, len(art.spans), shown)
        if kind is Kind.NUMBER and _may_have_lost_a_digit(scene, index, number):
            kind = Kind.PART
        lettered = ball.make.letter and kind is Kind.NUMBER
        letter = BINGO.index(bingo_letter(int(ball.text))) if lettered else NO_LETTER
        mark = art.marked * (-1 if ball.flipped and number == 0 else 1)
        spans = tuple((left, right) for left, right in edges)
        light = ball.has_light_ink
        clarities = tuple(_clarities(art, judges_view(sphere, pose, light, _FLAT), spans))
        prints.append(TruePrint(pose, spans, ball.text, kind, mark, letter, light, art.plain_one, clarities))
    return prints


def _may_have_lost_a_digit(scene: Scene, index: int, number: int) -> bool:
    """Return whether something hides the place beside a lone digit, and no ring or disc shows that it is empty."""
    placed = scene.balls[index]
    art = placed.ball.artwork(number)
    if len(art.spans) > 1 or placed.ball.make.is_framed:
        return False
    height, middle = art.bottom - art.top, sum(art.spans[0]) / 2
    beside = middle + height * (np.array([[-PITCH], [PITCH]]) + (_ACROSS - 0.5) / 2)
    places, facing = placed.project(number, beside + 1j * (art.top + height * _DOWN))
    is_covered = ~scene.shows(index, places) & (facing > HIDDEN)
    return bool(is_covered.mean(1).max() > 0.5)


def _clarities(art: Artwork, flat: Grey, spans: tuple[tuple[float, float], ...]) -> Iterator[float]:
    """Yield how well each glyph of a flattened print matches what was printed, up to 1."""
    for (left, right), (start, end) in zip(art.spans, spans, strict=True):
        height = art.bottom - art.top
        scale, middle = _DIGIT_PX / (height * RADIUS_PX), complex(left + right, art.top + art.bottom) / 2
        tile = cv2.resize(art.ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        middle = middle * RADIUS_PX * scale + (len(tile) - 1) * (0.5 + 0.5j)
        size = round((right - left) / height * _DIGIT_PX) + 4, _DIGIT_PX + 4
        printed = cv2.GaussianBlur(cv2.getRectSubPix(tile, size, (middle.real, middle.imag)), (3, 3), 0.6)
        x, y = (len(flat) - 1) / 2 + (start + end) / 2 * _DIGIT_PX, (len(flat) - 1) / 2
        seen = cv2.getRectSubPix(flat, (size[0] + 2, size[1] + 2), (x, y), patchType=cv2.CV_32F)
        yield float(cv2.matchTemplate(seen, printed, cv2.TM_CCOEFF_NORMED).max())


def _kind(text: str, glyphs: int, shown: Array) -> Kind:
    if not text.isdecimal():
        return Kind.LETTERS
    if glyphs < len(text) or shown.min() < (WHOLE if len(text) < 3 else 0.4):
        return Kind.PART
    return Kind.THREE_DIGITS if len(text) > 2 else Kind.NUMBER
