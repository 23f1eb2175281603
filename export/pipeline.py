"""Export a checkpoint: write it, check it, quantise it, calibrate it, and describe it."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from numbra.arguments import PathName, check_whole, output_file
from numbra.datasets.fonts.catalogue import choose_fonts
from numbra.datasets.training_set import render_crops
from numbra.evaluation.calibration import error_curve, fit_balls, fit_sure_cell, run_trials
from numbra.export.card import model_card
from numbra.export.int8 import quantise
from numbra.export.onnx_file import check_parity, describe, fit_temperature, write_onnx
from numbra.model.cnn import OnnxRecognizer
from numbra.model.description import Description
from numbra.model.network import load_checkpoint
from numbra.progress import SILENT, Progress

CHECK_CROPS, PARITY_CROPS = 20000, 2000
CALIBRATION_SEED = 2**33  # beyond the seeds that training can have


@dataclass(frozen=True)
class Exported:
    """The files that were written, and the figures on the card, by their titles."""

    model: Path
    card: Path
    measured: dict[str, str]


def export(
    checkpoint: PathName, out: PathName, *, int8: bool = False, balls: int = 3000, progress: Progress = SILENT
) -> Exported:
    """Write a checkpoint as one calibrated ONNX file, with its model card beside it.

    Raises `ModelError`, and leaves `out` as it was, if ONNX Runtime disagrees with torch or `int8` costs too much.

    Args:
        int8: quantise to eight bits.
        balls: the number of rendered balls on which the confidence is fitted.

    Example:
        >>> exported = numbra.export.export("runs/mine/best.ckpt", "mine.onnx", int8=True)
        >>> reader = numbra.Reader(exported.model)
    """
    check_whole("balls", balls, 10)
    model = output_file(out, "a model", ".onnx")
    network, recipe = load_checkpoint(Path(checkpoint))
    _, held_out = choose_fonts(None, progress).split()
    crops, labels = render_crops(held_out, min(CHECK_CROPS, 1000 + 5 * balls), CALIBRATION_SEED)
    model.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=model.parent) as scratch:
        draft, description = Path(scratch) / model.name, Description(recipe=recipe)
        write_onnx(network, description, draft)
        measured = {"Largest logit difference from torch": f"{check_parity(network, draft, crops[:PARITY_CROPS]):.1e}"}
        if int8:
            measured["Accuracy lost to int8"] = f"{quantise(draft, crops, labels):.2%}"
        description.temperature = fit_temperature(OnnxRecognizer(draft).logits(crops), labels)
        describe(draft, description)
        recognizer = OnnxRecognizer(draft)
        scores = recognizer.score(crops)
        trials = list(progress.track(run_trials(recognizer, held_out, balls, CALIBRATION_SEED), "Calibrating", balls))
        description.calibration = fitted = replace(fit_balls(trials), sure_cell=fit_sure_cell(scores, labels))
        describe(draft, description)
        draft.replace(model)
    ((refused, wrong),) = error_curve(trials, fitted, [fitted.ball_threshold])
    measured["Crops in the right class"] = f"{(scores.classes.argmax(1) == labels).mean():.2%} of {len(labels)}"
    measured["Harsh balls"] = f"{balls - refused - wrong} right, {refused} refused, {wrong} wrong"
    card = model.with_suffix(".card.md")
    card.write_text(model_card(OnnxRecognizer(model), measured), "utf-8")
    return Exported(model, card, measured)
