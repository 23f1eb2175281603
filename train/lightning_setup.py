"""What every Lightning run here shares."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import torch
from lightning.pytorch.utilities.types import OptimizerLRSchedulerConfig
from torch import nn

from numbra.parallel import cores

WEIGHT_DECAY = 0.05


def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def one_cycle(
    module: nn.Module, peak: float, steps: int, warming: float, decay: float = WEIGHT_DECAY
) -> OptimizerLRSchedulerConfig:
    """Return AdamW with a learning rate that rises over the share `warming` of the steps, and then falls."""
    optimizer = torch.optim.AdamW(module.parameters(), weight_decay=decay, fused=True)
    cycle = torch.optim.lr_scheduler.OneCycleLR(optimizer, peak, steps, pct_start=min(warming + 2 / steps, 0.6))
    return {"optimizer": optimizer, "lr_scheduler": {"scheduler": cycle, "interval": "step"}}


def precision() -> Literal["bf16-mixed", "32-true"]:
    """Return 16-bit arithmetic where the hardware has it. Elsewhere it would be emulated, and far slower."""
    if torch.cuda.is_available():
        return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "32-true"
    return "bf16-mixed" if torch.cpu._is_avx512_bf16_supported() else "32-true"


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Hold back Lightning's notes on hardware, and its advice on workers and folders, which does not apply.

    Torch also leaves half of the cores to the renderers: its threads would only spin while they wait for one.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(min(threads, max(cores() // 2, 1)) if training_device().type == "cpu" else 1)
    logger = logging.getLogger("lightning.pytorch")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            yield
    finally:
        logger.setLevel(level)
        torch.set_num_threads(threads)
