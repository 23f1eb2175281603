"""Resume from the first process's checkpoint alone, so that no other computer needs a copy or can bring a stale one."""

from pathlib import Path
from typing import Any

import lightning
import torch.distributed
from lightning.pytorch.plugins.io import TorchCheckpointIO

from numbra.errors import ModelError, UsageError


class FirstProcessFiles(TorchCheckpointIO):
    """With no checkpoint there, every process starts afresh."""

    def __init__(self, module: lightning.LightningModule, recipe: dict[str, Any]) -> None:
        self._module, self._recipe = module, recipe

    def load_checkpoint(self, path: Any, map_location: Any = None, weights_only: bool | None = None) -> dict[str, Any]:
        shared = torch.distributed.is_initialized()
        found: list[Any] = [None]
        if (not shared or torch.distributed.get_rank() == 0) and Path(path).exists():
            try:
                found = [torch.load(path, map_location="cpu", weights_only=True)]
                found[0]["numbra"]["recipe"].items()
            except Exception:  # torch raises a different kind for each way in which a file is foreign
                found = [f"{path}: not a checkpoint from `numbra train`"]
        if shared:
            torch.distributed.broadcast_object_list(found)
        if isinstance(checkpoint := found[0], str):
            raise ModelError(checkpoint)
        if checkpoint is None:
            fresh = {"optimizer_states": [], "lr_schedulers": [], "pytorch-lightning_version": lightning.__version__}
            return fresh | {"state_dict": self._module.state_dict()}
        if changed := [
            name for name, value in checkpoint["numbra"]["recipe"].items() if self._recipe.get(name) != value
        ]:
            raise UsageError(f"{path} was trained with other {', '.join(changed)}; resume with the options that it had")
        return dict(checkpoint)
