"""Where balls are shown: a holder, a chute, or wherever the caller's hand stops. It is learned from the calls."""

from dataclasses import dataclass
from statistics import median

from numbra.frontend.ball.outline import Outline, overlap
from numbra.tracking.evidence import LIKELY
from numbra.tracking.looks import SAME_PLACE, Detection, Read
from numbra.tracking.tracks import is_same_size

REMEMBERED = 8
NEARBY = 1.5  # in radii: a hand does not stop twice in one place, and the next ball in a row is 2 away
FAR = 0.7  # of the usual radius


@dataclass(frozen=True)
class Stage:
    """The places of the last few balls that were shown, and of the screens on which balls have been repeated."""

    places: tuple[Outline, ...] = ()
    screens: tuple[Outline, ...] = ()

    def with_place(self, place: Outline) -> "Stage":
        if self.is_screen(place):
            return self
        return Stage((*self.places[1 - REMEMBERED :], place), self.screens)

    def with_screen(self, screen: Outline) -> "Stage":
        places = tuple(place for place in self.places if place.radii_from(screen) > SAME_PLACE)
        return Stage(places, (*self.screens[1 - REMEMBERED :], screen))

    def is_screen(self, place: Outline) -> bool:
        return any(place.radii_from(screen) < SAME_PLACE for screen in self.screens)

    def holds(self, place: Outline) -> bool:
        return any(place.radii_from(known) < NEARBY and place.radius > FAR * known.radius for known in self.places)

    def fits(self, place: Outline) -> bool:
        """Return whether a circle lies where a ball was shown, and has its size."""
        return any(overlap(place, known) and is_same_size(place, known) for known in self.places)

    def has_print(self, read: Read | None) -> bool:
        """Return whether a likely print lies where a ball was shown. A pale ball may get a poor circle, or none."""
        if not read or read.print_at is None or read.reading.confidence < LIKELY:
            return False
        return any(abs(read.print_at - known.centre) < known.radius for known in self.places)

    def is_small(self, ball: Detection) -> bool:
        return self.is_behind(ball.place) if self.places else ball.is_small

    def is_beside(self, place: Outline) -> bool:
        """Return whether balls are known to be shown elsewhere."""
        return bool(self.places) and not self.holds(place)

    def is_behind(self, place: Outline) -> bool:
        """Return whether a ball is much further away than those that are shown."""
        return self.is_beside(place) and place.radius < FAR * median(known.radius for known in self.places)
