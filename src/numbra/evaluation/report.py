"""One self-contained HTML page of a comparison."""

import base64
import io
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import cv2
import jinja2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

from numbra.drawing.sheet import fit
from numbra.evaluation.comparison import Comparison
from numbra.evaluation.scoring import Judged, Outcome, Run
from numbra.evaluation.summary import Summary, Tally
from numbra.frontend.arrays import Grey, Picture
from numbra.frontend.classes import CLASSES
from numbra.frontend.crop import stack_crops
from numbra.results import SudokuReading, name_cells

GALLERY_SIZE, CROPS_SHOWN, THUMBNAIL_PX = 60, 8, 180
CLOSE = 0.035  # of an axis
LABEL_STEP_PT = 15  # each recognizer's thresholds stand this much higher, as curves often coincide


@dataclass(frozen=True)
class ReadCell:
    """A cell of a grid as it was read, and as it is labelled. Each is a digit, or 0 for empty."""

    name: str
    read: str
    label: str
    differs: bool


@dataclass(frozen=True)
class Opinion:
    """What one recognizer made of a picture; each crop comes with a caption."""

    judged: Judged
    said: str
    crops: list[tuple[str, str]]
    cells: list[ReadCell]


def write_report(
    path: Path, folder: str, runs: list[Run], comparisons: list[Comparison], order: str, left_out: list[str]
) -> None:
    rows = list(zip(*(run.judged for run in runs), strict=True))
    disputed = [row for row in rows if len({result.outcome for result in row}) > 1 or row[0].outcome is Outcome.WRONG]
    disputed.sort(key=lambda row: all(result.outcome is not Outcome.WRONG for result in row))
    gallery = []
    for row in disputed[:GALLERY_SIZE]:
        views = [_opinion(run, result) for run, result in zip(runs, row, strict=True)]
        gallery.append((row[0].case, _data_url(fit(views[0][0], THUMBNAIL_PX), ".jpg"), [view[1] for view in views]))
    summaries = [Summary.of(run) for run in runs]
    template = (files("numbra.evaluation") / "report.html").read_text("utf-8")
    page = (
        jinja2.Environment(autoescape=True)
        .from_string(template)
        .render(
            folder=folder,
            order=order,
            left_out=left_out,
            summaries=summaries,
            comparisons=comparisons,
            curve=_curve(summaries),
            classes=CLASSES,
            gallery=gallery,
            disputed=len(disputed),
        )
    )
    path.write_text(page, "utf-8", errors="backslashreplace")


def _opinion(run: Run, judged: Judged) -> tuple[Picture, Opinion]:
    """Read the picture again for its crops, so that a large folder need not keep them all."""
    case, reading = judged.case, judged.reading
    crops: list[tuple[Grey, str]] = []
    if isinstance(reading, SudokuReading):
        page = run.reader.trace_sudoku(case.paths[0])
        picture, said = page.photo.pixels, "accepted"
        if turn := page.turn:
            truth = np.array(list(case.label or "0" * 81), int)[turn.cells]
            best = turn.scores.classes.argmax(1)
            misread = (best != truth) & ((truth > 0) | (best < 10))
            for at in np.lexsort((turn.scores.sureness, ~misread))[:CROPS_SHOWN]:
                glyph = turn.glyphs[at]
                crops.append((turn.crops[at], f"r{glyph.row + 1}c{glyph.column + 1}: {CLASSES[best[at]]}"))
    else:
        ball = run.reader.trace_ball(*case.paths)
        picture, said = ball.merged, str(reading.number)
        cut = [crop for seen in (ball.view.prints if ball.view else ()) for crop in seen.crops[seen.best[0]]]
        best = run.reader.recognizer.score(stack_crops(cut)).classes.argmax(1)
        crops += [(crop, CLASSES[at]) for crop, at in zip(cut, best, strict=True)]
    shown = [(_data_url(crop, ".png"), caption) for crop, caption in crops[:CROPS_SHOWN]]
    return picture, Opinion(judged, reading.reason or str(said), shown, _read_cells(judged))


def _read_cells(judged: Judged) -> list[ReadCell]:
    """Return the cells of a grid that was read or guessed. A typed entry that is visible may be read or left out."""
    guess, case = judged.reading.guess, judged.case
    if not isinstance(guess, tuple):
        return []
    label = case.label or "0" * 81
    visible = case.visible or label
    cells = []
    for at, digit in enumerate(map(str, np.ravel(guess))):
        differs = digit not in (label[at], visible[at])
        cells.append(ReadCell(name_cells((divmod(at, 9),)), digit, label[at], differs))
    return cells


def _place(tally: Tally) -> tuple[float, float]:
    """Return the percentages of refused and of wrong readings."""
    return 100 * tally.refused / tally.total, 100 * tally.wrong / tally.total


def _name_thresholds(axes: Axes, summary: Summary, colour: ColorType, row: int) -> None:
    """Thresholds that lie too close for a name each share one."""
    spans = np.ptp([axes.get_xlim(), axes.get_ylim()], axis=1)
    groups: dict[tuple[float, float], list[float]] = {}
    for threshold, tally in summary.by_threshold.items():
        near = (place for place in groups if (np.abs(np.subtract(place, _place(tally))) < CLOSE * spans).all())
        groups.setdefault(next(near, _place(tally)), []).append(threshold)
    offset = (3, 6 + LABEL_STEP_PT * row)
    for place, (lowest, *others) in groups.items():
        name = f"{lowest:.4g} to {others[-1]:.4g}" if others else f"{lowest:.4g}"
        axes.annotate(name, place, offset, textcoords="offset points", color=colour, fontsize=8, rotation=40)


def _curve(summaries: list[Summary]) -> str:
    figure = Figure(figsize=(9, 4.6), layout="constrained")
    axes = figure.subplots()
    lines = []
    for summary in summaries:
        lines += axes.plot(*zip(*map(_place, summary.by_threshold.values()), strict=True), ".-", alpha=0.8)
        axes.plot(*_place(summary.overall), "o", color=lines[-1].get_color(), fillstyle="none", markersize=11)
    axes.set(xlabel="refused, % of pictures", ylabel="wrong, % of pictures")
    axes.margins(0.1, 0.25)
    top = max(1, axes.get_ylim()[1])
    axes.set_ylim(-0.03 * top, top)
    for row, (summary, line) in enumerate(zip(summaries, lines, strict=True)):
        _name_thresholds(axes, summary, line.get_color(), row)
    for text in axes.legend(lines, [summary.recognizer for summary in summaries]).get_texts():
        text.set_parse_math(False)
    figure.savefig(picture := io.BytesIO(), format="svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"


def _data_url(picture: Picture, suffix: str) -> str:
    kind = "jpeg" if suffix == ".jpg" else "png"
    return f"data:image/{kind};base64,{base64.b64encode(cv2.imencode(suffix, picture)[1].tobytes()).decode()}"
