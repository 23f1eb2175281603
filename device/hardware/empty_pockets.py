"""This rig's own empty pockets, whose screws and holes the reader alone might take for a ball."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from numbra.errors import ImageError, StationError
from numbra.frontend.arrays import Array, Picture
from numbra.frontend.image import load_photo, save_picture, to_colour

SIDE_PX = 96  # at which frames are compared; averaging down to it takes out the sensor's noise
PLAY = np.ones((5, 5), np.uint8)  # a pocket stops within 2% of the frame of where it was recorded
LAMP_DRIFT = 1.3  # the factor by which the lamps may have brightened or dimmed
NOISE_LEVELS, CHANGE = 6, 0.15  # a pixel has changed if it is off by these grey levels and this share of its own
MAX_CHANGED = 0.001  # of the frame; the hot spots of one lamp bank on a black ball cover more

Exposures = tuple[Picture, Picture]


class EmptyPockets:
    """The pictures that the doctor took of each pocket, in a folder beside the journal."""

    def __init__(self, journal: Path) -> None:
        self.folder = journal.with_name(f"{journal.stem}-empty-pockets")
        self._recorded: list[list[Array]] | None = None

    def record(self, pockets: Sequence[Exposures]) -> None:
        for number, frames in enumerate(pockets, 1):
            for bank, frame in zip("ab", frames, strict=True):
                save_picture(self.folder / f"{number}_{bank}.png", frame)
        self._recorded = None

    def match(self, frames: Exposures) -> bool:
        """Return whether two exposures show one of the recorded pockets, and nothing else."""
        if self._recorded is None:
            self._recorded = [self._load(path) for path in sorted(self.folder.glob("?_a.png"))]
        seen = [_thumbnail(frame) for frame in frames] if self._recorded else []
        return any(all(map(_is_same, seen, pocket)) for pocket in self._recorded)

    def _load(self, first: Path) -> list[Array]:
        try:
            return [
                _thumbnail(load_photo(path, SIDE_PX * 8).pixels)
                for path in (first, first.with_name(f"{first.name[0]}_b.png"))
            ]
        except ImageError as error:
            raise StationError(f"{error}; run `numbra station doctor` to record the empty pockets again") from error


def _thumbnail(frame: Picture) -> Array:
    return cv2.resize(to_colour(frame), (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA).astype(np.float32)


def _is_same(seen: Array, recorded: Array) -> bool:
    drift = np.clip(np.median((seen + 1) / (recorded + 1)), 1 / LAMP_DRIFT, LAMP_DRIFT)
    darkest, brightest = drift * cv2.erode(recorded, PLAY), drift * cv2.dilate(recorded, PLAY)
    changed = (seen < darkest * (1 - CHANGE) - NOISE_LEVELS) | (seen > brightest * (1 + CHANGE) + NOISE_LEVELS)
    return bool(changed.any(axis=2).mean() < MAX_CHANGED)
