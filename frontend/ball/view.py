"""The ball front end from end to end: what there is to see in one or two exposures."""

from dataclasses import dataclass, replace

from numbra.frontend.arrays import Grey, Picture
from numbra.frontend.ball.face import Face, flatten
from numbra.frontend.ball.outline import Outline, find_outlines
from numbra.frontend.ball.prints import find_prints, fits_beside, innermost
from numbra.frontend.ball.sphere import Sphere, cut_out, unwarp
from numbra.frontend.stopwatch import Stopwatch

MAX_TRIES = 4
TYPICAL_PRINT = 0.45  # its radius, in ball radii
GOOD_SUPPORT = 0.85  # an outline that yields a print this whole is the right one
SURELY_ROUND = 0.5  # clutter fits a circle on fewer rays than this


@dataclass(frozen=True)
class BallView:
    """The chosen ball. `rival` is another ball in view that is just as complete."""

    outline: Outline
    sphere: Sphere
    unwarped: Grey
    faces: list[Face]
    rival: Outline | None

    @property
    def support(self) -> float:
        return max((face.place.support for face in self.faces), default=0)


def view_ball(frame: Picture, watch: Stopwatch) -> BallView | None:
    """Return the most complete ball with its prints, nearest the camera first, or None if there is no ball."""
    outlines = find_outlines(frame)
    watch.lap("outline")
    if not outlines:
        return None
    # The clearest circle may be a print, or a poor fit: try the others that overlap it, but never another ball.
    best = outlines[0]
    fits = [
        other
        for other in outlines
        if other.distance_to(best) < max(other.radius, best.radius) and not best.holds(other)
    ]
    # If the ball's own outline does not show, the clearest circle may be a print that faces the camera.
    around = replace(best, radius=best.radius / TYPICAL_PRINT, completeness=0)
    views: list[BallView] = []
    for outline in [*fits[:MAX_TRIES], around]:
        if outline is around and (best.solid or any(view.faces for view in views)):
            break
        sphere = cut_out(frame, outline)
        unwarped = unwarp(sphere)
        watch.lap("unwarp")
        views.append(BallView(outline, sphere, unwarped, _faces(sphere, unwarped, watch), _rival(outline, outlines)))
        if views[-1].support >= GOOD_SUPPORT:
            break
    view = max(views, key=lambda view: view.support)
    return view if view.faces or any(seen.solid or seen.completeness >= SURELY_ROUND for seen in outlines) else None


def _faces(sphere: Sphere, unwarped: Grey, watch: Stopwatch) -> list[Face]:
    loops = innermost(find_prints(sphere, unwarped))
    watch.lap("prints")
    faces: list[Face] = []
    for loop in loops:
        if fits_beside(loop, [face.place for face in faces]) and (face := flatten(sphere, loop)):
            faces.append(face)
    watch.lap("ink")
    return sorted(faces, key=lambda face: face.place.tilt_deg)


def _rival(ball: Outline, outlines: list[Outline]) -> Outline | None:
    for other in outlines:
        apart = other.distance_to(ball) > 0.8 * (other.radius + ball.radius)
        if apart and other.radius > 0.75 * ball.radius and other.completeness > ball.completeness - 0.1:
            return other
    return None
