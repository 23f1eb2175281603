"""Choose the ball among a frame's circles, and flatten its prints."""

from dataclasses import dataclass, replace

from numbra.frontend.arrays import Grey, Picture
from numbra.frontend.ball.flat_print import FlatPrint, flatten
from numbra.frontend.ball.outline import Outline, find_outlines
from numbra.frontend.ball.prints import PrintFinder, fits_beside, innermost
from numbra.frontend.ball.sphere import Sphere, cut_out, unwarp
from numbra.frontend.stopwatch import Stopwatch

MAX_TRIES = 4
QUICK_PRINTS = 2  # one print alone may be a misprint
TYPICAL_PRINT = 0.45  # its radius, in ball radii
GOOD_EDGE_SHARE = 0.85  # an outline that yields a print this whole is the right one
SURELY_ROUND = 0.5  # clutter fits a circle on fewer rays than this


@dataclass(frozen=True)
class BallView:
    """The chosen ball, with its flat prints as `faces`, nearest first. `rival` is another ball, just as complete."""

    outline: Outline
    sphere: Sphere
    unwarped: Grey
    faces: list[FlatPrint]
    rival: Outline | None

    @property
    def edge_share(self) -> float:
        return max((flat.place.edge_share for flat in self.faces), default=0)


class Viewer:
    """Looks at a frame, briefly or thoroughly. A print that both looks show is the same `FlatPrint` in both."""

    def __init__(self, frame: Picture, watch: Stopwatch) -> None:
        self._frame, self._watch, self._outlines = frame, watch, find_outlines(frame)
        self._seen: dict[Outline, tuple[BallView, PrintFinder]] = {}
        watch.lap("outline")

    def quick_search(self) -> BallView | None:
        """Return the clearest circle with no more than its two clearest prints."""
        return self._view(self._outlines[0], briefly=True) if self._outlines else None

    def full_search(self) -> BallView | None:
        """Return the most complete ball with all its prints, or None if there is no ball."""
        if not (outlines := self._outlines):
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
            views.append(self._view(outline, briefly=False))
            if views[-1].edge_share >= GOOD_EDGE_SHARE:
                break
        view = max(views, key=lambda view: view.edge_share)
        return view if view.faces or any(seen.solid or seen.completeness >= SURELY_ROUND for seen in outlines) else None

    def _view(self, outline: Outline, briefly: bool) -> BallView:
        if outline not in self._seen:
            sphere = cut_out(self._frame, outline)
            unwarped = unwarp(sphere)
            self._watch.lap("unwarp")
            blank = BallView(outline, sphere, unwarped, [], _rival(outline, self._outlines))
            self._seen[outline] = blank, PrintFinder(sphere, unwarped)
        view, finder = self._seen[outline]
        sphere, known = view.sphere, {flat.place: flat for flat in view.faces}
        loops = finder.clearest(QUICK_PRINTS) if briefly else innermost(finder.all(list(known)))
        self._watch.lap("prints")
        flats: list[FlatPrint] = []
        for loop in loops:
            if fits_beside(loop, [flat.place for flat in flats]) and (flat := known.get(loop) or flatten(sphere, loop)):
                flats.append(flat)
        view = replace(view, faces=sorted(flats, key=lambda flat: flat.place.tilt_deg))
        self._seen[outline] = view, finder
        self._watch.lap("ink")
        return view


def _rival(ball: Outline, outlines: list[Outline]) -> Outline | None:
    for other in outlines:
        apart = other.distance_to(ball) > 0.8 * (other.radius + ball.radius)
        if apart and other.radius > 0.75 * ball.radius and other.completeness > ball.completeness - 0.1:
            return other
    return None
