"""Crops as batches: rendered while the network trains, mixed with real ones, and augmented with torchvision."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import lightning
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, TensorDataset
from torchvision.transforms import InterpolationMode, v2

from numbra.datasets.ball.make import Make
from numbra.datasets.fonts.catalogue import Fonts
from numbra.datasets.training_set import CHUNK, crop_chunk, render_crops
from numbra.frontend.arrays import Crops
from numbra.parallel import cores, in_parallel
from numbra.progress import Progress
from numbra.train.options import Recipe
from numbra.train.pictures import draw_samples
from numbra.train.real import Real
from numbra.train.stream import Pool, due

Batch = tuple[Tensor, ...]

REAL_ONE_IN = 5  # of each batch, where there are real crops
POOL_BYTES = 2**30  # 770,000 crops, in each process
VALIDATION_CROPS = 512, 20_000  # the fewest and the most
AUGMENT_GROUPS = 4  # torchvision draws one transform a call, and a call for each crop would cost more than the CNN


@dataclass(frozen=True)
class Material:
    """What a run learns from. No family of `fonts` is among the `held_out`, but for a user's own."""

    fonts: Fonts
    held_out: Fonts
    makes: dict[str, Make]
    real: Real


class _Epoch:
    def __init__(self, batches: Iterator[Batch], count: int) -> None:
        self._batches, self._count = batches, count

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Batch]:
        return (next(self._batches) for _ in range(self._count))


class CropData(lightning.LightningDataModule):
    """Each process renders its own share of `crops`.

    Each step has its own seed, so a resumed run is an unbroken one.
    """

    def __init__(
        self, material: Material, recipe: Recipe, crops: int, epoch: int, seed: int, out: Path, progress: Progress
    ) -> None:
        super().__init__()
        self._material, self._recipe, self._crops, self._epoch = material, recipe, crops, epoch
        self._seed, self._out, self._progress = seed, out, progress
        self._stream: Iterator[Batch] | None = None

    @property
    def examples(self) -> Crops:
        return self._validation[0][: VALIDATION_CROPS[0]]

    def setup(self, stage: str) -> None:
        assert self.trainer
        if self.trainer.is_global_zero:
            self._progress.note(f"Training on {self.trainer.world_size} × {self.trainer.strategy.root_device.type}.")
        count, makes = int(np.clip(self._crops // 50, *VALIDATION_CROPS)), tuple(self._material.makes.values())
        self._validation = render_crops(self._material.held_out, count, self._seed + 1, makes)

    def train_dataloader(self) -> _Epoch:
        self._stream = self._stream or self._batches()
        return _Epoch(self._stream, self._epoch)

    def val_dataloader(self) -> list[DataLoader[Batch]]:
        """Return the rendered crops, and then any of the user's own."""
        sides = [side for side in (self._validation, self._material.real.validation) if side]
        tables = [TensorDataset(*map(torch.from_numpy, side)) for side in sides]
        return [DataLoader(each, batch_size=None, sampler=torch.split(torch.arange(len(each)), 256)) for each in tables]

    def teardown(self, stage: str) -> None:
        self._stream = None  # and with it go the renderers

    def _batches(self) -> Iterator[Batch]:
        trainer, material, amount = self.trainer, self._material, self._recipe.augmentation
        assert trainer
        assert self._recipe.steps
        rank, steps, count = trainer.global_rank, self._recipe.steps, max(self._crops // trainer.world_size, CHUNK)
        render = partial(crop_chunk, material.fonts, count, self._seed + 2 * rank, tuple(material.makes.values()))
        total, taken = math.ceil(count / CHUNK), 0
        chunks = in_parallel(render, total, max(cores() // trainer.num_devices, 1), polite=True)
        pool, own = (Pool(POOL_BYTES, trainer.strategy.root_device) for _ in range(2))
        if material.real.training:
            own.add(*material.real.training)
        stretch = (1 - 0.06 * amount, 1 + 0.06 * amount)
        warp = v2.RandomAffine(
            3 * amount, (0.04 * amount, 0.03 * amount), stretch, 3 * amount, InterpolationMode.BILINEAR
        )
        augment = v2.RandomApply([warp], p=0.6 * bool(amount))
        for step in range(trainer.global_step, steps):
            for _ in range(taken, taken := due(step, steps, total)):
                pool.add(*next(chunks))
            torch.manual_seed(int(np.random.default_rng([self._seed, rank, step]).integers(2**31)))
            crops, labels = pool.draw(self._recipe.batch_size)
            if len(own):
                crops[::REAL_ONE_IN], labels[::REAL_ONE_IN] = own.draw(len(labels[::REAL_ONE_IN]))
            if not step and not rank:
                draw_samples(crops.cpu().numpy(), labels.cpu().numpy(), self._out / "samples.png")
            yield torch.cat([augment(group.float()) for group in crops.chunk(AUGMENT_GROUPS)]), labels
