"""Find the balls in a frame: the outline network judges and corrects the circles that the front end proposes."""

import math

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.ball.lettering import find_lettering
from numbra.frontend.ball.outline import NEAREST_BALLS, Outline, joined, overlap
from numbra.frontend.ball.scene import BallScene
from numbra.model.networks import Networks
from numbra.odds import logit

FIRST_CIRCLES, LARGE_CIRCLES = 3, 16
WORTH_CORRECTING, WORTH_READING, BALL, SURE, CERTAIN = 0.05, 0.1, 0.5, 0.99, 0.999  # beliefs
CORRECTIONS = 3
SETTLED = 0.035  # in radii: a circle that was moved by less needs no further correction
SETTLED_IF_CERTAIN = 0.1  # the same for a certain ball, which one correction fits as well as two
SAME_BALL, OTHER_BALL = 0.2, 0.35  # in radii, of place and size together
MOST_ODDS = 9.0  # of a circle: the network is not right more often than this says
SIZE_ODDS = 2.0  # that a circle gains by being e times as large
LARGER = 1.3  # in radii
PLAIN = 0.45  # the share of the best circle's votes from which a circle is judged, though no ink proposes it
FACING = 0.8  # in radii from a ball's centre: a glyph that lies further out is not legible
BALL_SPANS = (1.1, 4.5)  # a ball's radius, in spans of one of its glyphs
CIRCLES_A_GLYPH = 2  # of each size
FILLING, CLOSE_UP = 0.33, 0.17  # radii, in the frame's longer side, that leave no room for any rival, or a small one
RIVAL = 0.85  # of the main ball's prominence


def find_all_outlines(scene: BallScene, networks: Networks) -> list[Outline]:
    """Return the circles of every size that may be balls. They may overlap.

    The best-voted circles come first, from large to small. Then the ink that no sure ball explains proposes weak ones.
    """
    outlines = judge_circles(scene, networks, *scene.circles.filling())
    sure, weak = choose_balls(outlines, SURE), []
    for size, voted in enumerate(scene.circles.of_each_size()):
        centres, radii = voted.strong(LARGE_CIRCLES * 4**size, PLAIN)
        outlines += judge_circles(scene, networks, *unexplained(centres, radii, sure))
        sure = choose_balls(outlines, SURE)
        weak.append((voted.centres[len(radii) :], voted.radii[len(radii) :]))
    middles, spans = unexplained(*find_lettering(scene.merged), sure)
    proposed = [_around_ink(*unexplained(*circles, sure), middles, spans) for circles in weak]
    return outlines + judge_circles(scene, networks, *joined(proposed))


def unexplained(centres: Array, radii: Array, balls: list[Outline]) -> tuple[Array, Array]:
    """Leave out the circles on known balls. One that is far larger may be the ball whose disc was taken for one."""
    known_centres = np.array([ball.centre for ball in balls], complex)[:, None]
    known_radii = np.array([ball.radius for ball in balls])[:, None]
    on_a_ball = (np.abs(centres - known_centres) < NEAREST_BALLS * known_radii) & (radii < LARGER * known_radii)
    wanted = ~on_a_ball.any(0)
    return centres[wanted], radii[wanted]


def _around_ink(centres: Array, radii: Array, middles: Array, spans: Array) -> tuple[Array, Array]:
    """Return, for each glyph, the first few circles that could be the ball on which it is printed."""
    sizes = radii / spans[:, None]
    fits = (np.abs(middles[:, None] - centres) < FACING * radii) & (sizes > BALL_SPANS[0]) & (sizes < BALL_SPANS[1])
    chosen = (fits & (fits.cumsum(1) <= CIRCLES_A_GLYPH)).any(0)
    return centres[chosen], radii[chosen]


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
        moved = np.abs(fit.shift) + np.abs(fit.growth)
        settled = (moved < np.where(belief > CERTAIN, SETTLED_IF_CERTAIN, SETTLED)) | (correction == CORRECTIONS - 1)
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


def runners_up(outlines: list[Outline], balls: list[Outline]) -> list[Outline]:
    """Return the best of the circles that lost to a doubtful one among the `balls`, which may have swallowed them."""
    doubtful = [ball for ball in balls if ball.belief <= SURE]
    lost = [other for other in outlines if any(overlap(other, ball) for ball in doubtful)]
    return choose_balls([other for other in lost if not any(_is_taken(other, ball) for ball in balls)], WORTH_READING)


def _is_taken(circle: Outline, ball: Outline) -> bool:
    return overlap(circle, ball) if ball.belief > SURE else circle.radii_from(ball) < OTHER_BALL


def choose_balls(outlines: list[Outline], least: float) -> list[Outline]:
    """Return the best circles that do not overlap. Size counts too, as the disc of a print looks much like a ball."""
    ranked = sorted((outline for outline in outlines if outline.belief > least), key=_merit, reverse=True)
    if len(ranked) < 2:
        return ranked
    centres = np.array([outline.centre for outline in ranked])
    radii = np.array([outline.radius for outline in ranked])
    is_free, balls = np.ones(len(ranked), bool), []
    for at, outline in enumerate(ranked):
        if is_free[at]:
            balls.append(outline)
            is_free &= np.abs(centres - outline.centre) >= NEAREST_BALLS * np.maximum(radii, outline.radius)
    return balls


def _merit(outline: Outline) -> float:
    return logit(outline.belief, MOST_ODDS) + SIZE_ODDS * math.log(outline.radius)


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
