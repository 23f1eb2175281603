"""What the pages are told of a game's stages and claims. The whole room may see all of it."""

from dataclasses import asdict
from typing import Any

from numbra.device.hall.cards import find_card
from numbra.device.journal.claims import Claim, Outcome
from numbra.device.journal.journal import Journal


def describe_claim(claim: Claim) -> dict[str, Any]:
    verdict = claim.verdict
    return {
        "claim": claim.id,
        "game": claim.game,
        "stage": claim.stage,
        "card": claim.card,
        "rows": find_card(claim.card).rows if claim.card else None,
        "numbers": claim.numbers,
        "win": verdict.wins,
        **asdict(verdict),
        "verdict": verdict.words,
        "outcome": claim.outcome,
    }


def stakes(journal: Journal, game: int, is_checking: bool) -> dict[str, Any]:
    """`claims` are the cards that are being checked, and `shown` the called balls that the camera has seen for them."""
    claims = journal.claims.of(game)
    winners = [claim for claim in claims if claim.outcome is Outcome.AWARDED]
    return {
        "stages": [
            asdict(stage) | {"winners": [claim.name for claim in winners if claim.stage == stage.stage]}
            for stage in journal.stages.of(game)
        ],
        "stage": journal.stages.reached(game),
        "checking": is_checking,
        "claims": [describe_claim(claim) for claim in claims if claim.outcome is Outcome.OPEN],
        "shown": journal.claims.shown(game) if is_checking else [],
    }
