"""Numbered cards. A card's number alone gives its contents, so nothing here may ever change what a number gives.

A number such as 901-0042-89 has the kind of card, two digits of series, four of serial, and two that check the rest.
A new way to deal cards takes a new first digit.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from typing import TypeAlias

from numbra.arguments import check_whole
from numbra.errors import UsageError

Rows: TypeAlias = tuple[tuple[int, ...], ...]  # 0 is a blank, or the free centre

KINDS = {75: "7", 90: "9"}  # the first digit of a card's number, by the balls in its game
STRIP = 6  # tickets that hold each of the 90 numbers once
MAX_SERIES, MAX_CARDS = 99, 9996
COLUMNS_75 = tuple(range(first, first + 15) for first in range(1, 76, 15))
COLUMNS_90 = (range(1, 10), *(range(first, first + 10) for first in range(10, 80, 10)), range(80, 91))
TICKET_ROWS, NUMBERS_IN_A_ROW = 3, 5


@dataclass(frozen=True)
class Card:
    number: str
    balls: int
    rows: Rows


def deal_cards(balls: int, cards: int, series: int = 1) -> list[Card]:
    """Return the first cards of a series. Tickets for 90 balls come strip by strip.

    Example:
        >>> deal_cards(90, 6)[0].number
        '901-0001-18'
    """
    if balls not in KINDS:
        raise UsageError(f"cards are for games of 75 or 90 balls, not {balls!r}")
    check_whole("the count of cards", cards, 1, MAX_CARDS)
    check_whole("the series", series, 1, MAX_SERIES)
    return [_card(balls, series, serial) for serial in range(1, cards + 1)]


def find_card(typed: str) -> Card:
    """Return the card that has a number. Hyphens and spaces may be left out."""
    digits = re.sub(r"[\s-]", "", typed)
    if not re.fullmatch(r"[0-9]{9}", digits):
        raise UsageError("a card's number has nine digits, as in 901-0001-18; look at the card again")
    balls = next((balls for balls, kind in KINDS.items() if kind == digits[0]), None)
    series, serial = int(digits[1:3]), int(digits[3:7])
    if not (balls and series and 0 < serial <= MAX_CARDS) or digits[7:] != _check_digits(digits[:7]):
        raise UsageError(f"no card has the number {_spelled(digits)}, so it is mistyped; look at the card again")
    return _card(balls, series, serial)


def _check_digits(digits: str) -> str:
    """ISO 7064's MOD 97-10, as in a bank account's number: any one wrong digit, and any two swapped, change it."""
    return f"{98 - int(digits) * 100 % 97:02}"


def _spelled(digits: str) -> str:
    return f"{digits[:3]}-{digits[3:7]}-{digits[7:]}"


def _card(balls: int, series: int, serial: int) -> Card:
    digits = f"{KINDS[balls]}{series:02}{serial:04}"
    strip, place = divmod(serial - 1, STRIP)
    rows = _square(digits) if balls == 75 else _strip(f"{digits[:3]} strip {strip}")[place]
    return Card(_spelled(digits + _check_digits(digits)), balls, rows)


def _shuffled(items: Iterable[int], seed: str) -> list[int]:
    """Unlike `random`, SHA-256 gives the same order in every version of Python."""
    return sorted(items, key=lambda item: hashlib.sha256(f"{seed} {item}".encode()).digest())


def _square(seed: str) -> Rows:
    columns = [_shuffled(numbers, seed)[:5] for numbers in COLUMNS_75]
    columns[2][2] = 0
    return tuple(zip(*columns, strict=True))


@lru_cache(1)
def _strip(seed: str) -> tuple[Rows, ...]:
    """Give each ticket one number of every column, and six more."""
    columns = [_shuffled(numbers, seed) for numbers in COLUMNS_90]
    column_of_spare = {number: column for column, numbers in enumerate(columns) for number in numbers[STRIP:]}
    tickets = []
    for place, spares in enumerate(_share_out(column_of_spare, seed)):
        own = [[numbers[place]] for numbers in columns]
        for number in spares:
            own[column_of_spare[number]].append(number)
        tickets.append(_ticket(own, f"{seed} ticket {place}"))
    return tuple(tickets)


def _share_out(column_of: dict[int, int], seed: str) -> list[list[int]]:
    """Deal the numbers to the six tickets, again and again until they fit every column of each."""

    def fits(hand: list[int]) -> bool:
        return max(Counter(column_of[number] for number in hand).values()) < TICKET_ROWS

    packs = (_shuffled(column_of, f"{seed} deal {deal}") for deal in count())
    deals = ([pack[place::STRIP] for place in range(STRIP)] for pack in packs)
    return next(hands for hands in deals if all(map(fits, hands)))


def _ticket(columns: list[list[int]], seed: str) -> Rows:
    """Put each column's numbers in the emptiest rows, which always leaves five in each."""
    rows = [[0] * len(columns) for _ in range(TICKET_ROWS)]
    for column in _shuffled(range(len(columns)), seed):
        order = _shuffled(range(TICKET_ROWS), f"{seed} column {column}")
        emptiest = sorted(order, key=lambda row: -rows[row].count(0))[: len(columns[column])]
        for row, number in zip(sorted(emptiest), sorted(columns[column]), strict=True):
            rows[row][column] = number
    return tuple(map(tuple, rows))
