"""The balls that are shown to the camera while a claim is checked. None of them counts as drawn."""

from dataclasses import replace

from numbra.device.game.arrivals import UNREAD
from numbra.device.journal.journal import Journal
from numbra.results import Code
from numbra.tracking.news import News, Sighting
from numbra.tracking.stage import Stage

LEFT_UNREAD = "A ball that was shown during a claim did not read. If it was newly drawn, show it again, or type it."


def shown_for_claim(journal: Journal, game: int, sighting: Sighting, stage: Stage) -> Sighting | None:
    """Light up a called ball, and return what the game must still hear of a sighting.

    It is then not seen to arrive, so a ball that has not been called is put to the operator after the claim.
    """
    is_called = any(draw.number == sighting.reading.guess for draw in journal.draws(game))
    if sighting.news in UNREAD:
        is_swapped = is_called and sighting.reading.code is Code.DISAGREEMENT
        if sighting.arrived and sighting.news is News.REFUSED and not is_called:
            journal.notify(LEFT_UNREAD)
        return None if sighting.arrived or is_swapped else sighting
    is_on_show = sighting.arrived or not stage.is_beside(sighting.place)
    if is_called and is_on_show and sighting.news is not News.LEFT:
        journal.claims.note_shown(game, sighting.reading.guess or 0)
    return replace(sighting, arrived=False)
