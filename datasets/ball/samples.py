"""Training samples for the four networks that read a ball, cut by the front end from rendered scenes."""

import cmath
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from numbra.datasets.ball.crops import scene_crops
from numbra.datasets.ball.stage import Placed, Scene
from numbra.datasets.ball.truth import JUNK_LABEL, TruePrint, true_prints
from numbra.datasets.crops import pick
from numbra.frontend.arrays import Array
from numbra.frontend.ball.digits import VIEW, judges_view
from numbra.frontend.ball.exposures import merge
from numbra.frontend.ball.glyphs import Ink, Proposals, pose_near
from numbra.frontend.ball.judgement import Kind
from numbra.frontend.ball.outline import RING, Circles, Outline, joined
from numbra.frontend.ball.sphere import MAP_SCALE, Pose, Sphere

SAME_BALL, OTHER_CIRCLE = 0.3, 0.45  # how far a circle is off, in its radii: in between it is left out
SAME_PRINT, OTHER_INK = 0.62, 0.95  # how far a proposal is from a print's middle, in digit heights
SPANS = (0.6, 2.3)  # of a proposal from which a print can be found, in digit heights
BLOTTED, CLEAR = 0.42, 0.68  # clarities: under the first no eye reads a print, and over the second most do
FALSE_CIRCLES, FALSE_CIRCLES_A_BALL = 8, 5
LEAST_VISIBLE = 0.3  # of a ball
LEAST_PX, MOST_BALLS = 20, 4  # the radius from which prints are taken from a ball, and from how many in a scene
_DISC = np.sqrt((np.arange(48) + 0.5) / 48) * np.exp(2.39996j * np.arange(48))  # points spread evenly over a ball

Locate = Callable[[list[Proposals]], list[list[Pose]]]


def _visible_shares(scene: Scene) -> list[float]:
    return [float(scene.shows(at, ball.centre + ball.radius * _DISC).mean()) for at, ball in enumerate(scene.balls)]


class Samples:
    """Gathers `rings`, `fans`, `views` and `crops`, with labels. `locate` is a finder, whose places get views."""

    def __init__(self, rng: np.random.Generator, locate: Locate | None = None) -> None:
        self._rng, self._locate = rng, locate
        self._parts: dict[str, list[Array]] = defaultdict(list)

    def arrays(self) -> dict[str, Array]:
        return {name: np.concatenate(parts) for name, parts in self._parts.items()}

    def add_prints(self, scene: Scene) -> None:
        frame, visible = merge(list(scene.exposures)), _visible_shares(scene)
        legible = [at for at, ball in enumerate(scene.balls) if visible[at] > LEAST_VISIBLE and ball.radius > LEAST_PX]
        for index in legible[-MOST_BALLS:]:
            self._add_ball(Sphere(frame, self._misfitted(scene.balls[index])), scene, index)
        if not scene.balls:
            x, y = self._rng.uniform(0.3, 0.7, 2) * len(frame)
            self._add_ball(Sphere(frame, Outline(x, y, 0.4 * len(frame))), scene, None)

    def add_crops(self, scene: Scene) -> None:
        for crop, label in scene_crops(scene, self._rng):
            self._parts["crops"].append(crop[None])
            self._parts["crops_labels"].append(np.array([label]))

    def add_known(self, sphere: Sphere, prints: list[TruePrint], views: int) -> None:
        """Add prints whose places are known, from a picture in which there may be others."""
        for true in prints:
            for spread in self._rng.choice((0.02, 0.05, 0.09), views).tolist():
                pose = true.pose.moved(self._noise(spread), self._noise(spread))
                self._add_view(sphere, pose, true.light, true.labels(pose))
        self._add_fans(Ink(sphere.map, prints[0].light).propose(), prints, junk=0)

    def _keep(self, name: str, inputs: Array, labels: object) -> None:
        self._parts[name].append(inputs)
        self._parts[f"{name}_labels"].append(np.array(labels, np.float32))

    def _noise(self, spread: float) -> complex:
        return complex(*self._rng.normal(0, spread, 2))

    def _skewed(self, grid: Array) -> Array:
        """Stretch a grid a little along any axis, as a lens does away from its centre."""
        return np.asarray(grid + self._noise(0.025) * grid.conj(), np.complex64)

    def _misfitted(self, placed: Placed) -> Outline:
        spread = 0.018 if self._rng.random() < 0.8 else 0.06
        centre, radius = (
            placed.centre + placed.radius * self._noise(spread),
            placed.radius * np.exp(self._rng.normal(0, spread)),
        )
        return Outline(centre.real, centre.imag, float(radius))

    def add_outlines(self, scene: Scene) -> None:
        rng, circles, visible = self._rng, Circles(merge(list(scene.exposures))), _visible_shares(scene)
        tried = self._proposed_circles(circles, FALSE_CIRCLES + FALSE_CIRCLES_A_BALL * min(len(scene.balls), 8))
        for at in rng.permutation(len(visible))[:10]:
            ball, share = scene.balls[at], visible[at]
            for spread in (0.02, 0.06, 0.14, 0.35) if share > LEAST_VISIBLE else ():
                tried.append(
                    (ball.centre + ball.radius * self._noise(spread), ball.radius * np.exp(rng.normal(0, spread)))
                )
            if rng.random() < share:  # the ring or disc of a print, which is the circle most like a ball
                size = ball.radius * ball.ball.print_radius * rng.uniform(0.9, 1.3)
                tried.append((complex(ball.project(ball.nearest_print, np.array(0j))[0]), size))
            if rng.random() < share:  # a circle that shares a stretch of its rim with the ball
                size = ball.radius * pick((rng.uniform(0.4, 0.7), rng.uniform(1.4, 2.8)), rng)
                tried.append((ball.centre + cmath.rect(size - ball.radius, rng.uniform(0, 2 * np.pi)), size))
        kept, labels = [], list[tuple[float, ...]]()
        for centre, radius in tried:
            fits = [((ball.centre - centre) / radius, np.log(ball.radius / radius)) for ball in scene.balls]
            errors = [np.hypot(abs(shift), growth) for shift, growth in fits]
            best = int(np.argmin(errors)) if errors else None
            if best is None or errors[best] > OTHER_CIRCLE:
                labels.append((0, 0, 0, 0, 0))
            elif errors[best] < SAME_BALL and visible[best] > LEAST_VISIBLE:
                labels.append((1, fits[best][0].real, fits[best][0].imag, fits[best][1], visible[best]))
            else:
                continue
            kept.append((centre, radius))
        if kept:
            centres, radii = map(np.array, zip(*kept, strict=True))
            self._keep(
                "rings", circles.rings(centres, radii, self._skewed(RING) if rng.random() < 0.5 else RING), labels
            )

    def _proposed_circles(self, circles: Circles, count: int) -> list[tuple[complex, float]]:
        """Return some of the front end's circles. The weak ones are many, and a few of them look much like balls."""
        best = list(zip(*circles.large(3), strict=True))
        weak = list(zip(*joined([voted.strong(60, 0) for voted in circles.of_each_size()]), strict=True))
        return best + [weak[at] for at in self._rng.permutation(len(weak))[:count]]

    def _add_ball(self, sphere: Sphere, scene: Scene, index: int | None) -> None:
        rng, prints = self._rng, [] if index is None else true_prints(scene, index, sphere)
        own = index is not None and scene.balls[index].ball.has_light_ink
        found: set[int] = set()
        for light in (own, not own) if own or rng.random() < 0.5 else (own,):
            proposals = Ink(sphere.map, light).propose()
            fitting = prints if light == own else []
            if not self._locate:
                self._add_fans(proposals, fitting)
            for pose in self._locate([proposals])[0] if self._locate else self._guesses(proposals):
                near = min(fitting, key=lambda true: true.pose.distance_to(pose), default=None)
                shift, change, _ = near.residual(pose) if near else (9j, 0j, False)
                reach = 0.7 if near and near.kind is Kind.PART else 0.5  # the digit that is left is off to one side
                if near and abs(shift) < reach and abs(change.real) < 0.4 and abs(change.imag) < 0.45:
                    labels = near.labels(pose) if near.clarity > BLOTTED else [JUNK_LABEL] * 4
                    self._add_view(sphere, pose, light, labels)
                    found.add(id(near))
                elif (abs(shift) > 0.7 or abs(change.real) > 0.55 or abs(change.imag) > 0.65) and rng.random() < 0.8:
                    self._add_view(sphere, pose, light, [JUNK_LABEL] * 4)
        for true in prints:
            if true.clarity > CLEAR and (id(true) not in found or rng.random() < 0.5):
                spread = 0.03 if rng.random() < 0.4 else 0.09
                pose = true.pose.moved(self._noise(spread), self._noise(spread))
                self._add_view(sphere, pose, true.light, true.labels(pose))
            if true.clarity > CLEAR and true.kind is Kind.PART:  # as it is seen once it is taken for a lone digit
                pose = true.clearest_glyph.moved(self._noise(0.03), self._noise(0.03))
                self._add_view(sphere, pose, true.light, true.labels(pose))

    def _guesses(self, proposals: Proposals) -> list[Pose]:
        """Return a pose on a random piece of ink, for want of a trained finder."""
        if not len(proposals) or self._rng.random() < 0.6:
            return []
        size = cmath.rect(self._rng.uniform(0.6, 1), self._rng.uniform(0, 2 * np.pi))
        at = self._rng.integers(len(proposals))
        return [pose_near(complex(proposals.points[at]), float(proposals.spans[at]), 0, size)]

    def _add_view(self, sphere: Sphere, pose: Pose, light: bool, labels: list[tuple[float, ...]]) -> None:
        self._keep("views", judges_view(sphere, pose, light, self._skewed(VIEW))[None], [labels])

    def _add_fans(self, proposals: Proposals, prints: list[TruePrint], junk: float = 0.4) -> None:
        kept, labels = [], list[tuple[float, ...]]()
        for index, (point, span) in enumerate(zip(proposals.points, proposals.spans / MAP_SCALE, strict=True)):
            apart = [true.pose.distance_to(Pose(point, 1)) for true in prints]
            near = prints[int(np.argmin(apart))].pose if prints else Pose(point + 9, 1)
            size = near.size * (1 + abs(near.centre) ** 2) / span
            if prints and min(apart) < SAME_PRINT and SPANS[0] < 1 / abs(size) < SPANS[1]:
                if prints[int(np.argmin(apart))].clarity < BLOTTED:
                    continue
                shift = (near.centre - point) / span
                labels.append((1, shift.real, shift.imag, np.log(abs(size)), cmath.phase(size)))
            elif self._rng.random() < junk and not (prints and min(apart) < OTHER_INK and 0.5 < 1 / abs(size) < 2.8):
                labels.append((0, 0, 0, 0, 0))
            else:
                continue
            kept.append(index)
        if kept:
            self._keep("fans", proposals[np.array(kept)].fans(), labels)
