"""The checkpoint that training leaves for export.

Format 2 adds the network's width, or a user's own network's graph.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn

from numbra.errors import ModelError
from numbra.frontend.arrays import Array, Crops
from numbra.frontend.crop import CROP_CONTRACT, CROP_HEIGHT, CROP_WIDTH
from numbra.model.network import DigitNet
from numbra.model.onnx_graph import to_onnx

CHECKPOINT_FORMAT = 2


@dataclass(frozen=True)
class Frozen:
    """A network as an ONNX graph, with the logits that torch gave for some crops."""

    graph: bytes
    crops: Crops
    logits: Array

    @classmethod
    def of(cls, network: nn.Module, crops: Crops) -> "Frozen":
        with torch.no_grad():
            logits = torch.cat([network.eval()(batch) for batch in torch.split(torch.from_numpy(crops), 256)])
        example = torch.zeros((2, CROP_HEIGHT, CROP_WIDTH), dtype=torch.uint8)
        return cls(to_onnx(network, example, "crops", "logits").SerializeToString(), crops, logits.numpy())


@dataclass(frozen=True)
class Checkpoint:
    """`network` is numbra's, ready to run, or a user's own as a graph. `fonts` is the folder of the user's fonts."""

    network: DigitNet | Frozen
    recipe: dict[str, Any]
    fonts: str | None


def stamp(recipe: dict[str, Any], fonts: str | None) -> dict[str, Any]:
    return {"format": CHECKPOINT_FORMAT, "crop_contract": CROP_CONTRACT, "recipe": recipe, "fonts": fonts}


def weights_of(checkpoint: dict[str, Any]) -> dict[str, Any]:
    return {name.removeprefix("network."): held for name, held in checkpoint["state_dict"].items()}


def add_graph(path: Path, network: nn.Module, crops: Crops) -> None:
    """Store a user's own network in its checkpoint as a graph, so that export needs none of its code."""
    checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    network.load_state_dict(weights_of(checkpoint))
    frozen = Frozen.of(network.cpu(), crops)
    graph = torch.frombuffer(bytearray(frozen.graph), dtype=torch.uint8)
    checkpoint["numbra"]["frozen"] = [graph, torch.from_numpy(frozen.crops), torch.from_numpy(frozen.logits)]
    torch.save(checkpoint, draft := path.with_name(f".{path.name}"))
    draft.replace(path)


def load_checkpoint(path: Path) -> Checkpoint:
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        stamped = checkpoint["numbra"]
        version, contract, recipe = int(stamped["format"]), stamped["crop_contract"], dict(stamped["recipe"])
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}") from error
    except Exception as error:  # torch raises a different kind for each way in which a file is foreign
        raise ModelError(f"{path}: not a checkpoint from `numbra train`") from error
    if version > CHECKPOINT_FORMAT:
        raise ModelError(f"{path}: checkpoint format {version} is newer than this numbra; upgrade numbra")
    if contract != CROP_CONTRACT:
        raise ModelError(f"{path}: trained for crop contract {contract}, not {CROP_CONTRACT}")
    if "frozen" in stamped:
        graph, crops, logits = (tensor.numpy() for tensor in stamped["frozen"])
        return Checkpoint(Frozen(graph.tobytes(), crops, logits), recipe, stamped.get("fonts"))
    if recipe.get("network"):
        raise ModelError(f"{path}: of a network of your own, only the best.ckpt of a finished run can be exported")
    try:
        network = DigitNet(recipe.get("width", 1))
        network.load_state_dict(weights_of(checkpoint))
    except (KeyError, AttributeError, RuntimeError, TypeError) as error:
        raise ModelError(f"{path}: its weights are missing, or are not those of numbra's network") from error
    if not all(weights.isfinite().all() for weights in network.state_dict().values()):
        raise ModelError(f"{path}: some of its weights are not finite numbers; train it again")
    return Checkpoint(network.eval(), recipe, stamped.get("fonts"))
