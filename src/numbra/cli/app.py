"""The command tree, and the one place where errors become messages."""

import io
import sys
import warnings
from importlib.metadata import version
from typing import Annotated

import typer

from numbra.cli import demo, exporting, hall, measure, pages, read, station, synth, tables, training, watch
from numbra.cli.console import BAD_INPUT, complain
from numbra.errors import NumbraError

EXTRAS = {
    "train": ("torch", "torchvision", "lightning", "onnx", "onnxscript", "tensorboard"),
    "report": ("scipy", "matplotlib"),
}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    hall.hall,
    hall.cards,
    demo.demo,
    read.ball,
    read.sudoku,
    watch.watch,
    pages.serve,
    pages.label,
    measure.evaluate,
    measure.compare,
    synth.synth,
    synth.fonts,
    exporting.export,
    tables.tables,
):
    app.command()(command)
for name, description in training.HELP.items():
    app.command(name, help=description)(training.train)
app.add_typer(station.app, name="station")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"numbra {version('numbra')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    """Read printed digits on bingo balls and in Sudoku photos. A reading is right, or refused with the reason.

    Exit status: 0 done or all accepted, 1 something refused, 2 bad usage, an unreadable file or a failure.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # for file names that the terminal cannot show
    warnings.filterwarnings("ignore", module=r"PIL\.")  # a damaged file gets a message of its own
    try:
        app(prog_name="numbra")
    except NumbraError as error:
        complain(str(error))
    except ModuleNotFoundError as error:
        extra = next((extra for extra, modules in EXTRAS.items() if str(error.name).split(".")[0] in modules), None)
        if not extra:
            raise
        complain(f"this needs the {extra} extra; in numbra's checkout, run: pip install '.[{extra}]'")
    except MemoryError:
        complain("there is not enough memory; close other programs, and try again")
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    sys.exit(BAD_INPUT)
