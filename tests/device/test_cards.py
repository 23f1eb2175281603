"""Cards and verdicts, held to the rules of the game."""

import hashlib
import json
import random
import re
from itertools import combinations

import pypdfium2
import pytest

from numbra import UsageError
from numbra.device.hall.cards import MAX_CARDS, deal_cards, find_card
from numbra.device.hall.stages import PATTERNS, Plan
from numbra.device.hall.verdicts import judge_card, judge_numbers


def numbers_in(rows):
    return [number for row in rows for number in row if number]


def stage_of(balls, name, cells=None):
    return Plan(balls=balls, stages=[{"name": name, "cells": cells}]).numbered_stages()[0]


def test_a_square_card_has_a_free_centre_and_each_letters_own_numbers():
    for card in deal_cards(75, 300, series=7):
        assert (card.rows[2][2], len(set(numbers_in(card.rows)))) == (0, 24)
        for column, numbers in enumerate(zip(*card.rows, strict=True)):
            assert {(number - 1) // 15 for number in numbers if number} == {column}


def test_a_strip_holds_each_number_once_on_six_proper_tickets():
    cards = deal_cards(90, 1200, series=42)
    for first in range(0, len(cards), 6):
        assert sorted(number for card in cards[first : first + 6] for number in numbers_in(card.rows)) == [
            *range(1, 91)
        ]
    for card in cards:
        assert [(len(row), len(numbers_in([row]))) for row in card.rows] == [(9, 5)] * 3
        for column, cells in enumerate(zip(*card.rows, strict=True)):
            numbers = numbers_in([cells])
            assert numbers == sorted(numbers)
            assert {min(number // 10, 8) for number in numbers} == {column}


@pytest.mark.parametrize(("balls", "digest"), [(75, "a1a5392224be661b"), (90, "9809c372ebd0165d")])
def test_a_whole_series_has_no_two_cards_alike_and_never_changes(balls, digest):
    """Halls keep printed cards for years. If the digest differs, their claims would be judged on other numbers."""
    cards = deal_cards(balls, MAX_CARDS)
    assert len({frozenset(numbers_in(card.rows)) for card in cards}) == MAX_CARDS
    assert hashlib.sha256(json.dumps([[card.number, card.rows] for card in cards]).encode()).hexdigest()[:16] == digest
    for card in random.Random(0).sample(cards, 50):
        assert find_card(card.number) == find_card(card.number.replace("-", " ")) == card


def test_any_wrong_swapped_lost_or_added_digit_is_noticed():
    for card in deal_cards(75, 8, series=9) + deal_cards(90, 8, series=97):
        digits = card.number.replace("-", "")
        slips = {
            digits[:at] + digit + digits[at + kept :] for at in range(9) for digit in "0123456789" for kept in (0, 1)
        }
        slips |= {digits[:at] + digits[at + 1 :] for at in range(9)}
        slips |= {
            digits[:a] + digits[b] + digits[a + 1 : b] + digits[a] + digits[b + 1 :]
            for a, b in combinations(range(9), 2)
        }
        for slip in slips - {digits}:
            with pytest.raises(UsageError, match="look at the card again"):
                find_card(slip)


def lines_of_square(marks):
    diagonals = [[marks[at][at] for at in range(5)], [marks[at][4 - at] for at in range(5)]]
    return sum(map(all, [*marks, *zip(*marks, strict=True), *diagonals]))


def all_of(wanted):
    return lambda marks: all(marks[y][x] for y in range(5) for x in range(5) if wanted(y, x))


RULES = {
    (90, "One line"): lambda marks: sum(map(all, marks)) >= 1,
    (90, "Two lines"): lambda marks: sum(map(all, marks)) >= 2,
    (90, "Full house"): lambda marks: all(map(all, marks)),
    (75, "Any line"): lambda marks: lines_of_square(marks) >= 1,
    (75, "Two lines"): lambda marks: lines_of_square(marks) >= 2,
    (75, "Four corners"): all_of(lambda y, x: y % 4 == x % 4 == 0),
    (75, "Postage stamp"): lambda marks: any(
        all(marks[top + y][left + x] for y in (0, 1) for x in (0, 1)) for top in (0, 3) for left in (0, 3)
    ),
    (75, "Letter X"): all_of(lambda y, x: x in (y, 4 - y)),
    (75, "Letter T"): all_of(lambda y, x: y == 0 or x == 2),
    (75, "Letter L"): all_of(lambda y, x: y == 4 or x == 0),
    (75, "Plus"): all_of(lambda y, x: 2 in (y, x)),
    (75, "Diamond"): all_of(lambda y, x: abs(y - 2) + abs(x - 2) == 2),
    (75, "Frame"): all_of(lambda y, x: 0 in (y % 4, x % 4)),
    (75, "Blackout"): all_of(lambda y, x: True),
}


@pytest.mark.parametrize(("balls", "name"), [(balls, name) for balls in PATTERNS for name in PATTERNS[balls]])
def test_a_card_wins_on_the_first_call_at_which_the_rules_say_so(balls, name):
    chance, stage = random.Random(name), stage_of(balls, name)

    def has_won(card, called):
        return RULES[balls, name]([[not number or number in called for number in row] for row in card.rows])

    for card in deal_cards(balls, 12, series=3):
        order = chance.sample(range(1, balls + 1), balls)
        winning = next(count for count in range(balls + 1) if has_won(card, order[:count]))
        for count in (chance.randrange(winning), winning - 1, winning, chance.randint(winning, balls)):
            calls = {number: sequence for sequence, number in enumerate(order[:count], 1)}
            verdict = judge_card(card.rows, stage, calls)
            if count < winning:
                assert (verdict.wins, set(verdict.missing) & set(calls)) == (False, set())
                assert has_won(card, [*calls, *verdict.missing])
                continue
            assert (verdict.call, verdict.number, verdict.calls_since) == (winning, order[winning - 1], count - winning)
            cells = [number for row in card.rows for number in row]
            read_out = numbers_in([[cells[at] for at in verdict.way]])
            assert judge_numbers(read_out, stage, calls).call == winning
            assert judge_numbers(read_out, stage, dict(list(calls.items())[: winning - 1])).missing == (verdict.number,)


@pytest.mark.parametrize(
    ("balls", "name", "numbers", "short"),
    [
        (90, "One line", [4, 17, 38, 52], 1),
        (90, "Two lines", [4, 17, 38, 52, 70], 5),
        (75, "Four corners", [1, 2, 3, 61], 1),
        (75, "Any line", [1, 16, 31, 46], 1),
        (75, "Any line", [1, 16, 46, 61], 0),
    ],
)
def test_called_numbers_that_cannot_fill_the_pattern_are_no_win(balls, name, numbers, short):
    verdict = judge_numbers(numbers, stage_of(balls, name), {number: number for number in range(1, 76)})
    assert (verdict.short, verdict.wins) == (short, not short)


@pytest.mark.parametrize(
    ("balls", "name", "cells", "cause"),
    [(75, "Dot", [12], "besides the free one"), (90, "Dot", [1], "only a game of 75"), (90, "Frame", None, "no stage")],
)
def test_a_stage_that_cannot_be_played_is_refused(balls, name, cells, cause):
    with pytest.raises(ValueError, match=cause):
        stage_of(balls, name, cells)


@pytest.mark.parametrize("balls", [75, 90])
def test_the_pdf_shows_the_cards_that_their_numbers_give(command, tmp_path, balls):
    done = command("cards", "--balls", balls, "--count", 7, "--series", 5, "--out", tmp_path / "c.pdf", "--json")
    cards = [json.loads(line) for line in done.stdout.splitlines()]
    texts = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(tmp_path / "c.pdf")]
    assert (len(cards), len(texts)) == (7, 2)
    assert [list(map(list, find_card(card["card"]).rows)) for card in cards] == [card["rows"] for card in cards]
    printed = [word for card in cards for word in (*map(str, numbers_in(card["rows"])), card["card"])]
    assert re.findall(r"[\d-]+", " ".join(texts)) == printed


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [("--balls", 80, "75 or 90"), ("--count", 0, "from 1 to"), ("--series", 100, "1 to 99"), ("--out", "c.db", ".pdf")],
)
def test_cards_that_cannot_be_printed_say_why(command, tmp_path, option, value, cause):
    done = command("cards", "--balls", 75, "--count", 1, "--out", "c.pdf", option, value, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr, list(tmp_path.iterdir())) == (2, True, [])
