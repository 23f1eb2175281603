"""`numbra train` and `numbra export`."""

import logging
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import note, progress
from numbra.cli.options import FontFolder, Seed, choose_fonts
from numbra.errors import UsageError

RECIPE_STEPS = 24000
CHECK_CROPS = 20000
CALIBRATION_SEED = 2**31  # far from the seeds that training uses


def train(
    out: Annotated[Path, typer.Option(help="The folder for best.ckpt and metrics.csv.")],
    steps: Annotated[int, typer.Option(min=10, help="Batches of 256 crops.")] = RECIPE_STEPS,
    seed: Seed = 0,
    font_folder: FontFolder = None,
) -> None:
    """Train the CNN on rendered crops."""
    from numbra.train import recipe

    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    note(f"Wrote {recipe.train(choose_fonts(font_folder), out, steps, seed)}.")


def export(
    checkpoint: Path,
    out: Annotated[Path, typer.Option(help="The ONNX file to write.")],
    balls: Annotated[int, typer.Option(min=10, help="The rendered balls on which to fit the confidence.")] = 3000,
) -> None:
    """Write a checkpoint as one calibrated ONNX file. Fails if ONNX Runtime disagrees with torch."""
    from numbra.datasets.training_set import render_crops
    from numbra.evaluation.calibration import fit_balls, fit_sure_cell, run_trials
    from numbra.export.onnx_file import check_parity, describe, fit_temperature, write_onnx
    from numbra.model.cnn import OnnxRecognizer
    from numbra.model.description import Description
    from numbra.model.network import load_checkpoint

    if out.suffix.lower() != ".onnx":
        raise UsageError(f"{out}: the name of a model must end in .onnx")
    network, recipe = load_checkpoint(checkpoint)
    _, held_out = choose_fonts(None).split()
    crops, labels = render_crops(held_out, min(CHECK_CROPS, 10 * balls), CALIBRATION_SEED)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:  # a failed export leaves `out` as it was
        draft, description = Path(scratch) / out.name, Description(recipe=recipe)
        write_onnx(network, description, draft)
        note(f"ONNX Runtime and torch agree to {check_parity(network, draft, crops[:2000]):.1e}.")
        description.temperature = fit_temperature(OnnxRecognizer(draft).logits(crops), labels)
        describe(draft, description)
        recognizer = OnnxRecognizer(draft)
        trials = progress(run_trials(recognizer, held_out, balls, CALIBRATION_SEED), "Calibrating", balls)
        description.calibration = replace(fit_balls(trials), sure_cell=fit_sure_cell(recognizer.score(crops), labels))
        describe(draft, description)
        draft.replace(out)
    note(f"Wrote {out} ({out.stat().st_size // 1000} kB).")
