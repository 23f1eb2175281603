"""What a call in a game needs beyond an accepted reading: a hold costs seconds, and a wrong call costs money."""

from numbra.results import BallReading

SUPPORTING = 2.0  # the evidence from which a second print bears the first out
CALLING_DOUBT = 1 / 6  # of the doubt that the threshold allows


def rests_on_one_print(reading: BallReading) -> bool:
    return sum(seen.evidence > SUPPORTING for seen in reading.prints) < 2


def is_fit_to_call(reading: BallReading, threshold: float) -> bool:
    """Return whether an accepted reading is sure enough where no look at other prints can bear it out."""
    return 1 - reading.confidence <= CALLING_DOUBT * (1 - threshold)
