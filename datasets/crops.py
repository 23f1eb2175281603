"""The fast source of training crops: one glyph is printed, worn and photographed, then cropped by the front end."""

from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np

from numbra.datasets.fonts.catalogue import Font, Fonts
from numbra.datasets.fonts.restyle import long_flagged_one
from numbra.datasets.handwriting import write_digit
from numbra.datasets.wear import blur, clouds, compress, dirt, expose, resolve, shake, sharpen, wear_ink
from numbra.frontend.arrays import Array, Grey
from numbra.frontend.classes import BLANK, OTHER
from numbra.frontend.crop import Box, find_ink, make_crop
from numbra.numbers import HALF_TURNED

T = TypeVar("T")

PATCH_PX, DIGIT_PX = 64, 36
GLYPH_PX = 68  # about the height of a font's digits
UPRIGHT_DEG, TURNED_DEG = 17, 33  # up to the first a digit is upright, from the second it is not; between, unlabelled
LETTERS = "ACEFHKLMNPRUVWXYacdefhkmnrtuvwxy#%&?*+="  # none that a font may draw as a digit: B D G I J O Q S T Z b g l q


@dataclass(frozen=True)
class Subject:
    """A glyph to photograph. `harshness` is low where heavy blur would turn it into a printed digit."""

    glyph: Grey
    label: int
    angle_deg: float
    harshness: float = 1.0


def pick(items: tuple[T, ...], rng: np.random.Generator) -> T:
    return items[rng.integers(len(items))]


def choose_subject(fonts: Fonts, rng: np.random.Generator) -> Subject:
    font, digit, kind = pick(fonts.printed, rng).restyled(rng), int(rng.integers(10)), rng.random()
    if fonts.old_style and digit > 1 and kind < 0.58 and rng.random() < 0.04:  # their 0 and 1 are like letters
        font = pick(fonts.old_style, rng)
    glyph = printed_digit(font, digit, rng)
    lean = rng.uniform(-UPRIGHT_DEG, UPRIGHT_DEG) if rng.random() < 0.3 else rng.normal(0, 3.5)
    if kind < 0.025:
        one = long_flagged_one(GLYPH_PX, GLYPH_PX * rng.uniform(0.15, 0.36), rng)
        return Subject(crowded(one, font, rng), 1, rng.normal(0, 3.5))
    if kind < 0.06:
        return Subject(crowded(glyph, font, rng), digit, rng.normal(0, 3.5))
    if kind < 0.58:
        return Subject(glyph, digit, lean)
    if kind < 0.66:
        # A flagged 1 upside down is left out: as a 1 it would teach the same of a turned 7, and it is not a reject.
        flagged = digit == 1 and glyph.mean() < 200
        return Subject(glyph, HALF_TURNED.get(digit, OTHER), lean + 180 * (not flagged), 0.9)
    if kind < 0.80:
        limit = 180 - TURNED_DEG * (digit in HALF_TURNED)
        angle = 90 + lean if rng.random() < 0.25 else rng.uniform(TURNED_DEG, limit)
        return Subject(glyph, OTHER, angle * pick((-1, 1), rng), 0.9)
    if kind < 0.85:
        by_font = fonts.handwritten and digit > 1 and rng.random() < 0.3
        written = pick(fonts.handwritten, rng).glyph(str(digit)) if by_font else write_digit(digit or 1, rng)
        return Subject(written, OTHER, rng.normal(0, 7), 0.4)
    if kind < 0.915:
        first = printed_digit(font, 1 if rng.random() < 0.5 else int(rng.integers(10)), rng)
        pair = side_by_side(*((first, glyph) if rng.random() < 0.7 else (glyph, first)), rng)
        on_its_side = rng.random() < 0.3  # where it can pass for an 8
        return Subject(pair, OTHER, pick((90, -90), rng) + lean if on_its_side else any_angle(lean * 1.5, rng), 0.7)
    if kind < 0.925:
        return Subject(underlined(font.glyph(pick(tuple("3456789"), rng)), rng), OTHER, any_angle(lean, rng), 0.9)
    if kind < 0.937:
        return Subject(font.glyph(pick(tuple(LETTERS), rng)), OTHER, lean, 0.5)
    if kind < 0.965:
        return Subject(fragment(font, rng), OTHER, any_angle(lean, rng), 0.5)
    if kind < 0.992:
        blots = np.clip(clouds((60, int(rng.integers(25, 70))), rng.uniform(8, 25), rng) * 3 - rng.uniform(0, 2), 0, 1)
        return Subject((blots * 255).astype(np.uint8), OTHER, rng.uniform(0, 360), 0.7)
    return Subject(np.zeros_like(glyph), BLANK, 0, 0.5)


def any_angle(lean: float, rng: np.random.Generator) -> float:
    return lean if rng.random() < 0.5 else rng.uniform(0, 360)


def printed_digit(font: Font, digit: int, rng: np.random.Generator) -> Grey:
    """Return the font's digit. Pool balls print a 1 as one stroke, which few fonts do: take it from the I."""
    stroke = font.glyph("I")
    if digit == 1 and rng.random() < 0.4 and stroke.mean() > 200:
        return stroke
    return font.glyph(str(digit))


def crowded(glyph: Grey, font: Font, rng: np.random.Generator) -> Grey:
    """Return a digit, most often with the sliver of its neighbour that a cut between touching digits leaves."""
    other, gap = font.glyph(pick(tuple("023456789"), rng)), np.zeros((len(glyph), rng.integers(3)), np.uint8)
    other, width = cv2.resize(other, (other.shape[1], len(glyph))), int(rng.integers(1, 6))  # any wider would be a 1
    return np.hstack(pick(((glyph,), (glyph, gap, other[:, :width]), (other[:, -width:], gap, glyph)), rng))


def side_by_side(first: Grey, second: Grey, rng: np.random.Generator) -> Grey:
    second = cv2.resize(second, (second.shape[1], len(first)))
    return np.hstack([first, np.zeros((len(first), rng.integers(2, 18)), np.uint8), second])


def underlined(glyph: Grey, rng: np.random.Generator) -> Grey:
    """Return a digit with the heavy arc that a pool ball has under it. Cropped together, a 9 looks like a 2."""
    height, width = glyph.shape
    both = cv2.copyMakeBorder(glyph, 0, int(height * rng.uniform(0.28, 0.4)), 6, 6, cv2.BORDER_CONSTANT)
    pen, sag = int(rng.integers(6, 12)), int(rng.integers(1, 14))
    cv2.ellipse(both, (width // 2 + 6, len(both) - pen // 2 - sag), (width // 2 + 3, sag), 0, 10, 170, 255, pen)
    return both


def fragment(font: Font, rng: np.random.Generator) -> Grey:
    """Return a part of a digit that a bad split leaves, and that is no digit itself."""
    if rng.random() < 0.5:
        glyph = font.glyph(pick(tuple("02356890"), rng))
        part = glyph[:, : max(2, int(glyph.shape[1] * rng.uniform(0.3, 0.5)))]
        return np.ascontiguousarray(part[::-1, ::-1]) if rng.random() < 0.5 else part
    glyph = font.glyph(pick(tuple("023459"), rng))
    return glyph[: int(len(glyph) * rng.uniform(0.3, 0.5))]


def photograph(subject: Subject, rng: np.random.Generator) -> Grey:
    """Return the crop that the front end makes of a subject under random wear and optics."""
    cover = place(subject, rng)
    box = Box.around(cover > 0.4) or Box(20, 14, 44, 50)
    clutter = stray_ink(box, rng) if rng.random() < 0.2 else None
    wear = rng.random() * subject.harshness if rng.random() < 0.4 else 0
    cover = wear_ink(cover, DIGIT_PX, wear, rng) if wear else cover
    depth = rng.uniform(0.25, 0.95)
    light = 1 - np.float32(depth) * (cover if clutter is None else np.maximum(cover, clutter))
    if wear:
        light *= 1 - depth * (1 - dirt(light.shape, DIGIT_PX, wear, rng))
    ink = find_ink(through_camera(light, depth, subject.harshness, rng), int(rng.integers(17, 29)))
    if subject.label == BLANK and rng.random() < 0.3:
        ink[:] = 0

    # Bounds as the front end finds them: by a threshold, now and then a little off.
    left, top = max(box.left - 4, 0), max(box.top - 4, 0)
    near = ink[top : box.bottom + 4, left : box.right + 4]
    box = Box.around(near > near.max() * rng.uniform(0.35, 0.55), left, top) or box
    if rng.random() < 0.25 and min(box.width, box.height) > 10:
        slack = rng.integers(-1, 4, 4) * (rng.random(4) < 0.5)
        box = Box(max(box.left - slack[0], 0), max(box.top - slack[1], 0), box.right + slack[2], box.bottom + slack[3])
    if rng.random() < 0.3:  # Sudoku cells lose some haze with their lines
        ink = np.maximum(ink - near.max() * np.float32(rng.uniform(0, 0.15)), 0)
    return make_crop(ink, box)


def place(subject: Subject, rng: np.random.Generator) -> Array:
    """Return the glyph's coverage on a patch: thickened or thinned, stretched, slanted, bent and turned."""
    glyph = cv2.copyMakeBorder(subject.glyph, 4, 4, 4, 4, cv2.BORDER_CONSTANT)
    weight = rng.random()
    if weight < 0.2 * subject.harshness:
        glyph = cv2.dilate(glyph, np.ones((rng.integers(2, 5),) * 2, np.uint8))
    elif weight > 0.9 and subject.glyph.mean() > 120:
        glyph = cv2.erode(glyph, np.ones((rng.integers(2, 4),) * 2, np.uint8))
    height, width = glyph.shape
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    scale = DIGIT_PX / max(height - 8, 0.75 * width)
    slant = rng.normal(0, 0.05) + (0.17 if rng.random() < 0.04 else 0)
    shape = np.array([[np.exp(rng.normal(-0.02, 0.11)), -slant], [0, 1]]) * scale
    turn = cv2.getRotationMatrix2D((0, 0), float(subject.angle_deg), 1)[:, :2]
    bent = (corners - [width / 2, height / 2]) @ shape.T
    bent *= 1 + rng.normal(0, 0.07 * rng.random(), (4, 2))
    target = ((bent @ turn.T + PATCH_PX / 2) * 2).astype(np.float32)
    large = cv2.warpPerspective(glyph, cv2.getPerspectiveTransform(corners, target), (2 * PATCH_PX, 2 * PATCH_PX))
    return cv2.resize(large, (PATCH_PX, PATCH_PX), interpolation=cv2.INTER_AREA) * np.float32(1 / 255)


def stray_ink(box: Box, rng: np.random.Generator) -> Array:
    """Return a stroke just outside the box: a ring, a mark, a grid line or the next digit."""
    canvas = np.zeros((PATCH_PX, PATCH_PX), np.uint8)
    pen, outward = int(rng.integers(1, 4)), np.array(pick(((0, 1), (0, -1), (1, 0), (-1, 0)), rng))
    along = outward[::-1] + rng.normal(0, 0.15, 2)
    middle = box.centre + outward * (np.array([box.width, box.height]) / 2 + pen + rng.uniform(0, 3))
    middle += along * rng.normal(0, 7)
    reach = along * rng.uniform(2, 7 if outward[0] else 20)  # a long stroke at the side would be a 1
    cv2.polylines(canvas, [np.array([middle - reach, middle + reach], np.int32)], False, 255, pen, cv2.LINE_AA)
    return canvas * np.float32(rng.uniform(0.4, 1) / 255)


def through_camera(light: Array, depth: float, harshness: float, rng: np.random.Generator) -> Grey:
    """Return the patch as a camera resolves it, scaled back up as the front end would."""
    if rng.random() < 0.25 * harshness:  # foreshortened near a ball's limb, or shaken
        heading = rng.uniform(0, np.pi)
        reach = np.array([np.cos(heading), np.sin(heading)]) * rng.uniform(1, 5) * harshness
        light = shake(light, reach)
    if rng.random() < 0.25 * harshness:  # out of focus, as in a phone with a fixed lens
        radius = rng.uniform(2, 8) * harshness
        disc = np.clip(radius + 0.5 - np.hypot(*np.mgrid[-8:9, -8:9]), 0, 1).astype(np.float32)
        light = cv2.filter2D(light, -1, disc / disc.sum())
        light = blur(light, rng.uniform(0.5, 3))
    else:
        light = blur(light, 0.3 + 3.6 * harshness * rng.random() ** 2.5)
    side = round(PATCH_PX * (1 - 0.7 * harshness * rng.random()))
    small = resolve(light, side)
    if rng.random() < 0.2:
        small = sharpen(small, rng.uniform(0.3, 1.5))
    if rng.random() < 0.04:  # a thresholded picture
        small = np.where(small > (small.min() + 1) * rng.uniform(0.45, 0.55), np.float32(1), np.float32(0.1))
    paper = rng.uniform(0.35, 1)
    contrast = max(float(np.ptp(small)), 0.1 * depth)
    pixels = expose(small * np.float32(paper), paper * contrast * 0.09 * rng.random() ** 2, rng)
    if rng.random() < 0.3:
        pixels = compress(pixels, int(rng.integers(35, 90)))
    return cv2.resize(pixels, (PATCH_PX, PATCH_PX), interpolation=pick((cv2.INTER_LINEAR, cv2.INTER_CUBIC), rng))
