"""Requests to a running station. They pass through the journal, so whoever may write that file may make them."""

import time
from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from numbra.device.hall.stages import Plan
from numbra.device.journal.database import Database
from numbra.device.journal.lock import is_running
from numbra.errors import RefusedError

OK = "ok"
PATIENCE_S = 60  # the station attends to requests between moves and looks
MAX_REASON = 200
POCKET_ANSWERS = ("number", "void", "empty")
POSITION_ANSWERS = ("moved", "stayed", "back")
HOLD_ANSWERS = (*POCKET_ANSWERS, *POSITION_ANSWERS, "look")

Count = Annotated[int, Field(ge=0, lt=2**62)]
HoldAnswer = Literal["number", "void", "empty", "moved", "stayed", "back", "look"]
GameAction = Literal["start", "pause", "resume", "end", "reopen", "claim", "refuse", "stage"]
Action = HoldAnswer | GameAction | Literal["call", "correct", "undo", "dismiss", "model"]


class Request(BaseModel):
    """`hold`, `game` and `old` name what the operator saw, so that a late request cannot land on something else.

    A `claim` with no `card` and no `numbers` only stops the calls.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    action: Action
    number: Count | None = None
    hold: Count | None = None
    game: Count | None = None
    sequence: Count | None = None
    old: Count | None = None
    notice: Count | None = None
    reason: Annotated[str, Field(max_length=MAX_REASON)] | None = None
    plan: Plan | None = None
    stage: Count | None = None
    claim: Count | None = None
    card: str | None = None
    numbers: list[Count] | None = None
    model: str | None = None


class Requests:
    """The queue. Anyone may `ask`; the station calls `serve`."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def post(self, request: Request) -> int:
        return int(self._db.value("INSERT INTO requests (request) VALUES (?) RETURNING id", request.model_dump_json()))

    def answer(self, posted: int) -> str | None:
        answer: str | None = self._db.value("SELECT answer FROM requests WHERE id = ?", posted)
        return answer

    def withdraw(self, posted: int) -> str | None:
        """Remove a request, so that it cannot be carried out later, and return its answer if it has one."""
        answer: str | None = self._db.value("DELETE FROM requests WHERE id = ? RETURNING answer", posted)
        return answer

    def check_running(self) -> None:
        path = self._db.path
        if not is_running(path):
            raise RefusedError(f"no station is running on {path}; start it first")
        if self._db.is_copy:
            raise RefusedError(f"an older numbra is running on {path}; restart the station first")

    def ask(self, request: Request) -> None:
        """Have the station carry out a request, or raise the reason why not."""
        self.check_running()
        path = self._db.path
        posted, deadline = self.post(request), time.monotonic() + PATIENCE_S
        try:
            while time.monotonic() < deadline and is_running(path) and not self.answer(posted):
                time.sleep(0.02)
        finally:
            answer = self.withdraw(posted)
        if answer != OK:
            raise RefusedError(answer or "the station did not answer, and nothing was changed")

    def serve(self, carry_out: Callable[[Request], None]) -> list[Request]:
        """Answer the waiting requests, and return those that `carry_out` did not refuse."""
        db, done = self._db, []
        for row in db.run("SELECT id, request FROM requests WHERE answer IS NULL ORDER BY id"):
            with db.transaction():
                if not db.run("UPDATE requests SET answer = ? WHERE id = ? RETURNING id", OK, row["id"]):
                    continue  # withdrawn meanwhile
                request = Request.model_validate_json(row["request"])
                try:
                    carry_out(request)
                    done.append(request)
                except RefusedError as error:
                    db.run("UPDATE requests SET answer = ? WHERE id = ?", str(error), row["id"])
        return done

    def refuse_waiting(self, reason: str) -> None:
        self._db.run("UPDATE requests SET answer = ? WHERE answer IS NULL", reason)
