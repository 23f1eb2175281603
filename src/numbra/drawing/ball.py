"""Draw how a ball was read."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from numbra.ball.evidence import PrintEvidence
from numbra.ball.pipeline import BallTrace
from numbra.ball.search import BallView
from numbra.drawing.matchers import matcher_panels
from numbra.drawing.sheet import BLUE, GREEN, GREY, ORANGE, PAPER, RED, Panel, bar_chart, compose, fit
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.digits import VIEW_COLUMNS, VIEW_DIGIT_PX
from numbra.frontend.ball.judgement import KIND, Kind
from numbra.frontend.ball.outline import Outline
from numbra.frontend.ball.sphere import MAP_MIDDLE, MAP_PX, MAP_SCALE

FRAME_PX, PRINT_PX, OVERLAY_PX = 220, 3 * VIEW_COLUMNS, 440
MOST_EXPLAINED = 12  # balls on one sheet
KIND_NAMES = ("number", "upside down", "mirror image", "part of a number", "three digits", "letters", "junk")
DIGITS_BOX = np.array([-0.75 - 0.5j, 0.75 - 0.5j, 0.75 + 0.5j, -0.75 + 0.5j])  # in digit heights
LINE_PX, BAR_PX = 16, 9  # of a table of features, and of its bars for each unit


def explain_ball(trace: BallTrace) -> Picture:
    """Return one sheet of every stage that ran, with its time."""
    times, view, reading = trace.watch.milliseconds, trace.view, trace.reading
    top = [
        Panel(f"exposure {index + 1}\n{times['exposures'] / len(trace.exposures):.1f} ms", fit(exposure, FRAME_PX))
        for index, exposure in enumerate(trace.exposures)
    ]
    top.append(Panel(f"merge\n{times['merge']:.1f} ms", fit(trace.merged, FRAME_PX)))
    rows = [top]
    if trace.balls:
        belief = f", belief {view.outline.belief:.3f}" if view else ""
        top.append(Panel(f"outline{belief}\n{times['outline']:.1f} ms", _outlines(trace)))
    if view:
        caption = f"unwarp, proposals and prints\n{times['proposals']:.1f} + {times['finder']:.1f} ms"
        top.append(Panel(caption, _proposals(view)))
        rows += [_print_row(seen, times) for seen in view.prints]
        rows.append(_decision_row(trace, view))
        crops = [crop for seen in view.prints for crop in seen.crops[seen.best[0]]]
        rows.append(matcher_panels(trace.method.recognizer, crops))
    verdict = (
        f"{reading.number}, confidence {reading.confidence:.4f}" if reading.accepted else f"Refused: {reading.reason}"
    )
    return compose(f"{verdict} ({sum(times.values()):.1f} ms in all)", rows)


def explain_balls(traces: list[BallTrace]) -> Picture:
    """Return the sheets of one picture's balls, the refused ones first, below its overlay."""
    if len(traces) == 1:
        return explain_ball(traces[0])
    shown = sorted(traces, key=lambda trace: trace.reading.accepted)[:MOST_EXPLAINED]
    rows = [[Panel(f"the ball at {trace.reading.centre}", explain_ball(trace))] for trace in shown]
    title = f"{len(traces)} balls; the stages of {len(shown)} follow, with the times of all"
    return compose(title, [[Panel("", fit(overlay_balls(traces), 1000))], *rows])


def overlay_balls(traces: list[BallTrace]) -> Picture:
    """Return the merged frame with each ball's outline, and its number or the code of its refusal."""
    side = max(OVERLAY_PX, *traces[0].merged.shape[:2])
    picture, scale = fit(traces[0].merged, side), side / max(traces[0].merged.shape[:2])
    labels = []
    for trace in traces:
        reading = trace.reading
        text, colour = (str(reading.number), GREEN) if reading.accepted else (str(reading.code), RED)
        place, size = (side / 2, side / 20), side / 18
        if trace.view and reading.centre:
            ball = trace.view.outline
            _circle(picture, ball, scale, colour)
            size = max(
                min(0.36 if reading.accepted else 0.22, side / 14 / (ball.radius * scale)) * ball.radius * scale, 11
            )
            place = ball.x * scale, min((ball.y + ball.radius) * scale, len(picture)) - 0.7 * size
        labels.append((place, text, ImageFont.load_default(size), colour))
    canvas = Image.fromarray(picture)
    draw = ImageDraw.Draw(canvas)
    for place, text, font, colour in labels:
        left, top, right, bottom = draw.textbbox(place, text, font, anchor="mm")
        draw.rectangle((left - 3, top - 3, right + 3, bottom + 3), colour)
        draw.text(place, text, "white", font, anchor="mm")
    return np.array(canvas)


def _circle(picture: Picture, ball: Outline, scale: float, colour: tuple[int, int, int]) -> None:
    centre, pen = (round(ball.x * scale), round(ball.y * scale)), max(2, max(picture.shape) // 400)
    cv2.circle(picture, centre, round(ball.radius * scale), colour, pen, cv2.LINE_AA)


def _outlines(trace: BallTrace) -> Picture:
    picture, scale = fit(trace.merged, FRAME_PX), FRAME_PX / max(trace.merged.shape[:2])
    for ball in trace.balls:
        _circle(picture, ball, scale, GREY)
    if trace.view:
        _circle(picture, trace.view.outline, scale, GREEN)
    return picture


def _proposals(view: BallView) -> Picture:
    """Return the map with the ink that was proposed, dark in blue and light in orange, and the prints found from it."""
    picture, scale = fit(view.sphere.map, FRAME_PX), FRAME_PX / MAP_PX
    for proposals in view.proposals:
        for centre, span in zip(proposals.centres * scale, proposals.spans * scale, strict=True):
            colour = ORANGE if proposals.light else BLUE
            cv2.circle(picture, (round(centre.real), round(centre.imag)), round(span / 2), colour, 1, cv2.LINE_AA)
    for seen in view.prints:
        corners = (seen.judged.pose.to_map(DIGITS_BOX) * MAP_SCALE + MAP_MIDDLE) * scale
        colour = RED if seen.summary.text == "?" else GREEN
        cv2.polylines(picture, [np.c_[corners.real, corners.imag].astype(np.int32)], True, colour, 2, cv2.LINE_AA)
    return picture


def _print_row(seen: PrintEvidence, times: dict[str, float]) -> list[Panel]:
    """Return one print's stages, the way up that reads best. The times are those of all the prints together."""
    judged, summary, way = seen.judged, seen.summary, seen.best[0]
    view = fit(judged.view[::-1, ::-1] if way else judged.view, PRINT_PX)
    for edge in (edge for span in judged.spans(way) for edge in span) if seen.crops[way] else ():
        column = round(PRINT_PX * (0.5 + edge * VIEW_DIGIT_PX / VIEW_COLUMNS))
        cv2.line(view, (column, PRINT_PX // 4), (column, PRINT_PX // 4 + 10), ORANGE, 2)
    kinds = dict(zip(KIND_NAMES, judged.classes[way, KIND].tolist(), strict=True))
    row = [
        Panel(f"the judge's view\ntilt {summary.tilt_deg:.0f} degrees", view),
        Panel(
            f"the judge, {times['judge']:.1f} ms\nmark {judged.mark_odds * (-1) ** way:+.1f}", _table(kinds, 50, ".3f")
        ),
    ]
    if not (crops := seen.crops[way]) or judged.kinds[Kind.JUNK] > 0.9:
        return row
    enlarged = np.hstack(crops).repeat(2, 0).repeat(2, 1)
    pairs = seen.by_recognizer[way, :100].reshape(10, 10)
    scores = [pairs.sum(1), pairs.sum(0)] if len(crops) == 2 else [seen.by_recognizer[way, 100:]]
    charts = np.vstack([bar_chart(each, list("0123456789"), (150, PRINT_PX // len(crops))) for each in scores])
    return [
        *row,
        Panel(
            f"crops\n{times['crops']:.1f} ms",
            np.pad(enlarged, ((0, 0), (0, 120 - enlarged.shape[1])), constant_values=PAPER),
        ),
        Panel(
            f"the recognizer, {times['scores']:.1f} ms\nreads {summary.text}, evidence {summary.evidence:.1f}", charts
        ),
    ]


def _decision_row(trace: BallTrace, view: BallView) -> list[Panel]:
    """Return what each feature added to the log odds, or cost."""
    verdict, rules, panels = view.verdict, trace.method.rules, []
    if verdict.features:
        texts = " or ".join(dict.fromkeys(verdict.texts))
        ways = f"for {verdict.texts[0]} against {verdict.texts[1]}"
        for title, features in ((f"for the digits of {texts}", verdict.features), (ways, verdict.way_features)):
            if features:
                shares = {name: rules.weights.get(name, 0) * value for name, value in features.items() if value}
                caption = (
                    f"what each feature gave {title}\nconfidence {rules.chance(features):.4f}, bar {rules.threshold}"
                )
                panels.append(Panel(caption, _table(shares or {"nothing": 0}, BAR_PX, "+.2f")))
    return panels


def _table(values: dict[str, float], unit_px: float, form: str) -> Picture:
    """Return named values, each with a bar: green to the right for a gain, and red for a cost."""
    font = ImageFont.load_default(12)
    left = max(round(font.getlength(name)) for name in values) + 10
    table = Image.new("RGB", (left + 130, LINE_PX * len(values) + 4), "white")
    draw = ImageDraw.Draw(table)
    for line, (name, value) in enumerate(values.items()):
        top = 2 + LINE_PX * line
        draw.text((2, top), name, "black", font)
        draw.text((left, top), format(value, form), "black", font)
        draw.rectangle(
            (left + 44, top + 3, left + 44 + min(abs(value) * unit_px, 82), top + 12), GREEN if value >= 0 else RED
        )
    return np.array(table)
