"""The numbers that balls carry."""

import re
from collections.abc import Iterable
from numbers import Integral

from numbra.errors import UsageError

DEFAULT_NUMBERS = "1-90"
ALL_NUMBERS = frozenset(range(100))
BINGO, LAST_BINGO_NUMBER = "BINGO", 75
HALF_TURNED = {0: 0, 1: 1, 6: 9, 8: 8, 9: 6}  # the digits that are still digits upside down


def parse_numbers(numbers: str | Iterable[int]) -> frozenset[int]:
    """Return the numbers in play, given as text ("1-75", "1-49, 55") or as integers (`range(1, 76)`)."""
    if isinstance(numbers, tuple) and len(numbers) == 2:
        raise UsageError(
            f'numbers {numbers} could be a range or two balls; write "{numbers[0]}-{numbers[1]}", or a list'
        )
    advice = UsageError(f"numbers must lie within 0-99 and be written like 1-75, not {numbers!r}")
    found: set[int] = set()
    if isinstance(numbers, str):
        for part in numbers.split(","):
            match = re.fullmatch(r"\s*([0-9]{1,2})\s*(?:(?:-|–|\.\.)\s*([0-9]{1,2})\s*)?", part)
            if not match or int(match[1]) > int(match[2] or match[1]):
                raise advice
            found.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    elif isinstance(numbers, Iterable):
        for number in numbers:
            if not isinstance(number, Integral) or not 0 <= int(number) <= 99:
                raise advice
            found.add(int(number))
    if not found:
        raise advice
    return frozenset(found)


def checked_numbers(text: str) -> str:
    """Return the text of a setting, once it is known to parse."""
    parse_numbers(text)
    return text


def spell_numbers(numbers: frozenset[int]) -> str:
    """Return the text that `parse_numbers` reads back."""
    starts = sorted(number for number in numbers if number - 1 not in numbers)
    ends = sorted(number for number in numbers if number + 1 not in numbers)
    return ",".join(f"{start}-{end}" if end > start else str(start) for start, end in zip(starts, ends, strict=True))


def half_turned(text: str) -> str | None:
    """Return what printed digits read as upside down, if they read as anything: "68" gives "89"."""
    turned = [HALF_TURNED.get(int(digit)) for digit in reversed(text)]
    return None if None in turned else "".join(map(str, turned))


def bingo_letter(number: int) -> str:
    """Return the letter that goes with a number in 75-ball bingo."""
    return BINGO[min(max(number - 1, 0) // 15, 4)]
