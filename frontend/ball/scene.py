"""The entry to the ball front end, for reading, harvesting and training crops alike."""

from collections.abc import Sequence

from numbra.errors import ImageError
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.emptiness import is_empty
from numbra.frontend.ball.exposures import are_alike, differ_in_colour, has_moved, ink_differs, is_dark, merge
from numbra.frontend.ball.outline import Circles, Outline
from numbra.frontend.ball.sphere import Pose, Sphere, flatten_prints, square_grid
from numbra.frontend.image import Source, load_photo, name_of, resize
from numbra.frontend.stopwatch import Stopwatch

ENOUGH_PX = 1600  # the smallest ball that is looked for then spans 80
DIGITS = square_grid(24, 16)  # a print's digits, and little else


class BallScene:
    """One or two exposures, loaded and merged. Outlines are in the pixels of `merged`, each `zoom` of the original's.

    Example:
        >>> scene = BallScene(["a.png", "b.png"])
        >>> centres, radii = scene.circles.large(12)
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        self.watch = Stopwatch()
        self.exposures, self.zoom = _load_exposures(sources)
        self.watch.lap("exposures")
        self.merged, self.is_dark = merge(self.exposures), is_dark(self.exposures)
        self.circles = Circles(self.merged)
        self.watch.lap("merge")

    def unwarp(self, outline: Outline) -> Sphere:
        return Sphere(self.merged, outline)

    def is_empty(self) -> bool:
        return is_empty(self.exposures)

    def differs_in_colour(self, outline: Outline) -> bool:
        return differ_in_colour(self.exposures[0], self.exposures[-1], outline.centre, outline.radius)

    def prints_differ(self, outline: Outline, poses: Sequence[Pose]) -> bool:
        """Return whether the ink of these prints differs between the exposures in a way that glare may not explain."""
        if len(self.exposures) == 1 or not poses:
            return False
        spheres = [Sphere(frame, outline) for frame in self.exposures]
        flat = flatten_prints(spheres * len(poses), [pose for pose in poses for _ in spheres], DIGITS)
        return any(map(ink_differs, flat[::2], flat[1::2]))

    def has_changed(self, outline: Outline) -> bool:
        """Return whether a ball differs between the exposures by more than its glare."""
        if len(self.exposures) == 1:
            return False
        first, second = self.exposures
        if self.differs_in_colour(outline):
            return True
        if are_alike(first, second):
            return False
        return has_moved(*(Sphere(frame, outline).grey for frame in self.exposures))


def _load_exposures(sources: Sequence[Source]) -> tuple[list[Picture], float]:
    photos = [load_photo(source, ENOUGH_PX) for source in sources]
    first, last = photos[0], photos[-1]
    if first.size != last.size:
        names = map(name_of, sources)
        sizes = [f"{name} is {photo.size[0]}×{photo.size[1]}" for name, photo in zip(names, photos, strict=True)]
        raise ImageError(f"two exposures must have the same size, but {sizes[0]} and {sizes[1]}")
    # Large pictures in different formats may have been shrunk by different amounts.
    if first.pixels.shape[:2] != last.pixels.shape[:2]:
        return [first.pixels, resize(last.pixels, first.pixels.shape[1::-1])], first.shrunk_by
    return [photo.pixels for photo in photos], first.shrunk_by
