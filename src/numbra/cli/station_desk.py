"""The station commands that need only its journal."""

import csv
import sys
from contextlib import closing
from dataclasses import asdict, fields
from pathlib import Path

from numbra.cli.console import print_json, printable
from numbra.cli.text import table_text
from numbra.device.config import DEFAULT_CONFIG, DEFAULT_JOURNAL, load_config
from numbra.device.journal.database import Database
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import Draw
from numbra.device.journal.requests import Request, ask


def _open(config: Path | None, journal: Path | None) -> Database:
    if not journal and (config or DEFAULT_CONFIG.exists()):
        journal = load_config(config or DEFAULT_CONFIG).journal
    return Database(journal or DEFAULT_JOURNAL)


def send(config: Path | None, journal: Path | None, action: str | None, as_json: bool, **details: int | None) -> None:
    with closing(_open(config, journal)) as db:
        hold = Journal(db).hold()
        if action:
            ask(db, Request.model_validate({"action": action, "hold": hold and hold.id, **details}))
    if as_json:
        print_json({"done": action} if action else {"hold": asdict(hold) if hold else None})
    elif action:
        print("Done.")
    else:
        print(printable(f"Held: {hold.reason}. Give its NUMBER, --look or --void.") if hold else "No ball is held.")


def print_log(
    config: Path | None, journal: Path | None, game: int | None, events: bool, as_csv: bool, as_json: bool
) -> None:
    with closing(_open(config, journal)) as db:
        header = ["time", "stop", "kind", "detail"] if events else [field.name for field in fields(Draw)]
        if events:
            rows = [dict(row) for row in db.run("SELECT time, stop, kind, detail FROM events ORDER BY id")]
        else:
            rows = [asdict(draw) for draw in Journal(db).draws(game)]
    if as_json:
        for row in rows:
            print_json(row)
    elif as_csv:
        table = csv.writer(sys.stdout, lineterminator="\n")
        table.writerows([header, *([_as_text(value) for value in row.values()] for row in rows)])
    else:
        print(table_text(header, [[_short(key, value) for key, value in row.items()] for row in rows]))


def _as_text(value: object) -> object:
    """Keep a spreadsheet from taking a cell for a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value


def _short(key: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    return "" if value is None else str(value)[:12] if key == "model" else str(value)
