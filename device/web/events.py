"""Server-sent events, straight from the journal, so that a client can resume where it left off."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import Any

from numbra.device.journal.journal import open_journal
from numbra.errors import StationError

POLL_S, QUIET_POLLS = 0.1, 100  # after the second, a comment shows that the connection is alive


async def event_stream(
    path: Path, last_id: str | None, kinds: Sequence[str], over: Callable[[], bool]
) -> AsyncIterator[str]:
    """Yield the events after `last_id`. Without one that this journal knows, begin with the start of the last game."""

    def first() -> int:
        with open_journal(path) as journal:
            given = int(last_id) if last_id and last_id.isdecimal() and len(last_id) < 19 else None
            return journal.feed.before_last_game() if given is None or given > journal.count_events() else given

    def following(seen: int) -> list[dict[str, Any]]:
        with open_journal(path) as journal:
            return journal.feed.after(seen, kinds)

    try:
        seen, quiet = await asyncio.to_thread(first), 0
        yield "retry: 1000\n\n"
        while not over():
            events = await asyncio.to_thread(following, seen)
            for event in events:
                seen = event["id"]
                yield f"id: {seen}\ndata: {json.dumps(event)}\n\n"
            if not (quiet := (quiet + 1) % QUIET_POLLS):
                yield ":\n\n"
            await asyncio.sleep(0 if events else POLL_S)
    except StationError:  # the station is stopping; the client will try again
        return
