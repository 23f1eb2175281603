"""The station commands that need only its journal."""

import csv
import re
import sys
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path

import typer

from numbra.cli.console import REFUSED, complain, note, print_json, printable
from numbra.cli.text import as_cell, table_text
from numbra.device.game.naming import name_target
from numbra.device.journal.journal import open_journal
from numbra.device.journal.records import Draw, Event, Hold, HoldCode
from numbra.device.journal.requests import MAX_REASON, Request
from numbra.errors import UsageError


def how_to_answer(hold: Hold) -> str:
    command = f"`numbra station resolve --hold {hold.id}`"
    if hold.code is HoldCode.POSITION:
        return (
            f"Did the carousel move? Run {command} with --stayed if the pocket read last is still under the camera, "
            "--moved if it is at the broadcast pocket, or --back if it is at the entry."
        )
    return f"Run {command} with the ball's NUMBER, --look, --void or --empty."


def print_hold(path: Path, as_json: bool) -> None:
    with open_journal(path) as journal:
        hold = journal.holds.current()
    if as_json:
        print_json({"hold": asdict(hold) if hold else None})
    else:
        print(printable(f"Held: {hold.reason}. {how_to_answer(hold)}") if hold else "No ball is held.")


def send(path: Path, details: Mapping[str, object], as_json: bool) -> None:
    reason = printable(str(details.get("reason") or ""))
    if len(reason) > MAX_REASON:
        raise UsageError(f"the reason has {len(reason)} characters; the most is {MAX_REASON}")
    with open_journal(path) as journal:
        request = name_target(journal, Request.model_validate({**details, "reason": reason or None}))
        draw = journal.draw(request.game, request.sequence) if request.game and request.sequence else None
        earlier = journal.notices.current()
        journal.requests.ask(request)
        notices = [notice for notice in journal.notices.current() if notice not in earlier]
    if as_json:
        print_json({"done": request.action})
    elif draw and request.action == "undo":
        print(f"Done. Game {draw.game}, draw {draw.sequence}: {draw.number} is taken back.")
    elif draw:
        print(f"Done. Game {draw.game}, draw {draw.sequence}: {draw.number} is now {request.number}.")
    else:
        print("Done.")
    for notice in notices:
        note(notice.text)


def print_log(path: Path, game: int | None, events: bool, as_csv: bool, as_json: bool) -> None:
    with open_journal(path) as journal:
        records: list[Event] | list[Draw] = journal.events() if events else journal.draws(game)
    header, rows = [field.name for field in fields(Event if events else Draw)], [asdict(record) for record in records]
    if as_json:
        for row in rows:
            print_json(row)
    elif as_csv:
        table = csv.writer(sys.stdout, lineterminator="\n")
        table.writerows([header, *([as_cell(value) for value in row.values()] for row in rows)])
    else:
        header = [name for name in header if name != "pictures"]
        print(table_text(header, [[_short(name, row[name]) for name in header] for row in rows]))


def report(path: Path, out: Path | None, game: str | None, as_json: bool) -> None:
    from numbra.device.web.report import write_report

    if game is not None and not re.fullmatch("all|[0-9]{1,10}", game):
        raise UsageError(f"--game must be a game's number or all, not {game!r}")
    written = write_report(path, out, None if game is None else "all" if game == "all" else int(game))
    if as_json:
        print_json(
            {"report": str(written.path), "game": written.game, "draws": written.draws, "suspect": written.suspect}
        )
    else:
        games = "all games" if game == "all" else f"game {written.game}"
        print(printable(f"{written.path} holds the {written.draws} draws of {games}."))
    for name in written.suspect:
        complain(f"{name} has changed or gone since it was recorded")
    raise typer.Exit(REFUSED if written.suspect else 0)


def _short(key: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    return "" if value is None else str(value)[:12] if key == "model" else str(value)
