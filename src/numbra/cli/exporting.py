"""`numbra export`."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from numbra.cli.console import note, progress
from numbra.cli.options import choose_fonts
from numbra.errors import UsageError

CHECK_CROPS = 20000
CALIBRATION_SEED = 2**33  # beyond the seeds that training can have


def export(
    checkpoint: Path,
    out: Annotated[Path, typer.Option(help="The ONNX file to write. Its model card goes beside it.")],
    int8: Annotated[bool, typer.Option("--int8", help="Quantise; fails if that costs over 0.5% of accuracy.")] = False,
    balls: Annotated[int, typer.Option(min=10, help="The rendered balls on which to fit the confidence.")] = 3000,
) -> None:
    """Write a checkpoint as one calibrated ONNX file. Fails if ONNX Runtime disagrees with torch."""
    from numbra.datasets.training_set import render_crops
    from numbra.evaluation.calibration import error_curve, fit_balls, fit_sure_cell, run_trials
    from numbra.export.card import model_card
    from numbra.export.int8 import quantise
    from numbra.export.onnx_file import check_parity, describe, fit_temperature, write_onnx
    from numbra.model.cnn import OnnxRecognizer
    from numbra.model.description import Description
    from numbra.model.network import load_checkpoint

    if out.suffix.lower() != ".onnx":
        raise UsageError(f"{out}: the name of a model must end in .onnx")
    network, recipe = load_checkpoint(checkpoint)
    _, held_out = choose_fonts(None).split()
    crops, labels = render_crops(held_out, min(CHECK_CROPS, 1000 + 5 * balls), CALIBRATION_SEED)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:  # a failed export leaves `out` as it was
        draft, description = Path(scratch) / out.name, Description(recipe=recipe)
        write_onnx(network, description, draft)
        measured = {"Largest logit difference from torch": f"{check_parity(network, draft, crops[:2000]):.1e}"}
        if int8:
            measured["Accuracy lost to int8"] = f"{quantise(draft, crops, labels):.2%}"
        description.temperature = fit_temperature(OnnxRecognizer(draft).logits(crops), labels)
        describe(draft, description)
        recognizer = OnnxRecognizer(draft)
        scores = recognizer.score(crops)
        trials = list(progress(run_trials(recognizer, held_out, balls, CALIBRATION_SEED), "Calibrating", balls))
        description.calibration = fitted = replace(fit_balls(trials), sure_cell=fit_sure_cell(scores, labels))
        describe(draft, description)
        draft.replace(out)
    ((refused, wrong),) = error_curve(trials, fitted, [fitted.ball_threshold])
    measured["Crops in the right class"] = f"{(scores.classes.argmax(1) == labels).mean():.2%} of {len(labels)}"
    measured["Harsh balls"] = f"{balls - refused - wrong} right, {refused} refused, {wrong} wrong"
    card = out.with_suffix(".card.md")
    card.write_text(model_card(OnnxRecognizer(out), measured), "utf-8")
    for name, value in measured.items():
        note(f"{name}: {value}.")
    note(f"Wrote {out} ({out.stat().st_size // 1000} kB) and {card}.")
