"""Run the doctor on a real or a simulated rig."""

import sys
import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import typer

from numbra.cli.console import REFUSED, note, print_json, printable
from numbra.cli.station_run import Overrides, open_journal, open_rig, stoppable
from numbra.device.config import DEFAULT_CONFIG, load_config
from numbra.device.hardware.camera import open_capture
from numbra.device.hardware.carousel import Machine
from numbra.device.hardware.doctor import Doctor
from numbra.errors import UsageError


def _ask_installer(opened: bool) -> bool:
    print(f"Is the gate fully {'open' if opened else 'shut'}? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def examine(path: Path | None, simulate: bool, journal_path: Path | None, as_json: bool) -> None:
    if path and simulate:
        raise UsageError("give --config or --simulate, not both")
    healthy = False
    with stoppable(), ExitStack() as stack:
        if simulate:
            from numbra.device.simulator.rig import RigSettings
            from numbra.device.simulator.simulation import RigCapture, simulated_config

            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="numbra-")))
            rig = stack.enter_context(open_rig(scratch, RigSettings(wear=0)))
            rig.carousel.place(rig.new_set()[0])
            config = simulated_config(rig, journal_path or scratch / "station.db", 0)
            machine, confirm = Machine(config, lambda: RigCapture(rig)), rig.carousel.gate_is
            note("Simulation.")
        else:
            config = Overrides(journal_path).apply(load_config(path or DEFAULT_CONFIG))
            machine, confirm = Machine(config, lambda: open_capture(config.camera)), _ask_installer
        journal, checks = stack.enter_context(open_journal(config, simulate)), []
        stack.callback(machine.stop)
        for check in Doctor(config, machine, journal, confirm).examine():
            checks.append(check)
            if as_json:
                print_json(asdict(check))
            else:
                print(printable(f"{'ok ' if check.passed else 'FIX'} {check.check}: {check.detail}"), flush=True)
        healthy = all(check.passed for check in checks)
    raise typer.Exit(0 if healthy else REFUSED)
