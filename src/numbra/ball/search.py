"""Read balls: dark ink before light, and near prints before far ones, until each verdict is beyond doubt.

All the balls of a picture take each step together, so that each network runs on one batch.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from numbra.ball.decision import NO_PRINT, Verdict, decide
from numbra.ball.evidence import PrintEvidence, cut_prints, judge_prints, read_prints
from numbra.ball.locating import SAME_PRINT, locate_prints
from numbra.ball.method import Method
from numbra.frontend.ball.glyphs import CUTS, Ink, Proposals
from numbra.frontend.ball.judgement import Kind
from numbra.frontend.ball.outline import Outline
from numbra.frontend.ball.scene import BallScene
from numbra.frontend.ball.sphere import Pose, Sphere
from numbra.frontend.stopwatch import Stopwatch

FIRST_PROPOSALS, MOST_PROPOSALS = 8, 48
FIRST_PRINTS, MOST_PRINTS = 2, 7
OBVIOUS = 2.5  # the evidence from each of two prints after which no third could change the verdict
SURELY_INK = 0.02  # a print with less chance than this of being junk shows whether the ball's ink is dark or light
ON_A_PRINT = 0.9  # in digit heights from its middle: ink that is this near is one of its digits, or its mark
CLEAR_OF_RIM = 0.92  # in radii: a circle may be a little too large, and take in ink that is not on its ball


@dataclass(eq=False)
class BallView:
    """One ball, with all that was tried on it. Ink within the circles `in_front` of it is another ball's."""

    sphere: Sphere
    in_front: Sequence[Outline] = ()
    verdict: Verdict = NO_PRINT
    proposals: list[Proposals] = field(default_factory=list)
    prints: list[PrintEvidence] = field(default_factory=list)

    @property
    def outline(self) -> Outline:
        return self.sphere.outline

    def decide(self, method: Method) -> Verdict:
        real = [seen for seen in self.prints if seen.judged.is_print]
        return decide(real[:1] if method.nearest else self.prints, self.outline, method.rules)


def search(scene: BallScene, balls: Sequence[Outline], others: Sequence[Outline], method: Method) -> list[BallView]:
    """Return a view of each of `balls`. Some of the `others` in the picture may be in front of them."""
    views = [BallView(scene.unwarp(ball), _in_front_of(ball, others)) for ball in balls]
    for light in (False, True):
        if unread := [view for view in views if not _has_shown_its_ink(view)]:
            _search_ink(unread, light, method, scene.watch)
    return views


def _in_front_of(ball: Outline, others: Sequence[Outline]) -> list[Outline]:
    """Of two balls whose circles cross, the one that shows more of itself is taken to be in front."""
    return [other for other in others if other.visible > ball.visible and other.crosses(ball)]


def _search_ink(views: list[BallView], light: bool, method: Method, watch: Stopwatch) -> None:
    """Read the two likeliest prints among the nearest ink, and then the others of each ball that is still in doubt."""
    inks = {view: Ink(view.sphere.map, light) for view in views}
    near = _locate(
        {view: _unread(view, ink.propose(CUTS[:1]))[:FIRST_PROPOSALS] for view, ink in inks.items()}, method, watch
    )
    _read({view: poses[:FIRST_PRINTS] for view, poses in near.items()}, light, method, watch)

    doubtful = [view for view in views if method.exhaustive or not _is_obvious(view.verdict)]
    if not doubtful:
        return
    far = _locate({view: _unread(view, inks[view].propose())[:MOST_PROPOSALS] for view in doubtful}, method, watch)
    _read({view: _new_poses(poses, near[view][:FIRST_PRINTS]) for view, poses in far.items()}, light, method, watch)


def _unread(view: BallView, proposals: Proposals) -> Proposals:
    """Return the proposals that lie neither on a print that has been read, nor on a ball in front."""
    read = [seen.judged.pose for seen in view.prints if seen.judged.kinds[Kind.JUNK] < SURELY_INK]
    if not read and not view.in_front:
        return proposals
    points = proposals.points
    wanted = np.ones(len(points), bool)
    for pose in read:
        wanted &= np.abs(pose.from_map(points)) > ON_A_PRINT
    places = view.sphere.to_frame(points) if view.in_front else points
    for ball in view.in_front:
        wanted &= np.abs(places - ball.centre) > CLEAR_OF_RIM * ball.radius
    return proposals[wanted]


def _locate(proposed: dict[BallView, Proposals], method: Method, watch: Stopwatch) -> dict[BallView, list[Pose]]:
    for view, proposals in proposed.items():
        view.proposals.append(proposals)
    watch.lap("proposals")
    poses = locate_prints(method.networks, list(proposed.values()))
    watch.lap("finder")
    return dict(zip(proposed, poses, strict=True))


def _new_poses(poses: list[Pose], tried: list[Pose]) -> list[Pose]:
    new = [pose for pose in poses if all(known.distance_to(pose) > SAME_PRINT for known in tried)]
    return new[: MOST_PRINTS - len(tried)]


def _read(located: dict[BallView, list[Pose]], light: bool, method: Method, watch: Stopwatch) -> None:
    """Add the prints at some poses to their balls, and decide on those again."""
    judged = judge_prints(method.networks, [(view.sphere, pose) for view in located for pose in located[view]], light)
    watch.lap("judge")
    crops = cut_prints(judged, light)
    watch.lap("crops")
    found: dict[Sphere, list[PrintEvidence]] = {view.sphere: [] for view in located}
    for seen in read_prints(judged, crops, method.recognizer, method.veto):
        found[seen.judged.sphere].append(seen)
    watch.lap("scores")
    for view in located:
        if found[view.sphere]:
            view.prints = _distinct(view.prints + found[view.sphere])
            view.verdict = view.decide(method)
    watch.lap("decision")


def _distinct(prints: list[PrintEvidence]) -> list[PrintEvidence]:
    """Return the prints, nearest first. Two views of one print are not two opinions, so only the likelier is kept."""
    kept: list[PrintEvidence] = []
    for seen in sorted(prints, key=lambda seen: seen.judged.kinds[Kind.JUNK]):
        if all(other.judged.pose.distance_to(seen.judged.pose) > 2 * SAME_PRINT for other in kept):
            kept.append(seen)
    return sorted(kept, key=lambda seen: seen.judged.pose.tilt_deg)


def _has_shown_its_ink(view: BallView) -> bool:
    return _is_obvious(view.verdict) or any(seen.judged.kinds[Kind.JUNK] < SURELY_INK for seen in view.prints)


def _is_obvious(verdict: Verdict) -> bool:
    if not verdict.reading.accepted or verdict.features["second print"] ** 2 < OBVIOUS:
        return False
    return not verdict.way_features or verdict.way_features["marks that agree"] > 1.5
