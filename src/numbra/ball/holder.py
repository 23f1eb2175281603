"""Find the ball that is being shown to a camera, and tell when the holder is empty. Balls further back do not count."""

import cv2
import numpy as np

from numbra.ball.finding import BALL, choose_balls, find_outlines_from, main_ball, overlap
from numbra.frontend.arrays import Array, Picture
from numbra.frontend.ball.outline import Outline
from numbra.frontend.ball.scene import BallScene
from numbra.frontend.image import resize, shrink, to_colour
from numbra.model.print_judge import PrintJudge

LEAST_RADIUS, USUAL_RADIUS = 0.09, 0.2  # of the view's shorter side
FAR, FAR_REST_S = 0.7, 0.8  # a ball under this share of the usual radius must rest for this long
SAME_PLACE = 0.4  # in radii
PATCH_PX, PATCH_RADII = 40, 1.3  # the side of the square in the middle of a ball by which changes are noticed
CHANGE, CHANGED_SHARE = 0.25, 0.012  # of the patch's mean level, and of its pixels
EMPTY_S, EMPTY_LIKENESS = 0.6, 0.06  # how long a holder must look the same to be empty, and the median change allowed


def is_near(one: Outline, other: Outline, radii: float = SAME_PLACE) -> bool:
    return abs(one.centre - other.centre) + abs(one.radius - other.radius) < radii * other.radius


def patch_of(picture: Picture, ball: Outline) -> Array:
    """Return the middle of a ball, small, in colour, and without the flicker of the lamps."""
    side = max(round(PATCH_RADII * ball.radius), 2)
    middle = shrink(cv2.getRectSubPix(picture, (side, side), (ball.x, ball.y)), PATCH_PX)
    levels = cv2.blur(to_colour(resize(middle, (PATCH_PX, PATCH_PX))), (2, 2)) + np.float32(20)
    return np.asarray(levels / levels.mean())


def differ(one: Array, other: Array) -> bool:
    return bool(np.mean(np.abs(one - other).max(2) > CHANGE) > CHANGED_SHARE)


class Holder:
    """Learns where balls are shown. Pictures and outlines are in the pixels of a scene's `merged`."""

    def __init__(self, judge: PrintJudge) -> None:
        self._judge = judge
        self._place: Outline | None = None
        self._picture: Picture | None = None  # when the last ball was shown
        self._still: tuple[float, Picture] | None = None
        self._empty: Picture | None = None  # before the last ball came
        self._lately_empty: Picture | None = None

    def find(self, scene: BallScene, expected: Outline | None) -> tuple[Outline | None, list[Outline]]:
        """Return the ball in the holder, or else one that stands out and is new, and the circles that were tried."""
        known = [place for place in (self._place, expected) if place]
        least = LEAST_RADIUS * min(scene.merged.shape[:2])
        outlines = find_outlines_from(scene, self._judge, known, least)
        outlines = [ball for ball in outlines if ball.radius > least]
        # A ball that was there a moment ago is not the disc on a larger one, unless that one is the likelier.
        followed = [ball for ball in outlines if ball.belief > BALL and any(is_near(ball, place) for place in known)]
        surest = max(followed, key=lambda ball: ball.belief, default=None)
        outlines = [each for each in outlines if not (surest and overlap(each, surest) and each.belief < surest.belief)]
        balls = choose_balls(outlines, BALL)
        held = [ball for ball in balls if self._place and is_near(ball, self._place)]
        balls = [ball for ball in balls if ball in held or not self._is_scenery(scene.merged, ball)]
        if not balls:
            return None, outlines
        main, stands_out = main_ball(balls, scene.merged.shape)
        if held and main.radius < 1.3 * held[0].radius:
            return held[0], outlines
        return main if stands_out else None, outlines

    def rest_needed_s(self, ball: Outline, shape: tuple[int, ...]) -> float:
        """Return how long a ball must lie still, beyond its first looks.

        A small one may be at the top of its flight.
        """
        usual = self._place.radius if self._place else USUAL_RADIUS * min(shape[:2])
        return FAR_REST_S * (ball.radius < FAR * usual)

    def shows(self, picture: Picture, ball: Outline) -> None:
        """Take note of a ball that has come to rest."""
        self._place, self._picture, self._still = ball, picture, None
        self._empty = self._empty if self._lately_empty is None else self._lately_empty

    def is_empty(self, picture: Picture, time_s: float) -> bool:
        """Take a picture with no ball. Return whether it looks as the holder did before, and not as a hand over it."""
        if not self._still or not self._alike(picture, self._still[1]):
            self._still = time_s, picture
        if time_s - self._still[0] < EMPTY_S:
            return False
        self._lately_empty = picture
        return self._empty is not None and self._alike(picture, self._empty)

    def still_there(self) -> None:
        """Take note that the last ball has not left, so whatever hid it was not the empty holder."""
        self._lately_empty = self._still = None

    def _alike(self, one: Picture, other: Picture) -> bool:
        height, width = one.shape[:2]
        place = self._place or Outline(width / 2, height / 2, min(width, height) / 4)
        change = np.abs(patch_of(one, place) - patch_of(other, place))
        return one.shape == other.shape and bool(np.median(change.max(2)) < EMPTY_LIKENESS)

    def _is_scenery(self, picture: Picture, ball: Outline) -> bool:
        """Return whether a ball lay there already, while another was shown."""
        before = self._picture
        return before is not None and not differ(patch_of(picture, ball), patch_of(before, ball))
