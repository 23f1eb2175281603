"""Find the balls in a frame: the outline network judges and corrects the circles that the front end proposes."""

import math

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.ball.outline import Outline, overlap
from numbra.frontend.ball.scene import BallScene
from numbra.model.networks import Networks

FIRST_CIRCLES, LARGE_CIRCLES = 3, 16
WORTH_CORRECTING, WORTH_READING, BALL, CERTAIN = 0.02, 0.1, 0.5, 0.999  # beliefs
CORRECTIONS = 3
SETTLED = 0.035  # in radii: a circle that was moved by less needs no further correction
SAME_BALL = 0.2  # in radii
DOUBTS = 8  # a circle within another is the ring of a print, unless the outer one is this many times as doubtful
SPECK = 0.2  # in radii of a circle: one within it that is this small is a hot spot, or the hole in a digit
FILLING, CLOSE_UP = 0.33, 0.17  # radii, in the frame's longer side, that leave no room for any rival, or a small one
RIVAL = 0.85  # of the main ball's prominence


def find_all_outlines(scene: BallScene, networks: Networks) -> list[Outline]:
    """Return the circles of every size that may be balls. They may overlap."""
    large = judge_circles(scene, networks, *scene.circles.large(LARGE_CIRCLES))
    return large + judge_circles(scene, networks, *scene.circles.small())


def find_main_outlines(scene: BallScene, networks: Networks) -> list[Outline]:
    """Return the circles that may be the main ball or its rivals. The search widens while there is room for one."""
    shape = scene.merged.shape

    def has_one_of(share: float, least_belief: float) -> bool:
        return any(
            ball.belief > least_belief and ball.radius * ball.visible > share * max(shape[:2]) for ball in outlines
        )

    outlines = judge_circles(scene, networks, *scene.circles.filling())
    if has_one_of(FILLING, CERTAIN):
        return outlines
    centres, radii = scene.circles.large(2 * LARGE_CIRCLES)
    usual = 1 + LARGE_CIRCLES  # the circle that fills the frame comes first
    outlines = judge_circles(scene, networks, centres[:FIRST_CIRCLES], radii[:FIRST_CIRCLES])
    if not has_one_of(FILLING, CERTAIN):
        outlines += judge_circles(scene, networks, centres[FIRST_CIRCLES:usual], radii[FIRST_CIRCLES:usual])
    middle = complex(shape[1], shape[0]) / 2
    if not any(ball.belief > CERTAIN and abs(ball.centre - middle) < ball.radius for ball in outlines):
        # A ball that others overlap gets few votes.
        outlines += judge_circles(scene, networks, centres[usual:], radii[usual:])
    if not has_one_of(CLOSE_UP, BALL):
        outlines += judge_circles(scene, networks, *scene.circles.small())
    return outlines


def judge_circles(scene: BallScene, networks: Networks, centres: Array, radii: Array) -> list[Outline]:
    """Return the circles that may be balls, each corrected to fit, and with its belief."""
    found: list[Outline] = []
    for correction in range(CORRECTIONS):
        if not len(radii):
            break
        fit = networks.outline(scene.circles.rings(centres, radii))
        centres, radii = centres + radii * fit.shift, radii * np.exp(np.clip(fit.growth, -0.5, 0.5))
        belief = fit.probability
        settled = (np.abs(fit.shift) + np.abs(fit.growth) < SETTLED) | (correction == CORRECTIONS - 1)
        kept = _distinct(centres, radii, np.lexsort((-belief, ~(settled & (belief > BALL)))), belief > WORTH_CORRECTING)
        for at in kept[settled[kept]].tolist():
            share = min(max(float(fit.visible[at]), 0), 1)
            found.append(Outline(centres[at].real, centres[at].imag, float(radii[at]), float(belief[at]), share))
        centres, radii = centres[kept[~settled[kept]]], radii[kept[~settled[kept]]]
    scene.watch.lap("outline")
    return found


def _distinct(centres: Array, radii: Array, order: Array, wanted: Array) -> Array:
    """Return the indices of the wanted circles, in order, without those that repeat an earlier one."""
    order = order[wanted[order]]
    if len(order) < 2:
        return np.asarray(order)
    centres, radii = centres[order], radii[order]
    same = np.abs(centres - centres[:, None]) + np.abs(radii - radii[:, None]) < SAME_BALL * radii
    return np.asarray(order[~np.tril(same, -1).any(1)])


def other_fits(ball: Outline, outlines: list[Outline], balls: list[Outline]) -> list[Outline]:
    """Return the circles that lie on one of the `balls` and on no other, the likeliest first."""
    near = [other for other in outlines if other.belief > WORTH_READING and overlap(ball, other) and other != ball]
    own = [other for other in near if not any(overlap(each, other) for each in balls if each != ball)]
    return sorted(own, key=lambda other: -other.belief)


def _holds(outer: Outline, inner: Outline) -> bool:
    """Return whether a circle is a ring or a disc on a likely ball."""
    larger = outer.radius > 1.55 * inner.radius and outer.belief > BALL
    return (
        larger and overlap(outer, inner) and (_is_speck(inner, outer) or 1 - outer.belief < DOUBTS * (1 - inner.belief))
    )


def _is_heap(circle: Outline, balls: list[Outline]) -> bool:
    """Return whether a circle lies around two smaller balls that are not one and the same."""
    within = [ball for ball in balls if ball.radius < circle.radius and overlap(circle, ball)]
    return any(not overlap(within[0], ball) for ball in within)


def _is_speck(small: Outline, large: Outline) -> bool:
    return small.radius < SPECK * large.radius


def choose_balls(outlines: list[Outline], least: float) -> list[Outline]:
    """Return circles that do not overlap. The ring of a print gives way to a likely ball around it."""
    certain = [outline for outline in outlines if outline.belief > CERTAIN]
    likely = [
        each for each in outlines if each.belief > CERTAIN or (each.belief > least and not _is_heap(each, certain))
    ]
    balls: list[Outline] = []
    for outline in sorted(likely, key=lambda outline: -outline.belief):
        within = any(_holds(other, outline) for other in likely)
        if not within and not any(overlap(ball, outline) and not _is_speck(ball, outline) for ball in balls):
            balls.append(outline)
    return balls


def main_ball(balls: list[Outline], shape: tuple[int, ...]) -> tuple[Outline, bool]:
    """Return the ball that is largest, most in view and most central, and whether it stands out from the others."""
    middle = complex(shape[1], shape[0]) / 2

    def size(ball: Outline) -> float:
        return ball.radius * ball.visible

    def prominence(ball: Outline) -> float:
        return size(ball) * math.sqrt(ball.belief) * (1 - 0.5 * abs(ball.centre - middle) / abs(middle))

    main, *others = sorted(balls, key=prominence, reverse=True)
    others = [other for other in others if other.belief > BALL]
    rivals = (prominence(other) > RIVAL * prominence(main) for other in others)
    equals = sum(size(other) > RIVAL * size(main) for other in others)
    return main, not any(rivals) and equals < 2
