"""The rules of Sudoku. A board is 81 digits, row by row, with 0 for an empty cell."""

from collections.abc import Sequence
from operator import itemgetter

UNITS = (
    *(tuple(range(9 * row, 9 * row + 9)) for row in range(9)),
    *(tuple(range(column, 81, 9)) for column in range(9)),
    *(tuple(top + left + 9 * y + x for y in range(3) for x in range(3)) for top in (0, 27, 54) for left in (0, 3, 6)),
)
PEERS = tuple(tuple({peer for unit in UNITS if cell in unit for peer in unit} - {cell}) for cell in range(81))
AT_PEERS = tuple(itemgetter(*peers) for peers in PEERS)
AT_UNITS = tuple(itemgetter(*unit) for unit in UNITS)
UNITS_OF = tuple(tuple(index for index, unit in enumerate(UNITS) if cell in unit) for cell in range(81))
ANY_DIGIT = 0b111111111
MAX_GUESSES = 6000  # about a second; the hardest published puzzles take under half of these


class SearchLimitError(Exception):
    """A solver has used up its guesses."""


def conflicts(board: Sequence[int]) -> list[int]:
    """Return the cells whose digit stands twice in a row, column or box."""
    return [cell for cell, digit in enumerate(board) if digit and digit in AT_PEERS[cell](board)]


class Solver:
    """Solves any number of boards on one budget of guesses, so that no picture can stall a reading."""

    def __init__(self, guesses: int = MAX_GUESSES) -> None:
        self._guesses = guesses
        self._solved: dict[tuple[int, ...], list[tuple[int, ...]]] = {}

    def solutions(self, board: Sequence[int]) -> list[tuple[int, ...]]:
        """Return none, the only one, or two of several."""
        key = tuple(board)
        if key not in self._solved:
            found: list[tuple[int, ...]] = []
            if not conflicts(board):
                self._search(*_opening(board), found)
            self._solved[key] = found
        return self._solved[key]

    def is_proper(self, board: Sequence[int]) -> bool:
        return len(self.solutions(board)) == 1

    def _search(self, options: list[int], settled: list[int], found: list[tuple[int, ...]]) -> None:
        if not _deduce(options, settled):
            return
        open_cells = [cell for cell in range(81) if options[cell] & options[cell] - 1]
        if not open_cells:
            found.append(tuple(option.bit_length() for option in options))
            return
        cell = min(open_cells, key=lambda cell: options[cell].bit_count())
        for bit in (1 << digit for digit in range(9)):
            if options[cell] & bit and len(found) < 2:
                self._guesses -= 1
                if self._guesses < 0:
                    raise SearchLimitError
                self._search([*options[:cell], bit, *options[cell + 1 :]], [cell], found)


def _opening(board: Sequence[int]) -> tuple[list[int], list[int]]:
    """Return the digits that the givens leave open to each cell, as bits, and the cells left with one or none."""
    bits = [1 << digit >> 1 for digit in board]
    taken = [sum(at_unit(bits)) for at_unit in AT_UNITS]
    options = [
        bit or ANY_DIGIT & ~(taken[a] | taken[b] | taken[c]) for bit, (a, b, c) in zip(bits, UNITS_OF, strict=True)
    ]
    return options, [cell for cell, left in enumerate(options) if not bits[cell] and not left & left - 1]


def _deduce(options: list[int], settled: list[int]) -> bool:
    """Place every digit that is the last for its cell or has one place left in a unit; False on a contradiction."""
    while True:
        while settled:
            cell = settled.pop()
            if not (bit := options[cell]):
                return False
            for peer in PEERS[cell]:
                if options[peer] & bit:
                    left = options[peer] = options[peer] ^ bit
                    if not left:
                        return False
                    if not left & left - 1:
                        settled.append(peer)
        if sum(options) == 9 * ANY_DIGIT:  # no cell has more than its own digit left
            return True
        for unit in UNITS:
            once = twice = placed = 0
            for cell in unit:
                bits = options[cell]
                twice |= once & bits
                once |= bits
                if not bits & bits - 1:
                    placed |= bits
            if once != ANY_DIGIT:
                return False
            for cell in unit if once & ~(twice | placed) else ():
                only = options[cell] & ~twice
                if only & only - 1:
                    return False
                if only and only != options[cell]:
                    options[cell] = only
                    settled.append(cell)
        if not settled:
            return True
