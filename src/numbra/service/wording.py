"""Reasons for people who have a browser, and no command line."""

from numbra.results import Code, Reading


def reason_for_a_page(reading: Reading) -> str | None:
    """Return a refusal's reason without the option that it advises."""
    if reading.code is Code.SEVERAL_BALLS and reading.reason:
        return reading.reason.partition(";")[0]
    return reading.reason
