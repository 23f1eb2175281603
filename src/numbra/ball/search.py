"""Read one ball: dark ink before light, and near prints before far ones, until the verdict is beyond doubt."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from numbra.ball.decision import NO_PRINT, Verdict, decide
from numbra.ball.evidence import PrintEvidence, judge_prints, read_prints
from numbra.ball.locating import SAME_PRINT, locate_prints
from numbra.ball.method import Method
from numbra.frontend.ball.glyphs import Proposals, propose_glyphs
from numbra.frontend.ball.judgement import Kind
from numbra.frontend.ball.outline import Outline
from numbra.frontend.ball.scene import BallScene
from numbra.frontend.ball.sphere import Pose, Sphere
from numbra.model.networks import Networks

FIRST_PROPOSALS, MOST_PROPOSALS = 12, 48
FIRST_PRINTS, MOST_PRINTS = 2, 7
OBVIOUS = 2.5  # the evidence from each of two prints after which no third could change the verdict
SURELY_INK = 0.02  # a print with less chance than this of being junk shows whether the ball's ink is dark or light


@dataclass
class BallView:
    """One ball, with all that was tried on it."""

    sphere: Sphere
    verdict: Verdict
    proposals: list[Proposals] = field(default_factory=list)
    prints: list[PrintEvidence] = field(default_factory=list)

    @property
    def outline(self) -> Outline:
        return self.sphere.outline

    def decide(self, method: Method) -> Verdict:
        real = [seen for seen in self.prints if seen.judged.is_print]
        return decide(real[:1] if method.nearest else self.prints, self.outline, method.rules)


def search(scene: BallScene, outline: Outline, method: Method) -> BallView:
    sphere, watch = scene.unwarp(outline), scene.watch
    view = BallView(sphere, NO_PRINT)
    for light in (False, True):
        view.proposals.append(propose_glyphs(sphere.map, light))
        watch.lap("proposals")
        for batch in _batches(method.networks, sphere, view.proposals[-1]):
            watch.lap("finder")
            judged = judge_prints(method.networks, sphere, batch, light)
            watch.lap("judge")
            if judged:
                view.prints = _distinct(
                    view.prints + read_prints(sphere, judged, method.recognizer, method.veto, watch)
                )
                view.verdict = view.decide(method)
                watch.lap("decision")
            if not method.exhaustive and _is_obvious(view.verdict):
                return view
        if any(seen.judged.kinds[Kind.JUNK] < SURELY_INK for seen in view.prints):
            break
    return view


def _batches(networks: Networks, sphere: Sphere, proposals: Proposals) -> Iterator[list[Pose]]:
    """Yield the two likeliest prints among the nearest ink, and then, if they are asked for, the others."""
    near = locate_prints(networks, sphere, proposals[:FIRST_PROPOSALS])
    yield (first := near[:FIRST_PRINTS])
    others: list[Pose] = []
    for pose in near[FIRST_PRINTS:] + locate_prints(networks, sphere, proposals[FIRST_PROPOSALS:MOST_PROPOSALS]):
        if all(known.distance_to(pose) > SAME_PRINT for known in first + others):
            others.append(pose)
    yield others[: MOST_PRINTS - len(first)]


def _distinct(prints: list[PrintEvidence]) -> list[PrintEvidence]:
    """Return the prints, nearest first. Two views of one print are not two opinions, so only the likelier is kept."""
    kept: list[PrintEvidence] = []
    for seen in sorted(prints, key=lambda seen: seen.judged.kinds[Kind.JUNK]):
        if all(other.judged.pose.distance_to(seen.judged.pose) > 2 * SAME_PRINT for other in kept):
            kept.append(seen)
    return sorted(kept, key=lambda seen: seen.judged.pose.tilt_deg)


def _is_obvious(verdict: Verdict) -> bool:
    if not verdict.reading.accepted or verdict.features["second print"] ** 2 < OBVIOUS:
        return False
    return not verdict.way_features or verdict.way_features["marks that agree"] > 1.5
