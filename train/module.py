"""The Lightning module: loss, optimiser and what a checkpoint records."""

from typing import Any

import lightning
import torch
from lightning.pytorch.utilities.types import OptimizerLRSchedulerConfig
from torch import Tensor
from torch.nn.functional import cross_entropy

from numbra.frontend.crop import CROP_CONTRACT
from numbra.model.network import CHECKPOINT_FORMAT, DigitNet
from numbra.train.data import Batch

PEAK_LEARNING_RATE, FINETUNE_LEARNING_RATE = 4e-3, 4e-4
WEIGHT_DECAY = 0.05


class DigitModule(lightning.LightningModule):
    def __init__(self, network: DigitNet, recipe: dict[str, Any]) -> None:
        super().__init__()
        self.recipe = recipe
        self.network = network.train().to(memory_format=torch.channels_last)

    def training_step(self, batch: Batch) -> Tensor:
        crops, labels = batch
        loss = cross_entropy(self.network(crops), labels)
        self.log("loss", loss, prog_bar=True, on_step=False, on_epoch=True, sync_dist=True)
        return loss

    def validation_step(self, batch: Batch) -> None:
        crops, labels = batch
        logits = self.network(crops)
        metrics = {
            "val_loss": cross_entropy(logits, labels),
            "val_accuracy": (logits.argmax(1) == labels).float().mean(),
        }
        self.log_dict(metrics, prog_bar=True, batch_size=len(labels), sync_dist=True)

    def configure_optimizers(self) -> OptimizerLRSchedulerConfig:
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        peak = FINETUNE_LEARNING_RATE if self.recipe["finetuned_from"] else PEAK_LEARNING_RATE
        cycle = torch.optim.lr_scheduler.OneCycleLR(optimizer, peak, self.recipe["steps"], pct_start=0.15)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": cycle, "interval": "step"}}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["numbra"] = {"format": CHECKPOINT_FORMAT, "crop_contract": CROP_CONTRACT, "recipe": self.recipe}
