"""`numbra station`: its commands and their options."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.options import Json, Seed
from numbra.errors import UsageError
from numbra.numbers import DEFAULT_NUMBERS

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Run a ball carousel.")


class Mode(StrEnum):
    SAFE = "safe"
    FAST = "fast"


class GameAction(StrEnum):
    START = "start"
    PAUSE = "pause"
    RESUME = "resume"
    END = "end"


ConfigFile = Annotated[Path | None, typer.Option("--config", help="The station's TOML file [default: station.toml].")]
JournalFile = Annotated[Path | None, typer.Option("--journal", help="The journal, if not the one in the config.")]
Simulate = Annotated[bool, typer.Option("--simulate", help="Use a simulated rig; needs no hardware or config.")]
Faults = Annotated[
    list[str] | None,
    typer.Option("--faults", help="Simulated: jam, sensor, reset, alarm, garble, unplug, freeze, lamp, disk, or all."),
]
FaultRate = Annotated[float, typer.Option(min=0, max=1, help="Simulated: about this many faults a ball.")]
Speed = Annotated[float, typer.Option(min=0, help="Simulated: a multiple of real time; 0 is full speed.")]
MakeName = Annotated[str, typer.Option("--make", help="Simulated: the make of ball.")]
Wear = Annotated[float, typer.Option(min=0, max=1, help="Simulated: the most wear that a ball has.")]
Numbers = Annotated[str | None, typer.Option(help="The numbers in play, if not those in the config.")]


@app.command()
def run(
    config: ConfigFile = None,
    simulate: Simulate = False,
    journal: JournalFile = None,
    balls: Annotated[int | None, typer.Option(min=1, help="Stop after announcing this many.")] = None,
    mode: Annotated[Mode | None, typer.Option(help="safe (the default) needs two looks that agree; fast, one.")] = None,
    recognizer: Annotated[str | None, typer.Option(help="The recognizer, if not the one in the config.")] = None,
    numbers: Numbers = None,
    shadow: Annotated[str | None, typer.Option(help="A second recognizer, whose disagreements are journalled.")] = None,
    link: Annotated[str | None, typer.Option(help="The server's port or pyserial URL, if not the config's.")] = None,
    monitor: Annotated[bool, typer.Option("--monitor", help="Serve the monitor page.")] = False,
    host: Annotated[str, typer.Option(help="The address on which the monitor listens.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The monitor's port; 0 picks a free one.")] = 8750,
    rig: Annotated[Path | None, typer.Option(help="Simulated: use the rig that runs in this folder.")] = None,
    operator: Annotated[bool, typer.Option(help="Simulated: stand in for the operator on a hold.")] = True,
    faults: Faults = None,
    fault_rate: FaultRate = 0.05,
    speed: Speed = 0,
    make: MakeName = "ring-t",
    wear: Wear = 0.5,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Run the carousel until Ctrl-C or SIGTERM."""
    from numbra.cli.station_run import Overrides, Session, run_real, run_simulated

    overrides = Overrides(journal, mode and mode.value, recognizer, numbers, link)
    session = Session(balls, shadow, (host, port) if monitor else None, as_json)
    if not simulate:
        if rig or faults:
            raise UsageError("--rig and --faults need --simulate")
        return run_real(config, overrides, session)
    from numbra.device.simulator.rig import RigSettings, parse_faults

    if config:
        raise UsageError("give --config or --simulate, not both")
    if rig and (faults or not journal):
        raise UsageError("--rig needs --journal, and its faults are set with `numbra station rig`")
    settings = RigSettings(seed, make, numbers or DEFAULT_NUMBERS, wear, speed, parse_faults(faults or []), fault_rate)
    return run_simulated(rig, settings, operator, overrides, session)


@app.command("rig")
def rig_command(
    folder: Annotated[Path, typer.Argument(help="Where its port and socket appear.")],
    numbers: Numbers = None,
    faults: Faults = None,
    fault_rate: FaultRate = 0.05,
    speed: Speed = 0,
    make: MakeName = "ring-t",
    wear: Wear = 0.5,
    seed: Seed = 0,
) -> None:
    """Run a simulated rig by itself, for `station run --simulate --rig FOLDER`."""
    from numbra.cli.station_run import run_rig
    from numbra.device.simulator.rig import RigSettings, parse_faults

    run_rig(
        folder, RigSettings(seed, make, numbers or DEFAULT_NUMBERS, wear, speed, parse_faults(faults or []), fault_rate)
    )


@app.command()
def doctor(
    config: ConfigFile = None, simulate: Simulate = False, journal: JournalFile = None, as_json: Json = False
) -> None:
    """Check the installation, with a ball in the reading pocket and the blower off. The motors will move."""
    from numbra.cli.station_doctor import examine

    examine(config, simulate, journal, as_json)


@app.command()
def resolve(
    number: Annotated[int | None, typer.Argument(min=0, max=99, help="The number on the ball.")] = None,
    look: Annotated[bool, typer.Option("--look", help="Have the held ball read again.")] = False,
    void: Annotated[bool, typer.Option("--void", help="Let the held ball go uncalled.")] = False,
    correct: Annotated[
        int | None, typer.Option(min=1, max=100, metavar="SEQUENCE", help="Change this draw to NUMBER.")
    ] = None,
    game: Annotated[int | None, typer.Option(min=1, max=2**31, help="The game to correct, if not the last.")] = None,
    config: ConfigFile = None,
    journal: JournalFile = None,
    as_json: Json = False,
) -> None:
    """Answer a running station's hold, or correct a call. With nothing to do, show what is held."""
    from numbra.cli import station_desk

    if (number is not None) + look + void > 1 or (correct and number is None) or (game and not correct):
        raise UsageError("give one of: NUMBER, --look, --void, or NUMBER --correct SEQUENCE [--game GAME]")
    action = "correct" if correct else "look" if look else "void" if void else None if number is None else "number"
    station_desk.send(config, journal, action, as_json, number=number, sequence=correct, game=game)


@app.command("game")
def game_command(
    action: GameAction, config: ConfigFile = None, journal: JournalFile = None, as_json: Json = False
) -> None:
    """Start, pause, resume or end a game on a running station."""
    from numbra.cli import station_desk

    station_desk.send(config, journal, action.value, as_json)


@app.command()
def log(
    config: ConfigFile = None,
    journal: JournalFile = None,
    game: Annotated[int | None, typer.Option(min=1, max=2**31, help="Only this game's draws.")] = None,
    events: Annotated[bool, typer.Option("--events", help="Print holds, faults and all other events instead.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: Json = False,
) -> None:
    """Print the draws in a journal."""
    from numbra.cli import station_desk

    if (as_csv and as_json) or (game and events):
        raise UsageError("--csv does not go with --json, nor --game with --events")
    station_desk.print_log(config, journal, game, events, as_csv, as_json)
