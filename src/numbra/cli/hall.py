"""`numbra hall` and `numbra cards`."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from numbra.arguments import output_file
from numbra.cli.console import note, print_json
from numbra.cli.options import Json
from numbra.cli.pages import Port
from numbra.cli.signals import stoppable
from numbra.errors import UsageError
from numbra.files import replace_file


def hall(
    camera: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="A webcam's number or a stream, if not the one chosen before.")
    ] = None,
    folder: Annotated[Path | None, typer.Option(help="Where to keep its files, if not in your data folder.")] = None,
    simulate: Annotated[bool, typer.Option("--simulate", help="Use a simulated caller; needs no camera.")] = False,
    port: Port = 8750,
    browser: Annotated[bool, typer.Option(help="Open the operator's page.")] = True,
) -> None:
    """Run a whole bingo night from a page in your browser: the camera, games, claims, cards and the report."""
    from numbra.device.night import run_hall

    if simulate and camera is not None:
        raise UsageError("give --camera or --simulate, not both")

    def on_ready(address: str, journal: Path) -> None:
        print(address, flush=True)
        note(f"That is the operator's page. Tonight's journal is {journal}. Ctrl-C stops.")
        if browser:  # a text browser would not return until it is closed
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with stoppable():
        run_hall(on_ready, folder, camera, simulate, port)


def cards(
    balls: Annotated[int, typer.Option(help="75 for 5×5 cards, or 90 for tickets in strips of six.")],
    count: Annotated[int, typer.Option(help="How many cards or tickets.")],
    out: Annotated[Path, typer.Option(help="The PDF to write.")],
    series: Annotated[int, typer.Option(help="From 1 to 99. The same series always gives the same cards.")] = 1,
    as_json: Json = False,
) -> None:
    """Print numbered bingo cards, which a claim can check by their number alone."""
    from numbra.device.hall.cards import deal_cards
    from numbra.device.hall.printing import cards_as_pdf

    path, dealt = output_file(out, "a file of cards", ".pdf"), deal_cards(balls, count, series)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replace_file(path) as draft:
        draft.write_bytes(cards_as_pdf(dealt))
    for card in dealt if as_json else ():
        print_json({"card": card.number, "rows": card.rows})
    note(f"{path} holds cards {dealt[0].number} to {dealt[-1].number}. For other cards, take another --series.")
