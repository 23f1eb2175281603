"""Find the prints on a ball: the finder judges the ink that the front end proposes, and says how each lies."""

import math
from collections.abc import Sequence

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.ball.glyphs import FAN_ANGLES, Proposals, pose_near
from numbra.frontend.ball.sphere import Pose
from numbra.model.networks import Networks, PoseVotes
from numbra.odds import sigmoid

LEAST_LOGIT = -2.0  # of a proposal that is worth the judge's view
SAME_PRINT = 0.55  # in digit heights
LEAST_SIZE, MOST_SIZE = 0.04, 0.7  # of a pose: about half a digit's height, in ball radii
TURNS = np.exp(2j * np.pi * np.arange(0, FAN_ANGLES, 2) / FAN_ANGLES)  # the directions on which the finder votes
SAME_AXIS = 0.9  # the cosine between two directions
NEAR_AXIS = np.abs((TURNS * TURNS[:, None].conj()).real) > SAME_AXIS


def locate_prints(networks: Networks, balls: Sequence[Proposals]) -> list[list[Pose]]:
    """Return a pose for each likely print of each ball, the likeliest first. It may be upside down."""
    owners = [index for index, proposals in enumerate(balls) for _ in range(len(proposals))]
    if not owners:
        return [[] for _ in balls]
    votes = networks.finder(np.concatenate([proposals.fans() for proposals in balls]))
    order = np.argsort(-votes.logit)
    likely = order[votes.logit[order] > LEAST_LOGIT]
    points = np.concatenate([proposals.points for proposals in balls])[likely].tolist()
    spans = np.concatenate([proposals.spans for proposals in balls])[likely].tolist()
    poses = map(pose_near, points, spans, *_shifts_and_sizes(votes, likely))

    prints: list[list[list[tuple[float, Pose]]]] = [[] for _ in balls]
    for at, belief, pose in zip(likely.tolist(), sigmoid(votes.logit[likely]).tolist(), poses, strict=True):
        if LEAST_SIZE < abs(pose.size) < MOST_SIZE:
            groups = prints[owners[at]]
            group = next((group for group in groups if group[0][1].distance_to(pose) < SAME_PRINT), None)
            if group is None:
                groups.append([(belief, pose)])
            else:
                group.append((belief, pose))
    return [[_mean(group) for group in groups] for groups in prints]


def _shifts_and_sizes(votes: PoseVotes, chosen: Array) -> tuple[list[complex], list[complex]]:
    """Return the mean of each proposal's votes over the directions near its best axis, both ways up."""
    directions = votes.direction_logits[chosen]
    shares = np.exp(directions - directions.max(1, keepdims=True))
    half = len(TURNS) // 2
    shares *= NEAR_AXIS[(shares[:, :half] + shares[:, half:]).argmax(1)]
    shares /= shares.sum(1, keepdims=True)
    axes = np.sqrt(shares @ TURNS**2)
    shifts = (shares * votes.shifts[chosen]) @ TURNS
    sizes = np.exp((shares * votes.log_heights[chosen]).sum(1)) * axes / np.abs(axes)
    return shifts.tolist(), sizes.tolist()


def _mean(group: list[tuple[float, Pose]]) -> Pose:
    """Return the mean of the poses that agree with the first on the print's axis."""
    first = group[0][1].size
    alike = [
        (belief, pose) for belief, pose in group if abs((pose.size / first).real) > SAME_AXIS * abs(pose.size / first)
    ]
    total = sum(belief for belief, _ in alike)
    centre = sum(belief * pose.centre for belief, pose in alike) / total
    size = sum(belief * pose.size * math.copysign(1, (pose.size / first).real) for belief, pose in alike) / total
    return Pose(centre, size)
