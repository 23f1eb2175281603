"""What every Lightning run here shares."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import torch


def precision() -> Literal["bf16-mixed", "32-true"]:
    """Return 16-bit arithmetic where the hardware has it. Elsewhere it would be emulated, and far slower."""
    if torch.cuda.is_available():
        return "bf16-mixed" if torch.cuda.is_bf16_supported(including_emulation=False) else "32-true"
    return "bf16-mixed" if torch.cpu._is_avx512_bf16_supported() else "32-true"


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Hold back Lightning's notes on hardware, and its advice on workers and folders, which does not apply."""
    logger = logging.getLogger("lightning.pytorch")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            yield
    finally:
        logger.setLevel(level)
