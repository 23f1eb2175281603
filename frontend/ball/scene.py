"""The entry to the ball front end, for reading, harvesting and training crops alike."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from numbra.errors import ImageError
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.emptiness import is_empty
from numbra.frontend.ball.exposures import are_alike, has_moved, is_dark, merge, whiteness
from numbra.frontend.ball.sphere import cut_out
from numbra.frontend.ball.view import BallView, Viewer
from numbra.frontend.image import Source, load_photo
from numbra.frontend.stopwatch import Stopwatch

ENOUGH_PX = 1600  # the smallest ball that is looked for then spans 80


class BallScene:
    """One or two exposures of a ball, loaded and merged. The later stages run when they are asked for.

    Example:
        >>> view = BallScene(["a.png", "b.png"]).full_search()
        >>> tilts = [flat.place.tilt_deg for flat in view.faces]
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        self.watch = Stopwatch()
        self.exposures = _load_exposures(sources)
        self.watch.lap("exposures")
        self.merged, self.is_dark = merge(self.exposures), is_dark(self.exposures)
        self._alike = len(self.exposures) == 1 or are_alike(*self.exposures)
        self.watch.lap("merge")

    def quick_search(self) -> BallView | None:
        """Return the clearest circle with its two clearest prints, or None if only a full search can tell."""
        return self._viewer.quick_search() if self._alike else None

    def full_search(self) -> BallView | None:
        """Return the most complete ball with all its prints, or None if there is no ball."""
        return None if self._is_empty else self._viewer.full_search()

    def has_moved(self, view: BallView | None) -> bool:
        """Return whether the ball that a full search found, or else anything in view, moved between the exposures."""
        if self._alike or self._is_empty:
            return False
        first, second = (cut_out(frame, view.outline).grey if view else whiteness(frame) for frame in self.exposures)
        moved = has_moved(first, second)
        self.watch.lap("merge")
        return moved

    @cached_property
    def _viewer(self) -> Viewer:
        return Viewer(self.merged, self.watch)

    @cached_property
    def _is_empty(self) -> bool:
        empty = is_empty(self.exposures)
        self.watch.lap("outline")
        return empty


def _load_exposures(sources: Sequence[Source]) -> list[Picture]:
    photos = [load_photo(source, ENOUGH_PX) for source in sources]
    first, last = photos[0], photos[-1]
    if first.size != last.size:
        names = ["an array" if isinstance(source, np.ndarray) else str(source) for source in sources]
        sizes = [f"{name} is {photo.size[0]}×{photo.size[1]}" for name, photo in zip(names, photos, strict=True)]
        raise ImageError(f"two exposures must have the same size, but {sizes[0]} and {sizes[1]}")
    # Large pictures in different formats may have been shrunk by different amounts.
    if first.pixels.shape[:2] != last.pixels.shape[:2]:
        return [first.pixels, cv2.resize(last.pixels, first.pixels.shape[1::-1])]
    return [photo.pixels for photo in photos]
