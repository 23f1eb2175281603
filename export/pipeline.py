"""Export a checkpoint: write it, check it, quantise it, calibrate it, and describe it."""

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numbra.arguments import PathName, check_whole, output_file
from numbra.datasets.ball.make import Make, load_makes
from numbra.datasets.fonts.catalogue import choose_fonts
from numbra.datasets.labels import Case, load_folder
from numbra.datasets.training_set import render_crops
from numbra.errors import LabelError
from numbra.evaluation.calibration import fit_sure_cell
from numbra.export.calibrating import SEED, Evidence, calibrate
from numbra.export.card import model_card
from numbra.export.int8 import quantise
from numbra.export.onnx_file import check_parity, describe, fit_temperature, shrink_file
from numbra.export.part_file import pack_parts
from numbra.model.cell_network import CellNetwork
from numbra.model.checkpoint import Frozen, load_checkpoint
from numbra.model.cnn import OnnxRecognizer, shipped_model
from numbra.model.description import Description
from numbra.model.part_checkpoint import checkpoint_in, load_parts
from numbra.model.parts import Parts
from numbra.model.print_network import PrintNetwork
from numbra.progress import SILENT, Progress

CHECK_CROPS, PARITY_CROPS = 20000, 2000


@dataclass(frozen=True)
class Exported:
    """The files that were written, and the figures on the card, by their titles."""

    model: Path
    card: Path
    measured: dict[str, str]


def export(
    checkpoint: PathName,
    out: PathName,
    *,
    int8: bool = False,
    balls: int = 3000,
    makes: PathName | Iterable[PathName] = (),
    fonts: PathName | None = None,
    real: PathName | None = None,
    progress: Progress = SILENT,
) -> Exported:
    """Write a checkpoint as one calibrated ONNX file, with its model card beside it.

    The file carries the networks in `prints.ckpt` and `cells.ckpt` beside the checkpoint, or else the shipped ones.

    Raises `ModelError`, and leaves `out` as it was, if ONNX Runtime disagrees with torch or `int8` costs too much.

    Args:
        int8: quantise to eight bits.
        balls: the number of rendered balls on which the confidence is fitted.
        makes: names or TOML files of makes to calibrate on; by default, those that the checkpoint was taught.
        fonts: a folder of fonts to calibrate on too; by default, the one that it was taught.
        real: a labelled folder of balls. Those of its pictures that were not trained on are calibrated on.

    Example:
        >>> exported = numbra.export.export("runs/mine/best.ckpt", "mine.onnx", real="photos")
        >>> reader = numbra.Reader(exported.model)
    """
    check_whole("balls", balls, 10)
    model, loaded = output_file(out, "a model", ".onnx"), load_checkpoint(Path(checkpoint))
    recipe, folder = loaded.recipe, Path(checkpoint).parent
    pictures = [] if real is None else _held_out(Path(real), recipe)
    recipe["real_pictures"] = sorted(
        {*recipe.get("real_pictures", ())}.union(*(case.fingerprints() for case in pictures))
    )
    prints, recipe["prints"] = _parts(folder, PrintNetwork, progress)
    cells, recipe["cells"] = _parts(folder, CellNetwork, progress)
    description = Description(recipe=recipe, prints=prints, cells=cells)
    own = fonts or (loaded.fonts if loaded.fonts and Path(loaded.fonts).is_dir() else None)
    held_out, own_fonts = choose_fonts(None, progress).split()[1], None if own is None else choose_fonts(own, progress)
    evidence = Evidence(held_out, own_fonts, load_makes(makes) or _taught_makes(recipe), pictures, balls)
    crops, labels = render_crops(held_out, min(CHECK_CROPS, 1000 + 5 * balls), SEED)
    frozen = loaded.network if isinstance(loaded.network, Frozen) else Frozen.of(loaded.network, crops[:PARITY_CROPS])
    model.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=model.parent) as scratch:
        (draft := Path(scratch) / model.name).write_bytes(frozen.graph)
        describe(draft, description)
        measured = {"Largest logit difference from torch": f"{check_parity(draft, frozen.crops, frozen.logits):.1e}"}
        if int8:
            measured["Accuracy lost to int8"] = f"{quantise(draft, crops, labels):.2%}"
        else:
            shrink_file(draft)
        description.temperature = fit_temperature(OnnxRecognizer(draft).logits(crops), labels)
        describe(draft, description)
        recognizer = OnnxRecognizer(draft)
        scores = recognizer.score(crops)
        measured["Crops in the right class"] = f"{(scores.classes.argmax(1) == labels).mean():.2%} of {len(labels)}"
        recognizer.calibration = replace(recognizer.calibration, sure_cell=fit_sure_cell(scores, labels))
        calibration, figures = calibrate(recognizer, evidence, progress)
        description.calibration = replace(calibration, sure_cell=recognizer.calibration.sure_cell)
        describe(draft, description)
        draft.replace(model)
    card = model.with_suffix(".card.md")
    card.write_text(model_card(OnnxRecognizer(model), measured | figures), "utf-8")
    return Exported(model, card, measured | figures)


def _held_out(folder: Path, recipe: dict[str, Any]) -> list[Case]:
    labelled = load_folder(folder)
    if labelled.sudoku:
        raise LabelError(f"{folder}: a model is calibrated on pictures of balls, and these are Sudokus")
    trained = set(recipe.get("real_pictures", ())) - set(recipe.get("real_held_out", ()))
    if not (cases := [case for case in labelled.cases if not case.fingerprints() & trained]):
        raise LabelError(f"{folder}: the model was trained on all of its pictures; label some more to calibrate on")
    return cases


def _taught_makes(recipe: dict[str, Any]) -> dict[str, Make]:
    makes = [Make.model_validate(make) for make in recipe.get("makes", ())]
    names = recipe.get("make_names") or [f"make {index + 1}" for index in range(len(makes))]
    return dict(zip(names, makes, strict=True))


def _parts(folder: Path, kind: type[Parts], progress: Progress) -> tuple[dict[str, bytes], dict[str, Any]]:
    """Return the graphs and the recipe of the network in a folder, or of the shipped one if there is none."""
    path = checkpoint_in(folder, kind)
    progress.note(f"The {kind.NAME[:-1]} network is {path if path.exists() else 'the shipped one'}.")
    if path.exists():
        network, recipe = load_parts(folder, kind)
        return pack_parts(network), recipe
    shipped = shipped_model().description
    return getattr(shipped, kind.NAME), shipped.recipe.get(kind.NAME, {})
