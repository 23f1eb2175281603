"""Rendered crops as batches, augmented with torchvision."""

import lightning
import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch import Tensor
from torch.utils.data import BatchSampler, DataLoader, RandomSampler, SequentialSampler, TensorDataset
from torchvision.transforms import InterpolationMode, v2

from numbra.datasets.fonts import Fonts
from numbra.datasets.training_set import CHUNK, crop_chunks

Batch = tuple[Tensor, ...]

BATCH_SIZE = 256
AUGMENT_GROUPS = 4  # torchvision draws one transform a call, and a call for each crop would cost more than the CNN
AUGMENT = v2.RandomApply(
    [v2.RandomAffine(3, (0.04, 0.03), (0.94, 1.06), (-3, 3), interpolation=InterpolationMode.BILINEAR)], p=0.6
)


def render_crops(fonts: Fonts, count: int, seed: int, title: str) -> TensorDataset:
    chunks = track(crop_chunks(fonts, count, seed), title, total=-(-count // CHUNK), console=Console(stderr=True))
    return TensorDataset(*(torch.from_numpy(np.concatenate(part)) for part in zip(*chunks, strict=True)))


class CropData(lightning.LightningDataModule):
    """Crops are rendered ahead of time. Validation uses font families that training never sees."""

    def __init__(self, fonts: Fonts, count: int, steps: int, seed: int) -> None:
        super().__init__()
        training, held_out = fonts.split()
        self.steps = steps
        self.training = render_crops(training, count, seed, "Rendering training crops")
        self.validation = render_crops(held_out, max(count // 50, BATCH_SIZE), seed + 1, "Rendering validation crops")

    def train_dataloader(self) -> DataLoader[Batch]:
        order = RandomSampler(self.training, num_samples=self.steps * BATCH_SIZE)
        return DataLoader(self.training, batch_size=None, sampler=BatchSampler(order, BATCH_SIZE, False))

    def val_dataloader(self) -> DataLoader[Batch]:
        order = SequentialSampler(self.validation)
        return DataLoader(self.validation, batch_size=None, sampler=BatchSampler(order, BATCH_SIZE, False))

    def on_before_batch_transfer(self, batch: Batch, dataloader_idx: int) -> Batch:
        crops, labels = batch
        if self.trainer and self.trainer.training:
            crops = torch.cat([AUGMENT(group.float()) for group in crops.chunk(AUGMENT_GROUPS)])
        return crops, labels
