"""`numbra station`: its commands and their options."""

import sys
from enum import StrEnum
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

from numbra.cli.console import note, print_json, printable
from numbra.cli.options import Json, Seed, choose_fonts
from numbra.cli.signals import stoppable
from numbra.errors import UsageError
from numbra.numbers import DEFAULT_NUMBERS

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Call a game from a ball carousel, or from a camera alone."
)


class Mode(StrEnum):
    SAFE = "safe"
    FAST = "fast"


class GameAction(StrEnum):
    START = "start"
    PAUSE = "pause"
    RESUME = "resume"
    END = "end"
    REOPEN = "reopen"


ConfigFile = Annotated[Path | None, typer.Option("--config", help="The station's TOML file [default: station.toml].")]
JournalFile = Annotated[Path | None, typer.Option("--journal", help="The journal, if not the one in the config.")]
Simulate = Annotated[bool, typer.Option("--simulate", help="Use a simulated rig; needs no hardware or config.")]
CameraOnly = Annotated[bool, typer.Option("--camera-only", help="Simulated: a ball holder and a camera, no carousel.")]
Faults = Annotated[
    list[str] | None,
    typer.Option(
        "--faults",
        help=(
            "Simulated: jam, sensor, reset, alarm, garble, unplug, freeze, lamp, disk, or all; "
            "with --camera-only, drop."
        ),
    ),
]
Room = Annotated[
    list[str] | None,
    typer.Option(
        "--room",
        help=(
            "Simulated, with --camera-only: spare, rack, clutter, screen, queue, fingers, thumb, swap, dark, bump, "
            "slow, or all."
        ),
    ),
]
FaultRate = Annotated[float, typer.Option(min=0, max=1, help="Simulated: about this many faults a ball.")]
Speed = Annotated[float, typer.Option(min=0, help="Simulated: a multiple of real time; 0 is full speed.")]
MakeName = Annotated[str, typer.Option("--make", help="Simulated: the make of ball.")]
Wear = Annotated[float, typer.Option(min=0, max=1, help="Simulated: the most wear that a ball has.")]
Numbers = Annotated[str | None, typer.Option(help="The numbers in play, if not those in the config.")]


def _carousel_simulator() -> ModuleType:
    if sys.platform == "win32":
        raise UsageError("the simulated carousel needs Linux or macOS; on Windows, simulate with --camera-only")
    return import_module("numbra.device.simulator.simulation")


@app.command()
def run(
    config: ConfigFile = None,
    simulate: Simulate = False,
    camera_only: CameraOnly = False,
    journal: JournalFile = None,
    balls: Annotated[int | None, typer.Option(min=1, help="Stop after announcing this many.")] = None,
    mode: Annotated[Mode | None, typer.Option(help="safe (the default) needs two looks that agree; fast, one.")] = None,
    recognizer: Annotated[str | None, typer.Option(help="The recognizer, if not the one in the config.")] = None,
    numbers: Numbers = None,
    shadow: Annotated[str | None, typer.Option(help="A second recognizer, which is tallied against the first.")] = None,
    link: Annotated[str | None, typer.Option(help="The server's port, webhook or broker, if not the config's.")] = None,
    monitor: Annotated[bool, typer.Option("--monitor", help="Serve the monitor, the flashboard and events.")] = False,
    host: Annotated[str, typer.Option(help="The address on which the monitor listens.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The monitor's port; 0 picks a free one.")] = 8750,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A further name under which the monitor may be opened.")
    ] = None,
    rig: Annotated[Path | None, typer.Option(help="Simulated: use the rig that runs in this folder.")] = None,
    operator: Annotated[bool, typer.Option(help="Simulated: stand in for the operator on a hold.")] = True,
    room: Room = None,
    faults: Faults = None,
    fault_rate: FaultRate = 0.05,
    speed: Speed = 0,
    make: MakeName = "ring-t",
    wear: Wear = 0.5,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Run the station until Ctrl-C or SIGTERM."""
    from numbra.cli.station_run import listener, print_summary
    from numbra.device.config import DEFAULT_CONFIG, Overrides, load_config
    from numbra.device.running import RunOptions, run_station

    overrides = Overrides(journal, mode and mode.value, recognizer, numbers, link)
    options = RunOptions(balls, shadow, (host, port) if monitor else None, listener(as_json), tuple(allow_host or ()))
    if room and not camera_only:
        raise UsageError("--room needs --simulate and --camera-only")
    if not simulate:
        if rig or faults or camera_only:
            raise UsageError(
                "--rig, --faults and --camera-only need --simulate; a real station's config says what it has"
            )
        with stoppable():
            run_station(overrides.apply(load_config(config or DEFAULT_CONFIG)), options)
        return
    from numbra.device.simulator.camera_simulation import simulate_camera
    from numbra.device.simulator.settings import RigSettings, parse_faults, parse_room

    if config:
        raise UsageError("give --config or --simulate, not both")
    if rig and (faults or not journal):
        raise UsageError("--rig needs --journal, and its faults are set with `numbra station rig`")
    if rig and camera_only:
        raise UsageError("--rig is a carousel, so it does not go with --camera-only")
    chosen = parse_faults(faults or [], camera_only)
    settings = RigSettings(
        seed, make, numbers or DEFAULT_NUMBERS, wear, speed, chosen, fault_rate, room=parse_room(room or [])
    )
    fonts = None if rig else choose_fonts(None).split()[1]
    simulation = simulate_camera if camera_only else partial(_carousel_simulator().simulate, remote=rig)
    with stoppable():
        print_summary(simulation(options, settings, overrides, fonts=fonts, operator=operator), as_json)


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
    _carousel_simulator()
    from numbra.device.simulator.remote import run_rig
    from numbra.device.simulator.settings import RigSettings, parse_faults

    settings = RigSettings(seed, make, numbers or DEFAULT_NUMBERS, wear, speed, parse_faults(faults or []), fault_rate)
    fonts = choose_fonts(None).split()[1]
    note(f"Running a simulated rig in {folder}.")
    with stoppable():
        run_rig(folder, settings, fonts)


@app.command()
def doctor(
    config: ConfigFile = None,
    simulate: Simulate = False,
    camera_only: CameraOnly = False,
    journal: JournalFile = None,
    as_json: Json = False,
) -> None:
    """Check the installation, with a ball before the camera and the blower off. A carousel's motors will move."""
    from numbra.cli.station_run import ask_installer, print_checks
    from numbra.device.config import DEFAULT_CONFIG, Overrides, load_config
    from numbra.device.running import examine

    if config and simulate:
        raise UsageError("give --config or --simulate, not both")
    if simulate:
        from numbra.device.simulator.camera_simulation import examine_simulated_camera

        note("Simulation.")
        checks = examine_simulated_camera if camera_only else _carousel_simulator().examine_simulated
        return print_checks(checks(choose_fonts(None).split()[1], journal), as_json)
    return print_checks(
        examine(Overrides(journal).apply(load_config(config or DEFAULT_CONFIG)), ask_installer), as_json
    )


@app.command()
def resolve(
    number: Annotated[int | None, typer.Argument(min=0, max=99, help="The number on the ball.")] = None,
    hold: Annotated[int | None, typer.Option(min=1, max=2**31, help="The hold that this answers.")] = None,
    look: Annotated[bool, typer.Option("--look", help="Have the held ball read again.")] = False,
    void: Annotated[bool, typer.Option("--void", help="Let the held ball go uncalled.")] = False,
    empty: Annotated[bool, typer.Option("--empty", help="There is no ball in the pocket.")] = False,
    stayed: Annotated[bool, typer.Option("--stayed", help="The last ball read is still under the camera.")] = False,
    moved: Annotated[bool, typer.Option("--moved", help="It is at the broadcast pocket, and is to be called.")] = False,
    back: Annotated[bool, typer.Option("--back", help="It has gone back to the entry.")] = False,
    correct: Annotated[
        int | None, typer.Option(min=1, max=2**31, metavar="SEQUENCE", help="Change this draw to NUMBER.")
    ] = None,
    game: Annotated[int | None, typer.Option(min=1, max=2**31, help="The game to correct.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why the call is corrected; it goes in the journal.")] = None,
    config: ConfigFile = None,
    journal: JournalFile = None,
    as_json: Json = False,
) -> None:
    """Answer a running station's hold, or correct a call. With nothing to do, show what is held."""
    from numbra.cli import station_journal
    from numbra.device.config import find_journal

    answers = {"number": number is not None, "look": look, "void": void, "empty": empty}
    given = [name for name, chosen in (answers | {"stayed": stayed, "moved": moved, "back": back}).items() if chosen]
    if len(given) > 1 or (correct and (number is None or hold)) or ((game or reason) and not correct):
        raise UsageError(
            "give one of NUMBER, --look, --void, --empty, --stayed, --moved and --back, with --hold HOLD; "
            "or NUMBER --correct SEQUENCE --game GAME [--reason TEXT]"
        )
    path = find_journal(config, journal)
    if not given:
        return station_journal.print_hold(path, as_json)
    details = {"number": number, "hold": hold, "sequence": correct, "game": game, "reason": reason}
    return station_journal.send(path, {"action": "correct" if correct else given[0], **details}, as_json)


@app.command()
def call(
    number: Annotated[int, typer.Argument(min=0, max=99, help="The number on the ball.")],
    config: ConfigFile = None,
    journal: JournalFile = None,
    as_json: Json = False,
) -> None:
    """Call a ball that a camera-only station has missed."""
    from numbra.cli import station_journal
    from numbra.device.config import find_journal

    station_journal.send(find_journal(config, journal), {"action": "call", "number": number}, as_json)


@app.command()
def undo(
    draw: Annotated[int, typer.Option(min=1, max=2**31, help="The draw's sequence in its game.")],
    game: Annotated[int | None, typer.Option(min=1, max=2**31, help="Its game.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why it is taken back; this goes in the journal.")] = None,
    config: ConfigFile = None,
    journal: JournalFile = None,
    as_json: Json = False,
) -> None:
    """Take back a false call on a running station."""
    from numbra.cli import station_journal
    from numbra.device.config import find_journal

    details = {"action": "undo", "game": game, "sequence": draw, "reason": reason}
    station_journal.send(find_journal(config, journal), details, as_json)


@app.command("game")
def game_command(
    action: GameAction,
    game: Annotated[int | None, typer.Option(min=1, max=2**31, help="Act only on this game.")] = None,
    balls: Annotated[int | None, typer.Option(help="With start: play for stages, with 75 or 90 balls.")] = None,
    stage: Annotated[
        list[str] | None, typer.Option(metavar="NAME[=PRIZE]", help="With --balls: a stage, if not the usual ones.")
    ] = None,
    config: ConfigFile = None,
    journal: JournalFile = None,
    as_json: Json = False,
) -> None:
    """Start, pause, resume or end a game on a running station, or reopen one that was ended by mistake."""
    from numbra.cli import station_claims, station_journal
    from numbra.device.config import find_journal

    if game and action is GameAction.START:
        raise UsageError("--game does not go with start; the station numbers its games")
    plan = station_claims.read_plan(balls, stage or []) if balls is not None or stage else None
    if plan and action is not GameAction.START:
        raise UsageError("--balls and --stage go only with start")
    station_journal.send(find_journal(config, journal), {"action": action.value, "game": game, "plan": plan}, as_json)


@app.command()
def claim(
    card: Annotated[str | None, typer.Argument(help="The number of a card that numbra printed.")] = None,
    numbers: Annotated[str | None, typer.Option(help="The numbers read out from a bought card, as in 4,17,38.")] = None,
    config: ConfigFile = None,
    journal: JournalFile = None,
    as_json: Json = False,
) -> None:
    """Check a claim on a running station. A win stops the calls until `game resume`. Exits 1 if it is no win."""
    from numbra.cli import station_claims
    from numbra.device.config import find_journal

    station_claims.check_claim(find_journal(config, journal), card, numbers, as_json)


@app.command()
def replay(
    model: Annotated[
        str, typer.Argument(help="The candidate: a recognizer's name or file; NAME@0.99 sets a threshold.")
    ],
    game: Annotated[int | None, typer.Option(min=1, max=2**31, help="Only this game's balls.")] = None,
    config: ConfigFile = None,
    journal: JournalFile = None,
    as_json: Json = False,
) -> None:
    """Read a journal's pictures with a candidate, and say what it would have called wrong, held or saved."""
    from numbra.cli import station_models
    from numbra.device.config import find_journal, find_reading

    station_models.print_replay(find_journal(config, journal), model, find_reading(config, journal), game, as_json)


@app.command("model")
def model_command(
    model: Annotated[
        str | None, typer.Argument(help="A recognizer's name or file; NAME@0.99 sets a threshold.")
    ] = None,
    back: Annotated[bool, typer.Option("--back", help="Change back to the model before the last change.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Change even to a model that fails the check.")] = False,
    config: ConfigFile = None,
    journal: JournalFile = None,
    as_json: Json = False,
) -> None:
    """Check a model on the latest pictures, and have a running station change to it between games.

    Exits 1 if it fails the check. With nothing to do, show the model in use.
    """
    from numbra.cli import station_models
    from numbra.device.config import find_journal

    station_models.change(find_journal(config, journal), model, back, force, as_json)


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
    from numbra.cli import station_journal
    from numbra.device.config import find_journal

    if (as_csv and as_json) or (game and events):
        raise UsageError("--csv does not go with --json, nor --game with --events")
    station_journal.print_log(find_journal(config, journal), game, events, as_csv, as_json)


@app.command()
def report(
    out: Annotated[Path | None, typer.Option(help="The page to write [default: game-N.html].")] = None,
    game: Annotated[str | None, typer.Option(metavar="N|all", help="The game, if not the last, or all.")] = None,
    config: ConfigFile = None,
    journal: JournalFile = None,
    as_json: Json = False,
) -> None:
    """Write one page about a game or all, with pictures and hashes. Exits 1 if a picture has changed or gone."""
    from numbra.cli import station_journal
    from numbra.device.config import find_journal

    station_journal.report(find_journal(config, journal), out, game, as_json)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The copy to write; it must not exist yet.")],
    config: ConfigFile = None,
    journal: JournalFile = None,
    as_json: Json = False,
) -> None:
    """Copy the journal to one file, whole, even while the station runs."""
    from numbra.device.config import find_journal
    from numbra.device.journal.journal import open_journal

    with open_journal(find_journal(config, journal)) as opened:
        opened.db.back_up(file)
    with open_journal(file) as copy:
        draws = len(copy.draws())
    print_json({"backup": str(file), "draws": draws}) if as_json else print(printable(f"{file} holds {draws} draws."))
