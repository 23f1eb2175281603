"""Makes and balls drawn at random from all that the world prints, so that the print network is tied to none."""

import colorsys
import string
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.make import Make
from numbra.datasets.crops import pick
from numbra.datasets.fonts.catalogue import Font
from numbra.numbers import half_turned

WIDEST_PRINT_DEG = {1: 45, 2: 45, 4: 42, 6: 39, 8: 32, 12: 29.5}  # by the number of prints; wider ones would overlap
LETTERS = "".join(sorted(set(string.ascii_uppercase) - set("IO")))  # many fonts draw those two as they do 1 and 0
HARD_NUMBERS = (*range(1, 10), *range(1, 10), 6, 9, 6, 9, 1, 10, 11, 16, 17, 18, 19, 60, 61, 66, 68, 71, 81, 86, 89, 98)
USUALLY_SPECKED = 0.06  # the share of balls with a speck where a dot might be


def _colour(rng: np.random.Generator, saturation: tuple[float, float], value: tuple[float, float]) -> str:
    hue = rng.random() if rng.random() < 0.6 else pick((0, 0.08, 0.14, 0.6), rng)
    parts = colorsys.hsv_to_rgb(hue, rng.uniform(*saturation), rng.uniform(*value))
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)


def _chosen(rng: np.random.Generator, **shares: float) -> str:
    weights = np.array(list(shares.values()))
    return list(shares)[rng.choice(len(shares), p=weights / weights.sum())]


def random_make(rng: np.random.Generator) -> Make:
    def pale() -> str:
        return _colour(rng, (0, 0.25 * rng.random()), (0.8, 1))

    def bright() -> str:
        return _colour(rng, (0.25, 1), (0.65, 1))

    def deep() -> str:
        return _colour(rng, (0.6, 1), (0.25, 0.75)) if rng.random() < 0.8 else black()

    def black() -> str:
        return _colour(rng, (0, 0.4), (0.02, 0.2))

    style = _chosen(rng, bare=22, light=13, ringed=21, panel=25, pool=16, reversed=3)
    ink, disc, ring, prints = (
        black() if rng.random() < 0.75 else deep(),
        "ball",
        "none",
        pick((1, 2, 2, 4, 6, 6, 6, 8, 12), rng),
    )
    ball = pale() if rng.random() < 0.35 else bright()
    mark = _chosen(rng, underline=40, dot=14, dot_below=10, none=16, T=4, arc=6, barcode=5)
    if style == "bare" and rng.random() < 0.6:
        ink = black()
    elif style == "light":
        ball, ink = deep(), pale() if rng.random() < 0.85 else _colour(rng, (0.3, 0.6), (0.9, 1))
        ring = _chosen(rng, none=8, closed=1.5, twin=0.3, broken=0.2)
    elif style == "ringed":
        ring, prints = _chosen(rng, closed=7, open=2.5, twin=1, broken=0.5), pick((2, 2, 2, 6, 8, 12, 12, 12), rng)
        ball = pale() if rng.random() < 0.7 else ball
        mark = (
            "barcode" if ring == "open" else _chosen(rng, T=35, underline=30, none=15, dot=5, dot_below=5, barcode=10)
        )
    elif style in ("panel", "pool"):
        ball, disc = pick((bright(), deep(), deep()), rng), pale()
        ring = _chosen(rng, none=6, double=2.5, closed=1, twin=0.7, notched=5 * (style == "pool"))
    elif style == "reversed":
        disc, ink = deep(), pale()
    if style == "pool":
        prints, ink, mark = 2, black(), _chosen(rng, arc=5, underline=4, dot=0.5, none=0.5)
    letter = rng.random() < (0.65 if prints <= 2 and style in ("ringed", "panel") else 0.04)
    widest = WIDEST_PRINT_DEG[prints] / (1.2 if ring in ("double", "twin") else 1)
    radius = rng.uniform(14, 34) if style == "pool" else rng.uniform(max(0.55 * widest, 20), widest)
    place = _chosen(rng, above=3, below=1)
    fields = {
        "numbers": "1-75" if letter else "1-20" if style == "pool" else "0-99",
        "ring": ring,
        "panel": _chosen(rng, disc=5, oval=2, rounded=3)
        if style in ("panel", "reversed") and ring == "none"
        else "disc",
        "mark": "none" if letter and (place == "below" or rng.random() < 0.8) else mark.replace("_", "-"),
        "marked": "all" if mark in ("T", "barcode") or rng.random() < 0.45 else "ambiguous",
        "letter": letter and place,
        "leading_zero": style != "pool" and rng.random() < 0.15 and (letter or mark != "none"),
        "plain_one": rng.random() < (0.5 if style == "pool" else 0.12),
        "slant": rng.uniform(0.08, 0.28) if rng.random() < 0.1 else 0,
        "stripe": rng.random() < (0.8 if style == "pool" else 0.03),
        "trim": rng.random() < 0.05,
        "prints": prints,
        "print_radius_deg": radius,
        "digit_height": (0.65, 1.15) if rng.random() < 0.7 else (0.9, 1.45),
        "digit_width": (0.8, 1.05) if rng.random() < 0.75 else (0.6, 1.25),
        "ball_colours": ball,
        "disc_colour": disc,
        "ring_colour": pick((ink, ink, ink, "ball" if disc != "ball" else ink, deep()), rng),
        "ink_colour": "ball" if style == "panel" and rng.random() < 0.2 else ink,
    }
    if ring != "none" and not letter and rng.random() < 0.15:  # digits that fill their ring, and touch it
        fields |= {"margin": rng.uniform(-0.12, 0.02), "digit_height": (1.1, 1.5), "digit_width": (0.9, 1.2)}
    return Make.model_validate(fields)


def _by_letter(make: Make) -> bool:
    return bool(make.letter) and make.mark == "none"


_SUBTLE: tuple[tuple[Callable[[Make], bool], dict[str, object]], ...] = (
    (_by_letter, {"numbers": "6,9"}),
    (_by_letter, {"numbers": "9,60", "leading_zero": True}),
    (_by_letter, {"numbers": "6,9,60,68", "leading_zero": False}),
    (lambda make: make.mark == "dot-below" and not make.letter, {"numbers": "6,9"}),
    (lambda make: make.mark == "none" and not make.letter, {"numbers": "60,80,90"}),
    (lambda make: make.mark == "dot" and not make.letter, {"numbers": "6,8,9", "leading_zero": True}),
    (lambda make: make.stripe, {"numbers": "1,7,10-15", "plain_one": True}),
)


def subtle_make(rng: np.random.Generator) -> Make:
    """Return a make whose every ball shows a single print that turns on a small detail, which takes long to learn.

    Only the way that a B faces tells a 6 below it from a 9 above it, and a small B is much like a dot or a turned G.
    A speck beside a 60 is much like the dot of a 09. A 1 of one stroke is much like an I, a scratch or the mirror
    image of another 1.
    """
    suits, changes = pick(_SUBTLE, rng)
    while (make := random_make(rng)).prints > 2 or not suits(make):
        pass
    if _by_letter(make):  # each place is as common as the other, or a blurred B is taken to be above
        changes = changes | {"letter": pick(("above", "below"), rng)}
    return make.model_copy(update=changes)


def any_ball(
    make: Make, fonts: tuple[Font, ...], numbers: tuple[int, ...], specked_share: float, rng: np.random.Generator
) -> Ball:
    """Return a ball of a make, now and then worn, misprinted, blank, or with something on it that is no number.

    `specked_share` is of the balls whose digits read both ways up.
    """
    hard, chance = pick(HARD_NUMBERS, rng), rng.random()
    number = hard if rng.random() < 0.3 and hard in numbers else pick(numbers, rng)
    if make.letter and rng.random() < 0.4:  # where the letter alone shows the way up
        number = hard if (hard := pick((6, 9), rng)) in numbers else number
    font = pick(fonts, rng).restyled(rng)
    ball = Ball(number, make, font, int(rng.integers(2**31)), wear=rng.random() * (rng.random() < 0.3))
    ball = replace(ball, specked=rng.random() < (specked_share if half_turned(ball.text) else USUALLY_SPECKED))
    if chance < 0.045:
        return replace(ball, legend=str(rng.integers(100, 200 if rng.random() < 0.6 else 1000)))
    if chance < 0.09:
        return replace(ball, legend="".join(pick(tuple(LETTERS), rng) for _ in range(pick((1, 1, 2, 2, 3), rng))))
    if chance < 0.11:
        return replace(ball, legend="")
    if chance < 0.21 and number > 9 and make.is_framed:
        return replace(ball, lost=int(rng.integers(2)))
    return replace(ball, flipped=chance > 0.94 and make.prints == 12 and not make.letter)
