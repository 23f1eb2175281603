"""Stages and claims, as they are typed and printed."""

import re
from pathlib import Path

import typer

from numbra.cli.console import REFUSED, note, print_json, printable
from numbra.device.game.naming import name_target
from numbra.device.hall.cards import find_card
from numbra.device.hall.stages import Plan
from numbra.device.journal.journal import open_journal
from numbra.device.journal.requests import Request
from numbra.device.web.stakes import describe_claim
from numbra.errors import UsageError
from numbra.settings import checked_settings


def read_plan(balls: int | None, stages: list[str]) -> Plan:
    """Each stage is a pattern's name, or NAME=PRIZE."""
    if balls is None:
        raise UsageError("--stage needs --balls 75 or --balls 90")
    planned = [dict(zip(("name", "prize"), stage.split("=", 1), strict=False)) for stage in stages]
    return checked_settings({"balls": balls, "stages": planned}, Plan, "the game")


def check_claim(path: Path, typed_card: str | None, typed_numbers: str | None, as_json: bool) -> None:
    if (typed_card is None) == (typed_numbers is None):
        raise UsageError("give a CARD's number, or --numbers with those that are read out from a bought card")
    card = None if typed_card is None else find_card(typed_card).number
    numbers = [] if typed_numbers is None else _read_numbers(typed_numbers)
    with open_journal(path) as journal:
        request = name_target(journal, Request(action="claim", card=card, numbers=numbers))
        journal.requests.ask(request)
        claims = journal.claims.of(request.game or 0)
        claim = next(claim for claim in reversed(claims) if (claim.card, list(claim.numbers)) == (card, numbers))
        stage = journal.stages.of(claim.game)[claim.stage - 1]
        game = journal.game()
    if as_json:
        print_json(describe_claim(claim) | {"pattern": stage.name})
    else:
        print(printable(f"{claim.name}, for {stage.name}. {claim.verdict.words}"))
    if game and game.checking:
        note("The calls are stopped. Check any other claim, and then run `numbra station game resume`.")
    raise typer.Exit(0 if claim.verdict.wins else REFUSED)


def _read_numbers(typed: str) -> list[int]:
    words = typed.replace(",", " ").split()
    if not words or not all(re.fullmatch("[0-9]{1,2}", word) for word in words):
        raise UsageError(f"--numbers must be written like 4,17,38,52,80, not {typed!r}")
    return sorted(set(map(int, words)))
