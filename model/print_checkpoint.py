"""The file in which training leaves a print network for export."""

from pathlib import Path
from typing import Any

import torch

from numbra.errors import ModelError
from numbra.model.print_network import PrintNetwork

PRINTS_CHECKPOINT = "prints.ckpt"
FORMAT = 1


def save_print_checkpoint(path: Path, network: PrintNetwork, recipe: dict[str, Any]) -> None:
    draft = path.with_name(f".{path.name}")
    torch.save({"numbra_prints": {"format": FORMAT, "recipe": recipe}, "state_dict": network.state_dict()}, draft)
    draft.replace(path)


def load_print_checkpoint(path: Path) -> tuple[PrintNetwork, dict[str, Any]]:
    network = PrintNetwork()
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        version, recipe = int(checkpoint["numbra_prints"]["format"]), dict(checkpoint["numbra_prints"]["recipe"])
        if version <= FORMAT:
            network.load_state_dict(checkpoint["state_dict"])
    except Exception as error:  # torch raises a different kind for each way in which a file is foreign
        raise ModelError(f"{path}: not a print network from `numbra train-prints`") from error
    if version > FORMAT:
        raise ModelError(f"{path}: checkpoint format {version} is newer than this numbra; upgrade numbra")
    if not all(weights.isfinite().all() for weights in network.state_dict().values()):
        raise ModelError(f"{path}: some of its weights are not finite numbers; train it again")
    return network.eval(), recipe
