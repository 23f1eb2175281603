"""Lay captioned pictures out in rows on one sheet."""

import textwrap
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from numbra.frontend.arrays import Array, Picture
from numbra.frontend.image import to_colour

GREEN, BLUE, ORANGE, RED, GREY = (60, 160, 20), (220, 110, 20), (0, 150, 255), (40, 40, 220), (150, 150, 150)
PAPER, GAP_PX, LINE_PX = 250, 12, 18


@dataclass(frozen=True)
class Panel:
    caption: str
    picture: Picture


def fit(picture: Picture, side_px: int) -> Picture:
    """Return a BGR copy whose longer side is `side_px`."""
    scale = side_px / max(picture.shape[:2])
    size = max(round(picture.shape[1] * scale), 1), max(round(picture.shape[0] * scale), 1)
    return to_colour(cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR))


def levels(values: Array) -> Picture:
    """Return values from 0 to 1 as grey levels."""
    return np.asarray(np.clip(values * 255.0, 0, 255), np.uint8)


def compose(title: str, rows: list[list[Panel]]) -> Picture:
    """Return the sheet. Captions may have two lines."""
    font, heading = ImageFont.load_default(13), ImageFont.load_default(19)
    rows = [row for row in rows if row]
    widths = [
        [
            GAP_PX + max(panel.picture.shape[1], *(int(font.getlength(line)) for line in panel.caption.split("\n")))
            for panel in row
        ]
        for row in rows
    ]
    heights = [max(len(panel.picture) for panel in row) + 2 * LINE_PX + GAP_PX for row in rows]
    width = max(560, *(sum(row) + GAP_PX for row in widths))
    lines = textwrap.wrap(title.replace("×", "x"), width // 10)  # the built-in font has little beyond ASCII
    top = 2 * GAP_PX + 24 * len(lines)
    sheet = Image.new("RGB", (width, top + sum(heights)), (PAPER,) * 3)
    draw = ImageDraw.Draw(sheet)
    draw.text((GAP_PX, GAP_PX), "\n".join(lines), "black", heading)
    for row, row_widths, height in zip(rows, widths, heights, strict=True):
        left = GAP_PX
        for panel, panel_width in zip(row, row_widths, strict=True):
            draw.text((left, top), panel.caption, "black", font, spacing=3)
            sheet.paste(Image.fromarray(to_colour(panel.picture)[..., ::-1]), (left, top + 2 * LINE_PX))
            left += panel_width
        top += height
    return cv2.cvtColor(np.asarray(sheet), cv2.COLOR_RGB2BGR)


def bar_chart(values: Array, labels: list[str], size: tuple[int, int]) -> Picture:
    """Return bars for values from 0 to 1, each with a one-character label."""
    width, height = size
    chart = np.full((height, width, 3), 255, np.uint8)
    step = width // len(values)
    for index, (value, label) in enumerate(zip(values, labels, strict=True)):
        left, floor = index * step + 1, height - 14
        cv2.rectangle(chart, (left, floor - round(float(value) * (floor - 2))), (left + step - 3, floor), BLUE, -1)
        cv2.putText(chart, label, (left + step // 2 - 5, height - 2), cv2.FONT_HERSHEY_SIMPLEX, 0.35, (0, 0, 0))
    return chart
