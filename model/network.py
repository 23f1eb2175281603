"""The CNN. Only training and export import this module, as it needs torch."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from numbra.errors import ModelError
from numbra.frontend.classes import CLASSES
from numbra.frontend.crop import CROP_CONTRACT

CHECKPOINT_FORMAT = 1


def _block(inputs: int, outputs: int, stride: int, size: int = 3) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]


class DigitNet(nn.Module):
    """Maps crops (N, 46, 30), with levels from 0 to 255, to logits (N, 12). It strides early to stay fast."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            *_block(1, 16, 2, size=5), *_block(16, 32, 2), *_block(32, 32, 1), *_block(32, 64, 2), *_block(64, 64, 1)
        )
        self.head = nn.Sequential(nn.Flatten(), nn.Linear(64 * 6 * 4, 80), nn.ReLU(), nn.Linear(80, len(CLASSES)))

    def forward(self, crops: Tensor) -> Tensor:
        logits: Tensor = self.head(self.features(crops.unsqueeze(1).float() / 255))
        return logits


def load_checkpoint(path: Path) -> tuple[DigitNet, dict[str, Any]]:
    """Return the network in a checkpoint that `numbra train` wrote, ready to run, and its recipe."""
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        stamp = checkpoint["numbra"]
        version, contract, recipe = int(stamp["format"]), stamp["crop_contract"], dict(stamp["recipe"])
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}") from error
    except Exception as error:  # torch raises a different kind for each way in which a file is foreign
        raise ModelError(f"{path}: not a checkpoint from `numbra train`") from error
    if version > CHECKPOINT_FORMAT:
        raise ModelError(f"{path}: checkpoint format {version} is newer than this numbra; upgrade numbra")
    if contract != CROP_CONTRACT:
        raise ModelError(f"{path}: trained for crop contract {contract}, not {CROP_CONTRACT}")
    network = DigitNet()
    try:
        network.load_state_dict(
            {name.removeprefix("network."): held for name, held in checkpoint["state_dict"].items()}
        )
    except (KeyError, AttributeError, RuntimeError) as error:
        raise ModelError(f"{path}: its weights are missing, or are not those of numbra's network") from error
    if not all(weights.isfinite().all() for weights in network.state_dict().values()):
        raise ModelError(f"{path}: some of its weights are not finite numbers; train it again")
    return network.eval(), recipe
