"""The terminal's side of a running station or doctor: what is printed, and what is asked."""

import sys
from collections.abc import Iterable
from dataclasses import asdict

import typer

from numbra.cli.console import REFUSED, note, print_json, printable
from numbra.cli.signals import stoppable
from numbra.cli.station_journal import how_to_answer
from numbra.device.game.news import Listener
from numbra.device.hardware.checks import Check
from numbra.device.hardware.doctor import Question
from numbra.device.journal.records import Draw, Event, Hold
from numbra.device.simulator.tally import Summary


def listener(as_json: bool) -> Listener:
    """Return a listener that prints draws on stdout, and all else on stderr."""

    def tell(news: Draw | Hold | Event) -> None:
        if isinstance(news, Event):
            note(f"{news.kind}: {news.detail}")
        elif isinstance(news, Hold):
            note(f"hold: {news.reason}. {how_to_answer(news)}")
        elif as_json:
            print_json({"game": news.game, "sequence": news.sequence, "number": news.number})
        else:
            print(f"game {news.game}, draw {news.sequence}: {news.number}", flush=True)

    return tell


def print_summary(summary: Summary, as_json: bool) -> None:
    counts = asdict(summary)
    if as_json:
        print_json({"simulation": True, **counts})
    else:
        shown = ("balls", "held", "wrong", "lost", "duplicated")
        dropped = f" {summary.dropped} dropped out of the carousel." if summary.dropped else ""
        print(f"In simulation: {', '.join(f'{counts[name]} {name}' for name in shown)}.{dropped}")
    raise typer.Exit(REFUSED if summary.wrong or summary.lost or summary.duplicated else 0)


def ask_installer(question: Question, reason: str) -> bool:
    print(f"{reason} {question.value} [y/N] ".lstrip(), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def print_checks(checks: Iterable[Check], as_json: bool) -> None:
    healthy = False
    with stoppable():
        passed = []
        for check in checks:
            passed.append(check.passed)
            if as_json:
                print_json(asdict(check))
            else:
                print(printable(f"{'ok ' if check.passed else 'FIX'} {check.check}: {check.detail}"), flush=True)
        healthy = all(passed)
    raise typer.Exit(0 if healthy else REFUSED)
