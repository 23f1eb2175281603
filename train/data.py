"""Rendered and real crops as batches, augmented with torchvision."""

import math
from dataclasses import dataclass
from pathlib import Path

import lightning
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, TensorDataset
from torchvision.transforms import InterpolationMode, v2

from numbra.datasets.ball.make import Make
from numbra.datasets.fonts.catalogue import Fonts
from numbra.datasets.training_set import CHUNK, crop_chunks
from numbra.frontend.arrays import Array
from numbra.progress import SILENT, Progress
from numbra.train.pictures import draw_samples
from numbra.train.split import Labelled

Batch = tuple[Tensor, ...]

BATCH_SIZE = 256
REAL_SHARE = 0.2  # of each batch, where there are real crops
AUGMENT_GROUPS = 4  # torchvision draws one transform a call, and a call for each crop would cost more than the CNN
AUGMENT = v2.RandomApply(
    [v2.RandomAffine(3, (0.04, 0.03), (0.94, 1.06), (-3, 3), interpolation=InterpolationMode.BILINEAR)], p=0.6
)


@dataclass(frozen=True)
class Material:
    """What one side of the split is made from."""

    fonts: Fonts
    makes: tuple[Make, ...] = ()
    real: Labelled | None = None

    def render(self, count: int, seed: int, title: str, progress: Progress) -> TensorDataset:
        """Return `count` rendered crops, then the real ones."""
        chunks = crop_chunks(self.fonts, count, seed, self.makes)
        parts = list(progress.track(chunks, title, math.ceil(count / CHUNK)))
        parts += [self.real] if self.real else []
        return TensorDataset(*(torch.from_numpy(np.concatenate(part)) for part in zip(*parts, strict=True)))


class CropData(lightning.LightningDataModule):
    """Each process renders its own share of the crops ahead of time."""

    def __init__(
        self,
        training: Material,
        validation: Material,
        count: int,
        batches: int,
        seed: int,
        out: Path,
        progress: Progress,
    ) -> None:
        super().__init__()
        self._materials, self._count, self._batches = (training, validation), count, batches
        self._seed, self._out, self._progress = seed, out, progress

    def setup(self, stage: str) -> None:
        assert self.trainer
        rank, (training, validation) = self.trainer.global_rank, self._materials
        progress = SILENT if rank else self._progress
        progress.note(f"Training on {self.trainer.world_size} × {self.trainer.strategy.root_device.type}.")
        self._rendered = max(self._count // self.trainer.world_size, BATCH_SIZE)
        self._training = training.render(self._rendered, self._seed + 2 * rank, "Rendering training crops", progress)
        count = max(self._count // 50, 2 * BATCH_SIZE)
        self._validation = validation.render(count, self._seed + 1, "Rendering validation crops", progress)
        if not rank:
            crops, labels = self._training[self._draw(np.random.default_rng(0))[0]]
            draw_samples(crops.numpy(), labels.numpy(), self._out / "samples.png")

    def _draw(self, rng: np.random.Generator) -> Array:
        """Return one epoch's batches as rows of indices."""
        indices = np.resize(rng.permutation(self._rendered), (self._batches, BATCH_SIZE))
        if len(self._training) > self._rendered:
            real = rng.random(indices.shape) < REAL_SHARE
            indices[real] = rng.integers(self._rendered, len(self._training), real.sum())
        return indices

    def train_dataloader(self) -> DataLoader[Batch]:
        """Seed each epoch by itself, so that a resumed run sees what an unbroken one would."""
        assert self.trainer
        rng = np.random.default_rng([self._seed, self.trainer.global_rank, self.trainer.global_step // self._batches])
        self._augment_seeds = int(rng.integers(2**31))
        return DataLoader(self._training, batch_size=None, sampler=torch.from_numpy(self._draw(rng)))

    def val_dataloader(self) -> DataLoader[Batch]:
        batches = torch.split(torch.arange(len(self._validation)), BATCH_SIZE)
        return DataLoader(self._validation, batch_size=None, sampler=batches)

    def on_before_batch_transfer(self, batch: Batch, dataloader_idx: int) -> Batch:
        crops, labels = batch
        if self.trainer and self.trainer.training:
            torch.default_generator.manual_seed(self._augment_seeds + self.trainer.global_step)
            crops = torch.cat([AUGMENT(group.float()) for group in crops.chunk(AUGMENT_GROUPS)])
        return crops, labels
