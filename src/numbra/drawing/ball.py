"""Draw how a ball was read."""

import cv2
import numpy as np

from numbra.ball.evidence import PrintEvidence
from numbra.ball.pipeline import BallTrace
from numbra.drawing.matchers import matcher_panels
from numbra.drawing.sheet import BLUE, GREEN, GREY, ORANGE, RED, Panel, bar_chart, compose, fit, levels
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.circles import RAY_X, RAY_Y
from numbra.frontend.ball.flat_print import FLAT_PX, INK_LEVEL
from numbra.frontend.ball.layout import turn
from numbra.frontend.ball.mark import ANGLES_DEG, MarkScores
from numbra.frontend.ball.sphere import MAP_PX, MAP_SCALE, from_tangent_plane
from numbra.model.recognizer import Recognizer

FRAME_PX, PRINT_PX, OVERLAY_PX = 220, 2 * FLAT_PX, 440
CLASS_LABELS = [*"0123456789", "_", "?"]


def explain_ball(trace: BallTrace, recognizer: Recognizer) -> Picture:
    """Return one sheet of every stage that ran, with its time."""
    times = trace.watch.milliseconds
    top = [
        Panel(f"exposure {index + 1}\n{times['exposures'] / len(trace.exposures):.1f} ms", fit(exposure, FRAME_PX))
        for index, exposure in enumerate(trace.exposures)
    ]
    top.append(Panel(f"merge\n{times['merge']:.1f} ms", fit(trace.merged, FRAME_PX)))
    if "outline" in times:
        top.append(Panel(f"outline\n{times['outline']:.1f} ms", _outline(trace, FRAME_PX)))
    if trace.view:
        top.append(Panel(f"unwarp and prints\n{times['unwarp']:.1f} + {times['prints']:.1f} ms", _unwarped(trace)))
    rows = [_print_row(evidence, marks, times) for evidence, marks in zip(trace.prints, trace.marks, strict=True)]
    crops = [crop for seen in trace.prints if seen.candidates for crop in seen.candidates[seen.best].crops]
    rows.append(matcher_panels(recognizer, crops))
    reading = trace.reading
    verdict = (
        f"{reading.number}, confidence {reading.confidence:.4f}" if reading.accepted else f"Refused: {reading.reason}"
    )
    return compose(f"{verdict} ({sum(times.values()):.1f} ms in all)", [top, *rows])


def overlay_ball(trace: BallTrace) -> Picture:
    """Return the merged frame with the ball's outline, and its number or the code of its refusal."""
    picture, reading = _outline(trace, max(OVERLAY_PX, *trace.merged.shape[:2])), trace.reading
    text, colour = (str(reading.number), GREEN) if reading.accepted else (str(reading.code), RED)
    size = max(picture.shape) / OVERLAY_PX
    corner = round(8 * size), round(30 * size)
    cv2.putText(picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, size, colour, round(2 * size), cv2.LINE_AA)
    return picture


def _outline(trace: BallTrace, side_px: int) -> Picture:
    picture = fit(trace.merged, side_px)
    scale = side_px / max(trace.merged.shape[:2])
    for outline, colour in ((trace.view.outline, GREEN), (trace.view.rival, RED)) if trace.view else ():
        if outline:
            centre = round(outline.x * scale), round(outline.y * scale)
            cv2.circle(picture, centre, round(outline.radius * scale), colour, 2, cv2.LINE_AA)
    return picture


def _unwarped(trace: BallTrace) -> Picture:
    assert trace.view
    picture = fit(trace.view.unwarped, FRAME_PX)
    for flat in trace.view.faces:
        x, y, z = from_tangent_plane(np.array(flat.place.axes), flat.place.stretch @ np.stack([RAY_X, RAY_Y]))
        loop = (np.stack([x, y], 1) / (1 + z[:, None]) * MAP_SCALE / MAP_PX + 0.5) * FRAME_PX
        cv2.polylines(picture, [loop.astype(np.int32)], True, ORANGE, 2, cv2.LINE_AA)
    return picture


def _print_row(evidence: PrintEvidence, marks: MarkScores, times: dict[str, float]) -> list[Panel]:
    """Return one print's stages. The times are those of all the prints together."""
    flat, summary = evidence.flat, evidence.summary
    _, labels = cv2.connectedComponents(flat.strokes)
    components = np.array([GREEN, BLUE, ORANGE, RED], np.uint8)[np.asarray(labels, int) % 4]
    components[labels == 0] = 255
    components[(labels == 0) & (flat.ink > INK_LEVEL)] = GREY
    row = [
        Panel(f"print\ntilt {summary.tilt_deg:.0f} degrees", fit(flat.grey, PRINT_PX)),
        Panel(f"ink\n{times['ink']:.1f} ms", fit(levels(flat.ink), PRINT_PX)),
        Panel("components\ngrey is ring or speck", fit(components, PRINT_PX)),
    ]
    curve = np.full((PRINT_PX, PRINT_PX, 3), 255, np.uint8)
    points = np.c_[ANGLES_DEG / 360, 1 - np.clip(marks.score, 0, 1.25) / 1.3] * (PRINT_PX - 1)
    cv2.polylines(curve, [points.astype(np.int32)], False, BLUE, 1, cv2.LINE_AA)
    row.append(Panel(f"T score, 0 to 360 degrees\n{times['T score']:.1f} ms", curve))
    if not evidence.candidates:
        return row
    best = evidence.best
    candidate = evidence.candidates[best]
    angle = candidate.layout.angle_deg
    at = round(angle / 360 * (PRINT_PX - 1))
    cv2.line(curve, (at, 0), (at, PRINT_PX), GREEN)
    upright = fit(turn(flat.grey, angle), PRINT_PX)
    crops = np.hstack(candidate.crops).repeat(2, 0).repeat(2, 1)
    height = PRINT_PX // len(candidate.crops)
    charts = np.vstack([bar_chart(scores, CLASS_LABELS, (156, height)) for scores in evidence.scores[best]])
    return [
        *row,
        Panel(f"upright at {angle:.0f} degrees\nmark {candidate.upright:+.1f}", upright),
        Panel(
            f"crops\n{times['crops']:.1f} ms", np.pad(crops, ((0, 0), (0, 120 - crops.shape[1])), constant_values=250)
        ),
        Panel(f"scores, {times['scores']:.1f} ms\nreads {summary.text}, evidence {summary.evidence:.1f}", charts),
    ]
