"""Digits as a pen draws them: wobbly strokes through jittered control points."""

import cv2
import numpy as np

from numbra.frontend.arrays import Grey

# A 1 in one stroke is left out, as it is also a printed 1.
# Ways to write each digit. A way is strokes, split by "|"; a stroke is points "xy" on a 10×10 grid, y downwards.
WAYS = {
    1: ("14 42 60|60 55 59", "22 50|50 55 59|19 89"),
    2: ("12 40 81 64 19|19 58 99", "11 50 82 47 19 07 37 69 98"),
    3: ("11 50 81 63 34|34 75 87 59 08", "10 80|80 34|34 75 87 49 08"),
    4: ("30 13 06|06 56 95|72 65 69", "60 06|06 96|60 65 69", "10 14 45 84|80 75 79"),
    5: ("20 14|14 53 86 68 39 08|20 90", "90 40 21 24 64 87 49 08"),
    6: ("70 31 05 18 59 87 65 26 18", "60 23 17 39 78 76 36"),
    7: ("00 40 80|80 54 39", "01 40 80|80 64 49|25 95", "03 10|10 80|80 65 59"),
    8: ("71 40 11 34 76 68 29 17 44 72 60", "50 21 23 54 82 50|54 16 29 69 86 54"),
    9: ("81 40 02 24 63 81|81 75 69", "81 40 12 24 63 81|81 86 59 18"),
}
HEIGHT_PX = 68


def write_digit(digit: int, rng: np.random.Generator) -> Grey:
    """Return the ink coverage of one handwritten digit from 1 to 9, cut to its bounds."""
    canvas = np.zeros((2 * HEIGHT_PX, 2 * HEIGHT_PX), np.uint8)
    width, slant, pen = rng.uniform(0.45, 0.9), rng.normal(0.12, 0.16), int(rng.integers(3, 8))
    wobble = rng.normal(0, rng.uniform(0.35, 0.7), (10, 10, 2))  # by place, so that strokes that meet still do
    for stroke in str(rng.choice(WAYS[digit])).split("|"):
        x, y = np.array([[int(point[0]), int(point[1])] for point in stroke.split()]).T
        points = (np.c_[x, y] + wobble[x, y] - 4.5) / 9
        curve = cv2.resize(points, (2, 6 * len(points)), interpolation=cv2.INTER_CUBIC)
        pixels = (curve @ np.array([[width, 0], [-slant, 1]]) + 1) * HEIGHT_PX
        cv2.polylines(canvas, [pixels.astype(np.int32)], False, int(rng.integers(190, 256)), pen, cv2.LINE_AA)
    left, top, across, down = cv2.boundingRect(canvas)
    return canvas[top : top + down, left : left + across]
