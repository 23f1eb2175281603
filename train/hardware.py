"""What the device changes about a run."""

import platform
from dataclasses import dataclass

import torch

from numbra.parallel import cores


@dataclass(frozen=True)
class Hardware:
    """A GPU is idle behind small batches. It takes `batches` times as many samples a step, and sees each more often."""

    kind: str  # as Lightning and torch name it
    title: str
    has_16_bits: bool  # where they would be emulated, they are far slower
    batches: int = 1
    repeats: int = 1
    learning_rate: float = 1.0


def find_hardware() -> Hardware:
    if torch.cuda.is_available():
        has_16_bits = torch.cuda.is_bf16_supported(including_emulation=False)
        return Hardware("cuda", torch.cuda.get_device_name(), has_16_bits, batches=16, repeats=2, learning_rate=2)
    if torch.backends.mps.is_available():
        return Hardware("mps", "an Apple GPU", has_16_bits=False, batches=4, repeats=1, learning_rate=1.4)
    return Hardware("cpu", f"{cores()} {platform.machine()} cores", torch.cpu._is_avx512_bf16_supported())
