"""Seeded crops with their classes: of glyphs to train on, and of glyphs and balls to check a model on."""

import math
from functools import partial
from itertools import islice

import numpy as np

from numbra.datasets.ball.crops import ball_crops
from numbra.datasets.ball.make import Make
from numbra.datasets.crops import Subject, choose_subject, photograph, pick, printed_digit
from numbra.datasets.fonts.catalogue import Fonts
from numbra.frontend.arrays import Array, Crops
from numbra.frontend.classes import OTHER
from numbra.frontend.crop import stack_crops
from numbra.parallel import in_parallel

TABLE_CROPS, TABLE_HARSHNESS = 24000, 0.5
CHUNK = 500
FROM_BALLS = 0.2  # these cost three times as much to make


def glyph_crops(fonts: Fonts, count: int, rng: np.random.Generator) -> tuple[Crops, Array]:
    subjects = [choose_subject(fonts, rng) for _ in range(count)]
    return stack_crops([photograph(subject, rng) for subject in subjects]), np.array([each.label for each in subjects])


def crop_chunk(fonts: Fonts, count: int, seed: int, makes: tuple[Make, ...], index: int) -> tuple[Crops, Array]:
    """Return one CHUNK of `count` crops, with their classes."""
    rng, size = np.random.default_rng([seed, index * CHUNK]), min(CHUNK, count - index * CHUNK)
    labelled = list(islice(ball_crops(makes, fonts, rng), round(size * FROM_BALLS)))
    labelled += zip(*glyph_crops(fonts, size - len(labelled), rng), strict=True)
    return stack_crops([crop for crop, _ in labelled]), np.array([label for _, label in labelled])


def render_crops(fonts: Fonts, count: int, seed: int, makes: tuple[Make, ...] = ()) -> tuple[Crops, Array]:
    chunks = in_parallel(partial(crop_chunk, fonts, count, seed, makes), math.ceil(count / CHUNK))
    crops, labels = zip(*chunks, strict=True)
    return np.concatenate(crops), np.concatenate(labels)


def table_crops(fonts: Fonts, seed: int) -> tuple[Crops, Array]:
    """Return crops for the histogram matcher. Its tables are averages, which heavy wear would only smear."""
    rng, subjects = np.random.default_rng(seed), []
    for _ in range(TABLE_CROPS):
        digit = int(rng.integers(10))
        glyph, lean = printed_digit(pick(fonts.printed, rng), digit, rng), rng.normal(0, 3)
        # 2 and 5 upside down are too like themselves for histograms: as rejects they would only cost margin.
        turns = (90, 270, 180) if digit in (3, 4, 7) else (90, 270)
        turn = pick(turns, rng) if rng.random() < 0.25 else 0
        subjects.append(Subject(glyph, OTHER if turn else digit, lean + turn, TABLE_HARSHNESS))
    return stack_crops([photograph(subject, rng) for subject in subjects]), np.array([s.label for s in subjects])
