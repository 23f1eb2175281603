"""Draw what the classical matchers see in a crop."""

import cv2
import numpy as np

from numbra.drawing.sheet import BLUE, GREEN, GREY, ORANGE, RED, Panel
from numbra.frontend.arrays import Grey, Picture
from numbra.frontend.classes import CLASSES
from numbra.frontend.crop import stack_crops
from numbra.frontend.image import to_colour
from numbra.model.matchers.binary import binarise
from numbra.model.matchers.floodfill import FloodFillRecognizer, fill_regions
from numbra.model.matchers.histogram import LENGTHS, HistogramRecognizer, Tables, histograms
from numbra.model.recognizer import Recognizer

MOST_CROPS, ZOOM, STRIP_PX = 6, 3, 20
# The four corner regions, the three kinds of hole, and last, for index -1, the ink.
REGION_COLOURS = np.array([BLUE, GREEN, ORANGE, RED, (200, 90, 170), (200, 200, 60), GREY, (0, 0, 0)], np.uint8)


def matcher_panels(recognizer: Recognizer, crops: list[Grey]) -> list[Panel]:
    """Return the histograms or the filled regions of the first few crops; nothing for other recognizers."""
    if isinstance(recognizer, HistogramRecognizer):
        title, pictures = "histograms, table in red", [_histograms(recognizer.tables, c) for c in crops[:MOST_CROPS]]
    elif isinstance(recognizer, FloodFillRecognizer):
        title, pictures = "filled regions", [_zoom(REGION_COLOURS[fill_regions(crop)]) for crop in crops[:MOST_CROPS]]
    else:
        return []
    scores = recognizer.score(stack_crops(crops[:MOST_CROPS]))
    return [
        Panel(f"{title}\n{CLASSES[classes.argmax()]}, margin {margin:.0%}", picture)
        for picture, classes, margin in zip(pictures, scores.classes, scores.sureness, strict=True)
    ]


def _zoom(picture: Picture) -> Picture:
    return picture.repeat(ZOOM, 0).repeat(ZOOM, 1)


def _histograms(tables: Tables, crop: Grey) -> Picture:
    counted = histograms(crop[None])
    nearest = tables.rows[tables.errors(counted).argmin()]
    height, parts = len(LENGTHS) * STRIP_PX, np.cumsum(LENGTHS)[:-1]
    picture = np.full((height, 200, 3), 255, np.uint8)
    glyph = _zoom(to_colour(binarise(crop) * np.uint8(255)))
    picture[: len(glyph), : glyph.shape[1]] = glyph
    scale = (STRIP_PX - 3) / max(float(counted.max()), float(nearest.max()))
    for strip, (own, stored) in enumerate(zip(np.split(counted[0], parts), np.split(nearest, parts), strict=True)):
        floor, x = (strip + 1) * STRIP_PX - 1, 94 + 2 * np.arange(len(own))
        bars = np.c_[[x[0], *x, x[-1]], [floor, *(floor - own * scale), floor]]
        cv2.fillPoly(picture, [bars.astype(np.int32)], BLUE)
        cv2.polylines(picture, [np.c_[x, floor - stored * scale].astype(np.int32)], False, RED)
    return picture
