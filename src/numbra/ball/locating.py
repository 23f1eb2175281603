"""Find the prints on a ball: the finder judges the ink that the front end proposes, and says how each lies."""

import math

import numpy as np

from numbra.frontend.ball.glyphs import Proposals, fans
from numbra.frontend.ball.sphere import Pose, Sphere
from numbra.model.networks import Networks

LEAST_LOGIT = -2.0  # of a proposal that is worth the judge's view
SAME_PRINT = 0.55  # in digit heights
LEAST_SIZE, MOST_SIZE = 0.04, 0.7  # of a pose: about half a digit's height, in ball radii


def locate_prints(networks: Networks, sphere: Sphere, proposals: Proposals) -> list[Pose]:
    """Return a pose for each likely print, the likeliest first. It may be upside down."""
    if not len(proposals):
        return []
    votes = networks.finder(fans(sphere.map, proposals))
    (likely,) = np.nonzero(votes.logit > LEAST_LOGIT)
    directions = votes.direction_logits[likely]
    turns = np.exp(2j * np.pi * np.arange(directions.shape[1]) / directions.shape[1])

    # Average over the directions near the best axis, both ways up.
    shares = np.exp(directions - directions.max(1, keepdims=True))
    folded = shares + np.roll(shares, len(turns) // 2, 1)
    shares *= np.abs((turns * turns[folded.argmax(1), None].conj()).real) > 0.9
    shares /= shares.sum(1, keepdims=True)
    axes = np.sqrt(shares @ turns**2)
    shifts = (shares * votes.shifts[likely]) @ turns
    sizes = np.exp((shares * votes.log_heights[likely]).sum(1)) * axes / np.abs(axes)

    groups: list[list[tuple[float, Pose]]] = []
    for at in np.argsort(-votes.logit[likely]).tolist():
        pose = proposals.pose(int(likely[at]), complex(shifts[at]), complex(sizes[at]))
        if LEAST_SIZE < abs(pose.size) < MOST_SIZE:
            group = next((group for group in groups if group[0][1].distance_to(pose) < SAME_PRINT), None)
            if group is None:
                groups.append(group := [])
            group.append((1 / (1 + math.exp(-votes.logit[likely[at]])), pose))
    return [_mean(group) for group in groups]


def _mean(group: list[tuple[float, Pose]]) -> Pose:
    """Return the mean of the poses that agree with the first on the print's axis."""
    first = group[0][1].size
    alike = [(belief, pose) for belief, pose in group if abs((pose.size / first).real) > 0.9 * abs(pose.size / first)]
    total = sum(belief for belief, _ in alike)
    centre = sum(belief * pose.centre for belief, pose in alike) / total
    size = sum(belief * pose.size * math.copysign(1, (pose.size / first).real) for belief, pose in alike) / total
    return Pose(centre, size)
