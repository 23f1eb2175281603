"""The files in which training leaves a print network or a cell network for export."""

from pathlib import Path
from typing import Any

import torch

from numbra.errors import ModelError
from numbra.model.parts import P, Parts

FORMAT = 1


def checkpoint_in(folder: Path, kind: type[Parts]) -> Path:
    return folder / f"{kind.NAME}.ckpt"


def save_parts(folder: Path, network: Parts, recipe: dict[str, Any]) -> Path:
    path = checkpoint_in(folder, type(network))
    draft, stamp = path.with_name(f".{path.name}"), {"format": FORMAT, "recipe": recipe}
    torch.save({f"numbra_{network.NAME}": stamp, "state_dict": network.state_dict()}, draft)
    return draft.replace(path)


def load_parts(folder: Path, kind: type[P]) -> tuple[P, dict[str, Any]]:
    network, path = kind(), checkpoint_in(folder, kind)
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        stamp = checkpoint[f"numbra_{kind.NAME}"]
        version, recipe = int(stamp["format"]), dict(stamp["recipe"])
        if version <= FORMAT:
            network.load_state_dict(checkpoint["state_dict"])
    except Exception as error:  # torch raises a different kind for each way in which a file is foreign
        raise ModelError(f"{path}: not a {kind.NAME[:-1]} network from `numbra train-{kind.NAME}`") from error
    if version > FORMAT:
        raise ModelError(f"{path}: checkpoint format {version} is newer than this numbra; upgrade numbra")
    if not all(weights.isfinite().all() for weights in network.state_dict().values()):
        raise ModelError(f"{path}: some of its weights are not finite numbers; train it again")
    return network.eval(), recipe
