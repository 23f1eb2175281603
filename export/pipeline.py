"""Export a checkpoint: gather the six networks, check them, quantise them, calibrate them, and describe them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx

from numbra.arguments import PathName, check_whole, output_file
from numbra.datasets.ball.make import Make, load_makes
from numbra.datasets.fonts.catalogue import choose_fonts
from numbra.datasets.labels import Case, load_folder
from numbra.errors import LabelError, UsageError
from numbra.export.calibrating import Evidence, calibrate, fit_temperature
from numbra.export.card import model_card
from numbra.export.graphs import as_graph, check_parity, write_plain
from numbra.export.int8 import HITS, quantise
from numbra.export.samples import FEWEST_SCENES, render_samples
from numbra.files import replace_file
from numbra.model.checkpoint import Checkpoint, Trained, load_checkpoint
from numbra.model.cnn import OnnxRecognizer
from numbra.model.description import Description
from numbra.model.graph_file import in_bytes, join
from numbra.model.signatures import SIGNATURES
from numbra.model.weights import SHIPPED_CHECKPOINT
from numbra.progress import SILENT, Progress

MOST_CROPS, MOST_SCENES = 20000, 600
BESIDE = ("prints.ckpt", "cells.ckpt")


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
    split: PathName | None = None,
    balls: int = 3000,
    makes: PathName | Iterable[PathName] = (),
    fonts: PathName | None = None,
    real: PathName | None = None,
    progress: Progress = SILENT,
) -> Exported:
    """Write a checkpoint as one calibrated ONNX file, with its model card beside it.

    Networks that the checkpoint lacks come from `prints.ckpt` and `cells.ckpt` beside it, or are the shipped ones.

    Raises `ModelError`, and leaves `out` as it was, if ONNX Runtime disagrees with torch.

    Args:
        int8: compute in eight bits, in each network that is faster so and keeps its accuracy.
        split: a folder in which to write each network as a plain float graph too, with sample inputs and outputs.
        balls: the number of rendered balls on which the confidence is fitted. Under 2,000, the shipped fit stands.
        makes: names or TOML files of makes to calibrate on; by default, those that the checkpoint was taught.
        fonts: a folder of fonts to calibrate on too; by default, the one that it was taught.
        real: a labelled folder of balls. Those of its pictures that were not trained on are calibrated on.

    Example:
        >>> exported = numbra.export.export("runs/mine/best.ckpt", "mine.onnx", real="photos")
        >>> reader = numbra.Reader(exported.model)
    """
    check_whole("balls", balls, 10)
    path = output_file(out, "a model", ".onnx")
    if split is not None:
        _check_split(Path(split), path)
    gathered = _gather(Path(checkpoint), progress)
    recipes = {name: trained.recipe for name, trained in gathered.networks.items()}
    pictures = [] if real is None else _held_out(Path(real), recipes.values())
    own_fonts = fonts or (gathered.fonts if gathered.fonts and Path(gathered.fonts).is_dir() else None)
    evidence = Evidence(
        fonts=choose_fonts(None, progress).split()[1],
        own_fonts=choose_fonts(own_fonts, progress) if own_fonts else None,
        makes=load_makes(makes) or _taught_makes(recipes.values()),
        pictures=pictures,
        balls=balls,
    )
    scenes = min(MOST_SCENES, 50 + balls // 4) if int8 else FEWEST_SCENES
    samples = render_samples(evidence.fonts, min(MOST_CROPS, 1000 + 5 * balls), scenes)

    plain = {name: as_graph(name, each.module, samples[name].inputs) for name, each in gathered.networks.items()}
    measured = {"Largest difference from torch": f"{max(map(check_parity, plain, plain.values())):.1e}"}
    graphs = {name: in_bytes(onnx.load_from_string(each.graph).graph) for name, each in plain.items()}
    for name in HITS if int8 else ():
        small, measured[f"Accuracy of `{name}` lost to int8"] = quantise(
            name, plain[name].graph, samples[name], progress
        )
        if small:
            graphs[name] = onnx.load_from_string(small).graph

    description = Description(recipe=_model_recipe(recipes, pictures))

    def draft() -> OnnxRecognizer:
        return OnnxRecognizer(path, content=join(graphs, description).SerializeToString())

    description.temperature = fit_temperature(draft(), samples["digits"])
    description.calibration, figures = calibrate(draft(), samples["digits"], evidence, progress)
    measured |= figures

    if split is not None:
        Path(split).mkdir(parents=True, exist_ok=True)
        for name, frozen in plain.items():
            write_plain(Path(split), name, frozen)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replace_file(path) as file:
        file.write_bytes(join(graphs, description).SerializeToString())
    card = path.with_suffix(".card.md")
    with replace_file(card) as file:
        file.write_text(model_card(OnnxRecognizer(path), measured), "utf-8")
    return Exported(path, card, measured)


def _check_split(folder: Path, model: Path) -> None:
    if any(each.exists() and not each.is_dir() for each in (folder, *folder.parents)):
        raise UsageError(f"{folder}: the split networks need a folder, and a file is in the way")
    if model.resolve() in [(folder / f"{name}.onnx").resolve() for name in SIGNATURES]:
        raise UsageError(f"{model}: a split network has the same name; split into another folder")


def _gather(path: Path, progress: Progress) -> Checkpoint:
    """Return all six networks, each from the first file that has it."""
    beside = [file for name in BESIDE if (file := path.with_name(name)).exists()] if path.name else []
    networks: dict[str, Trained] = {}
    fonts = None
    for file in (path, *beside, SHIPPED_CHECKPOINT):
        loaded = load_checkpoint(file)
        if names := [name for name in SIGNATURES if name in loaded.networks and name not in networks]:
            source = "the shipped weights" if file is SHIPPED_CHECKPOINT else file
            progress.note(f"From {source}: {', '.join(names)}.")
            networks |= {name: loaded.networks[name] for name in names}
            fonts = fonts or loaded.fonts
        if len(networks) == len(SIGNATURES):
            break
    return Checkpoint({name: networks[name] for name in SIGNATURES}, fonts)


def _model_recipe(recipes: dict[str, dict[str, Any]], pictures: list[Case]) -> dict[str, Any]:
    """Return the CNN's recipe with the others in it. It lists all pictures that trained or calibrated any network."""
    seen = {picture for recipe in recipes.values() for picture in recipe.get("real_pictures", ())}
    seen.update(*(case.fingerprints() for case in pictures))
    others = {name: recipe for name, recipe in recipes.items() if name != "digits"}
    return recipes["digits"] | {"real_pictures": sorted(seen), "networks": others}


def _held_out(folder: Path, recipes: Iterable[dict[str, Any]]) -> list[Case]:
    labelled = load_folder(folder)
    if labelled.sudoku:
        raise LabelError(f"{folder}: a model is calibrated on pictures of balls, and these are Sudokus")
    trained = set()
    for recipe in recipes:
        trained |= set(recipe.get("real_pictures", ())) - set(recipe.get("real_held_out", ()))
    if not (cases := [case for case in labelled.cases if not case.fingerprints() & trained]):
        raise LabelError(f"{folder}: the model was trained on all of its pictures; label some more to calibrate on")
    return cases


def _taught_makes(recipes: Iterable[dict[str, Any]]) -> dict[str, Make]:
    taught: dict[str, Make] = {}
    for recipe in recipes:
        makes = [Make.model_validate(make) for make in recipe.get("makes", ())]
        names = recipe.get("make_names") or [f"make {index + 1}" for index in range(len(makes))]
        taught |= zip(names, makes, strict=True)
    return taught
