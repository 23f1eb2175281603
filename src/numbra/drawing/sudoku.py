"""Draw what was read of a Sudoku, and how."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from numbra.drawing.matchers import matcher_panels
from numbra.drawing.sheet import BLUE, GREEN, GREY, ORANGE, RED, Panel, compose, fit, levels
from numbra.frontend.arrays import Picture
from numbra.frontend.crop import CROP_HEIGHT, CROP_WIDTH
from numbra.frontend.sudoku.content import Role
from numbra.frontend.sudoku.glyphs import CELL_PX
from numbra.results import SudokuReading
from numbra.sudoku.cells import Cells
from numbra.sudoku.pipeline import SudokuTrace

TILE_PX, PANEL_PX, OVERLAY_PX = 96, 9 * CELL_PX, 900
LEGEND = {"given": GREEN, "entry or note": GREY, "doubtful": ORANGE, "mistake or fault": RED, "solution": BLUE}


def overlay_sudokus(traces: list[SudokuTrace], solve: bool = False) -> Picture:
    """Return the photo with each reading drawn on it in perspective, above a legend. No entry is painted over."""
    picture = fit(traces[0].photo.pixels, max(OVERLAY_PX, *traces[0].photo.pixels.shape[:2]))
    for trace in traces:
        _draw_reading(picture, trace, solve)
    unit = picture.shape[1] / 44
    legend = Image.new("RGB", (picture.shape[1], round(2 * unit) + 1), "white")
    draw, font, left = ImageDraw.Draw(legend), ImageFont.load_default(max(unit, 1)), unit / 2
    for name, colour in list(LEGEND.items())[: None if solve else -1]:
        draw.rectangle((left, unit / 2, left + unit, 1.5 * unit), colour)
        draw.text((left + 1.3 * unit, unit), name, (0, 0, 0), font, anchor="lm")
        left += font.getlength(name) + 2.6 * unit
    return np.vstack([picture, np.asarray(legend)])


def _draw_reading(picture: Picture, trace: SudokuTrace, solve: bool) -> None:
    if trace.crossings is None:
        return
    crossings = (trace.crossings * len(picture) / len(trace.photo.pixels)).astype(np.float32)
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * TILE_PX
    for row, column in np.ndindex(9, 9):  # cell by cell, so that it follows a curved page
        corners = crossings[[row, row, row + 1, row + 1], [column, column + 1, column + 1, column]]
        left, top = np.maximum(corners.min(0), 0).astype(int)
        window = picture[top : max(int(corners[:, 1].max()), 0), left : max(int(corners[:, 0].max()), 0)]
        if window.size:
            warp = cv2.getPerspectiveTransform(square, (corners - (left, top)).astype(np.float32) * 2)
            large = cv2.warpPerspective(
                _tile(trace.reading, row, column, solve), warp, (2 * window.shape[1], 2 * len(window))
            )
            tile = cv2.resize(large, window.shape[1::-1])
            window[:] = np.clip(window * (1 - tile[..., 3:] / 255) + tile[..., :3], 0, 255)


def _tile(reading: SudokuReading, row: int, column: int, solve: bool) -> Picture:
    """Return one cell's drawing as premultiplied BGRA."""
    tile = Image.new("RGBA", (TILE_PX, TILE_PX))
    draw = ImageDraw.Draw(tile)
    if reading.guess and (given := reading.guess[row][column]):
        draw.text((8, 3), str(given), GREEN, ImageFont.load_default(32), stroke_width=1)
    elif solve and reading.solution and (row, column) not in reading.written + reading.entries:
        middle, font = (TILE_PX / 2, TILE_PX / 2), ImageFont.load_default(66)
        draw.text(middle, str(reading.solution[row][column]), BLUE, font, anchor="mm", stroke_width=1)
    wrong = reading.faults + reading.mistakes
    for cells, colour in ((reading.written + reading.entries, GREY), (reading.doubtful, ORANGE), (wrong, RED)):
        if (row, column) in cells:
            draw.rectangle((3, 3, TILE_PX - 4, TILE_PX - 4), outline=colour, width=7 if colour == RED else 4)
    return np.asarray(tile.convert("RGBa"))


def explain_sudoku(trace: SudokuTrace) -> Picture:
    """Return one sheet of every stage that ran, with its time."""
    times, reading = trace.watch.milliseconds, trace.reading
    photo = fit(trace.photo.pixels, PANEL_PX)
    if trace.crossings is not None:
        crossings = trace.crossings * len(photo) / len(trace.photo.pixels)
        # OpenCV takes only contiguous points, and a grid that was turned upright is a strided view.
        lines = [np.ascontiguousarray(line, np.int32) for line in (*crossings, *crossings.swapaxes(0, 1))]
        cv2.polylines(photo, lines, False, GREEN, 1, cv2.LINE_AA)
    first, second = [Panel(f"picture, {times['picture']:.1f} ms\ngrid, {times['grid']:.1f} ms", photo)], []
    quarters = trace.turn.quarters if trace.turn else 0
    if trace.sheet:
        ink = levels(trace.sheet.ink / max(int(trace.sheet.ink.max()), 25))
        first.append(Panel("squared and upright", np.rot90(trace.sheet.grey, quarters).copy()))
        first.append(Panel(f"ink without lines\n{times['ink']:.1f} ms", np.rot90(ink, quarters).copy()))
    if trace.turn and trace.cells:
        crops, scores = np.full((PANEL_PX, PANEL_PX), 60, np.uint8), np.full((PANEL_PX, PANEL_PX, 3), 255, np.uint8)
        for glyph, crop, classes in zip(trace.turn.glyphs, trace.turn.crops, trace.turn.scores.classes, strict=True):
            left, top, best = glyph.column * CELL_PX + 9, glyph.row * CELL_PX + 1, int(classes.argmax())
            crops[top : top + CROP_HEIGHT, left : left + CROP_WIDTH] = crop
            for text, drop, size in (("0123456789_?"[best], 24, 0.8), (f"{classes[best]:.2f}", 40, 0.4)):
                cv2.putText(scores, text, (left, top + drop), cv2.FONT_HERSHEY_SIMPLEX, size, (0, 0, 0), 1, cv2.LINE_AA)
        second = [
            Panel("crops", crops),
            Panel(f"best class and its score (? is no printed digit)\n{times['scores']:.1f} ms, all turns", scores),
            Panel(f"role of each cell, and its digit as an entry\n{times['cells']:.1f} ms", _roles(trace.cells)),
            Panel(f"decision\n{times['decision']:.1f} ms", fit(overlay_sudokus([trace]), PANEL_PX)),
        ]
    least_sure = list(trace.turn.crops[np.argsort(trace.turn.scores.sureness)]) if trace.turn else []
    verdict = f"Accepted, confidence {reading.confidence:.4f}" if reading.accepted else f"Refused: {reading.reason}"
    return compose(
        f"{verdict} ({sum(times.values()):.1f} ms in all)",
        [first, second, matcher_panels(trace.recognizer, least_sure)],
    )


def _roles(cells: Cells) -> Picture:
    panel, colours = np.full((PANEL_PX, PANEL_PX, 3), 255, np.uint8), (GREY, GREEN, BLUE, BLUE, RED)
    for cell in np.flatnonzero(cells.roles[:, Role.NOTHING] < 0.99).tolist():
        role, (row, column) = Role(cells.roles[cell].argmax()), divmod(cell, 9)
        lines = (role.name.lower(), f"{cells.roles[cell].max():.2f}", str(cells.as_entry[cell].argmax() + 1))
        for index, text in enumerate(lines):
            corner = column * CELL_PX + 3, row * CELL_PX + 13 + 14 * index
            cv2.putText(panel, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.36, colours[role], 1, cv2.LINE_AA)
    return panel


def explain_sudokus(traces: list[SudokuTrace]) -> Picture:
    if len(traces) == 1:
        return explain_sudoku(traces[0])
    return compose(f"{len(traces)} puzzles", [[Panel("", explain_sudoku(trace))] for trace in traces])
