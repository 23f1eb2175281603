"""Requests to a running station. They pass through the journal, so whoever may write that file may make them."""

import time
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from numbra.device.journal.database import Database, is_running
from numbra.errors import RefusedError

OK = "ok"
PATIENCE_S = 60  # the station attends to requests between moves and looks

Count = Annotated[int, Field(ge=0, lt=2**62)]


class Request(BaseModel):
    """`hold` names the hold that the operator saw, so that a late answer cannot land on the next ball."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    action: Literal["number", "look", "void", "correct", "start", "pause", "resume", "end"]
    number: Count | None = None
    hold: Count | None = None
    game: Count | None = None
    sequence: Count | None = None


def post(db: Database, request: Request) -> int:
    return int(db.value("INSERT INTO requests (request) VALUES (?) RETURNING id", request.model_dump_json()))


def ask(db: Database, request: Request) -> None:
    """Have the station carry out a request, or raise the reason why not."""
    if not is_running(db.path):
        raise RefusedError(f"no station is running on {db.path}; start it first")
    posted, deadline = post(db, request), time.monotonic() + PATIENCE_S
    try:
        while time.monotonic() < deadline and is_running(db.path):
            if db.value("SELECT answer FROM requests WHERE id = ?", posted):
                break
            time.sleep(0.02)
    finally:  # a request that was given up must not be carried out later
        answer = db.value("DELETE FROM requests WHERE id = ? RETURNING answer", posted)
    if answer != OK:
        raise RefusedError(answer or "the station did not answer, and nothing was changed")
