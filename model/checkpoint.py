"""The file in which training leaves any of the six networks, each with the recipe that made it.

Formats 1 and 2 held the CNN alone, and release 0.2.0 had a file each for the print networks and the cell networks.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from numbra.errors import ModelError
from numbra.files import replace_file
from numbra.frontend.arrays import Array
from numbra.frontend.crop import CROP_CONTRACT
from numbra.model.description import FORMAT_2_NAMES
from numbra.model.modules import MODULES

CHECKPOINT_FORMAT = 3
OLD_STAMPS = {"numbra_prints": ("outline", "finder", "judge"), "numbra_cells": ("cells", "page")}  # of release 0.2.0


@dataclass(frozen=True)
class Frozen:
    """A user's own module as an ONNX graph, with the outputs that torch gave for some inputs."""

    graph: bytes
    inputs: Array
    outputs: Array


@dataclass(frozen=True)
class Trained:
    """`module` is numbra's, ready to run, or a user's own as a graph."""

    module: nn.Module | Frozen
    recipe: dict[str, Any]


@dataclass(frozen=True)
class Checkpoint:
    """`fonts` is the folder of the user's fonts."""

    networks: dict[str, Trained]
    fonts: str | None = None


def save_checkpoint(path: Path, checkpoint: Checkpoint, progress: dict[str, Any] | None = None) -> None:
    """`progress` is what an unfinished run needs to go on."""
    networks = {name: _stored(trained) for name, trained in checkpoint.networks.items()}
    stamp = {"format": CHECKPOINT_FORMAT, "crop_contract": CROP_CONTRACT, "fonts": checkpoint.fonts}
    with replace_file(path) as draft, draft.open("wb") as file:
        torch.save({"numbra": stamp, "networks": networks, "progress": progress}, file)


def _stored(trained: Trained) -> dict[str, Any]:
    module = trained.module
    if isinstance(module, Frozen):
        graph = torch.frombuffer(bytearray(module.graph), dtype=torch.uint8)
        return {"recipe": trained.recipe, "frozen": [graph, torch.tensor(module.inputs), torch.tensor(module.outputs)]}
    weights = {name: values.cpu().contiguous() for name, values in module.state_dict().items()}
    return {"recipe": trained.recipe, "weights": weights}


def read_checkpoint(path: Path) -> dict[str, Any]:
    """Return what a checkpoint of any release stores, in today's layout."""
    try:
        stored = _migrated(torch.load(path, map_location="cpu", weights_only=True))
        version, contract = int(stored["numbra"]["format"]), stored["numbra"]["crop_contract"]
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}") from error
    except Exception as error:  # torch raises a different kind for each way in which a file is foreign
        raise ModelError(f"{path}: not a checkpoint from `numbra train`") from error
    if version > CHECKPOINT_FORMAT:
        raise ModelError(f"{path}: checkpoint format {version} is newer than this numbra; upgrade numbra")
    if contract != CROP_CONTRACT:
        raise ModelError(f"{path}: trained for crop contract {contract}, not {CROP_CONTRACT}")
    return stored


def load_checkpoint(path: Path) -> Checkpoint:
    stored = read_checkpoint(path)
    try:
        networks = {name: _trained(path, name, network) for name, network in stored["networks"].items()}
    except (KeyError, AttributeError, RuntimeError, TypeError, ValueError) as error:
        raise ModelError(f"{path}: its weights are missing, or are not those of numbra's networks") from error
    return Checkpoint(networks, stored["numbra"].get("fonts"))


def _trained(path: Path, name: str, stored: dict[str, Any]) -> Trained:
    recipe = dict(stored["recipe"])
    if stored.get("frozen"):
        graph, inputs, outputs = (tensor.numpy() for tensor in stored["frozen"])
        return Trained(Frozen(graph.tobytes(), inputs, outputs), recipe)
    if recipe.get("network"):
        raise ModelError(f"{path}: of a network of your own, only the best.ckpt of a finished run can be exported")
    module = MODULES[name](recipe.get("width", 1))
    module.load_state_dict(stored["weights"])
    if not all(weights.isfinite().all() for weights in module.state_dict().values()):
        raise ModelError(f"{path}: some of its weights are not finite numbers; train it again")
    return Trained(module.eval(), recipe)


def _migrated(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the file of an earlier release in today's layout."""

    def weights(prefix: str) -> dict[str, Any]:
        return {key.removeprefix(prefix): held for key, held in stored["state_dict"].items() if key.startswith(prefix)}

    for key in stored.keys() & OLD_STAMPS.keys():
        recipe, names = stored[key]["recipe"], OLD_STAMPS[key]
        networks = {name: {"recipe": recipe, "weights": weights(f"parts.{FORMAT_2_NAMES[name]}.")} for name in names}
        return {"numbra": {"format": stored[key]["format"], "crop_contract": 1}, "networks": networks}
    stamp = stored["numbra"]
    if stamp["format"] >= CHECKPOINT_FORMAT:
        return stored
    digits = {"recipe": stamp["recipe"], "weights": weights("network."), "frozen": stamp.get("frozen")}
    return {"numbra": stamp, "networks": {"digits": digits}}
