"""A soft threshold, so that a measure just past a limit does not flip a reading."""


def ramp(value: float, ends: tuple[float, float]) -> float:
    """Return 0 up to the first end, 1 from the second, and a straight line between."""
    return 0.0 if value <= ends[0] else 1.0 if value >= ends[1] else (value - ends[0]) / (ends[1] - ends[0])
