"""Export a checkpoint: write it, check it, quantise it, calibrate it, and describe it."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numbra.arguments import PathName, check_whole, output_file
from numbra.ball.method import method_for
from numbra.datasets.ball.cases import is_misprint
from numbra.datasets.fonts.catalogue import choose_fonts
from numbra.datasets.training_set import render_crops
from numbra.evaluation.calibration import fit_sure_cell, fit_weights, harsh_scenes, run_trials, try_scene
from numbra.export.card import model_card
from numbra.export.int8 import quantise
from numbra.export.onnx_file import check_parity, describe, fit_temperature, store_in_halves, write_onnx
from numbra.export.print_file import pack_print_network
from numbra.model.cnn import OnnxRecognizer
from numbra.model.description import Description
from numbra.model.network import load_checkpoint
from numbra.model.print_checkpoint import PRINTS_CHECKPOINT, load_print_checkpoint
from numbra.model.recognizer import Calibration
from numbra.numbers import ALL_NUMBERS, DEFAULT_NUMBERS, parse_numbers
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

    The file carries the print network in `prints.ckpt` beside the checkpoint, or else the shipped one.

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
    graphs, recipe["prints"] = _print_network(Path(checkpoint).with_name(PRINTS_CHECKPOINT), progress)
    _, held_out = choose_fonts(None, progress).split()
    crops, labels = render_crops(held_out, min(CHECK_CROPS, 1000 + 5 * balls), CALIBRATION_SEED)
    model.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=model.parent) as scratch:
        draft, description = Path(scratch) / model.name, Description(recipe=recipe, prints=graphs)
        write_onnx(network, description, draft)
        measured = {"Largest logit difference from torch": f"{check_parity(network, draft, crops[:PARITY_CROPS]):.1e}"}
        if int8:
            measured["Accuracy lost to int8"] = f"{quantise(draft, crops, labels):.2%}"
        else:
            store_in_halves(draft)
        description.temperature = fit_temperature(OnnxRecognizer(draft).logits(crops), labels)
        describe(draft, description)
        recognizer = OnnxRecognizer(draft)
        scores = recognizer.score(crops)
        trials = run_trials(method_for(recognizer, ALL_NUMBERS), held_out, balls, CALIBRATION_SEED)
        weights = fit_weights(progress.track(trials, "Calibrating", balls))
        description.calibration = Calibration(sure_cell=fit_sure_cell(scores, labels), ball_weights=weights)
        describe(draft, description)
        draft.replace(model)
    recognizer, count = OnnxRecognizer(model), balls // 4
    method = method_for(recognizer, parse_numbers(DEFAULT_NUMBERS))
    scenes = progress.track(harsh_scenes(held_out, count, CALIBRATION_SEED + 2), "Checking", count)
    harsh = [try_scene(method, scene) for scene in scenes if not is_misprint(scene)]
    refused, wrong = sum(not trial.reading.accepted for trial in harsh), sum(trial.wrong for trial in harsh)
    measured["Crops in the right class"] = f"{(scores.classes.argmax(1) == labels).mean():.2%} of {len(labels)}"
    measured["Harsh balls"] = f"{len(harsh) - refused - wrong} right, {refused} refused, {wrong} wrong"
    card = model.with_suffix(".card.md")
    card.write_text(model_card(recognizer, measured), "utf-8")
    return Exported(model, card, measured)


def _print_network(path: Path, progress: Progress) -> tuple[dict[str, bytes], dict[str, Any]]:
    """Return the graphs and the recipe of the print network in a checkpoint, or of the shipped one if there is none."""
    progress.note(f"The print network is {path if path.exists() else 'the shipped one'}.")
    if path.exists():
        network, recipe = load_print_checkpoint(path)
        return pack_print_network(network), recipe
    shipped = OnnxRecognizer().description
    return shipped.prints, shipped.recipe.get("prints", {})
