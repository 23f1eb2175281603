"""The Lightning module: loss, optimiser and what a checkpoint records."""

from typing import Any

import lightning
import torch
from lightning.pytorch.utilities.types import OptimizerLRSchedulerConfig
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from numbra.model.network import DigitNet
from numbra.train.data import Batch
from numbra.train.lightning_setup import one_cycle

SIDES = ("val", "real")  # rendered crops, and the user's own


class DigitModule(lightning.LightningModule):
    def __init__(self, network: nn.Module, stamp: dict[str, Any]) -> None:
        super().__init__()
        self._stamp, self.network = stamp, network.train()
        if isinstance(network, DigitNet):  # a user's own network may count on the usual layout
            network.to(memory_format=torch.channels_last)

    def training_step(self, batch: Batch) -> Tensor:
        crops, labels = batch
        loss = cross_entropy(self.network(crops), labels)
        self.log("loss", loss, prog_bar=True, on_step=False, on_epoch=True, sync_dist=True, batch_size=len(labels))
        return loss

    def validation_step(self, batch: Batch, batch_idx: int, dataloader_idx: int = 0) -> None:
        (crops, labels), side = batch, SIDES[dataloader_idx]
        logits = self.network(crops)
        metrics = {
            f"{side}_loss": cross_entropy(logits, labels),
            f"{side}_accuracy": (logits.argmax(1) == labels).float().mean(),
        }
        self.log_dict(metrics, prog_bar=True, batch_size=len(labels), sync_dist=True, add_dataloader_idx=False)

    def on_validation_epoch_end(self) -> None:
        metrics = self.trainer.callback_metrics
        self.log("total_loss", metrics["val_loss"] + metrics.get("real_loss", 0), logger=False, sync_dist=True)

    def configure_optimizers(self) -> OptimizerLRSchedulerConfig:
        return one_cycle(self, self._stamp["recipe"]["learning_rate"], self._stamp["recipe"]["steps"], 0.15)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["numbra"] = self._stamp
