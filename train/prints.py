"""Train the print network on rendered scenes. The judge learns last, from the places that the trained finder offers."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import lightning
import numpy as np
import torch
from lightning.pytorch.callbacks import RichProgressBar
from lightning.pytorch.utilities.types import OptimizerLRSchedulerConfig
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from numbra.ball.locating import locate_prints
from numbra.datasets.ball.make import Make
from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.ball.samples import Locate, Samples
from numbra.datasets.fonts.catalogue import Fonts
from numbra.frontend.arrays import Array
from numbra.model.print_network import PrintNetwork
from numbra.progress import Progress
from numbra.train.lightning_setup import precision, quiet_lightning
from numbra.train.print_losses import LOSSES, vary

BATCH_SIZE = 128
CHUNK = 250  # scenes
SCENES_A_STEP = 2.6  # a scene gives three views, so the judge sees each about fifteen times, turned and mirrored
FIRST_SCENES = 0.3  # the share of them on which the finder learns
OUTLINE_SCENES, CROWDS = 0.16, 0.4  # the outline part has this share again to itself, of which this many are crowds
STEP_SHARES = {"rings": 0.4, "fans": 0.4, "views": 1.0}
PEAK_LEARNING_RATE, FINETUNE_LEARNING_RATE = 5e-3, 1e-3
WEIGHT_DECAY = 0.05


@dataclass(frozen=True)
class _Chunks(Dataset[dict[str, Array]]):
    """Each chunk has its own seed, so the samples are the same on any number of cores."""

    add_scene: Callable[[Samples, np.random.Generator], None]
    seed: tuple[int, int]
    scenes: int
    locate: Locate | None = None

    def __len__(self) -> int:
        return -(-self.scenes // CHUNK)

    def __getitem__(self, index: int) -> dict[str, Array]:
        rng = np.random.default_rng([*self.seed, index])
        samples = Samples(rng, self.locate)
        for _ in range(min(CHUNK, self.scenes - index * CHUNK)):
            self.add_scene(samples, rng)
        return samples.arrays()


def _add_prints(mixture: Mixture, samples: Samples, rng: np.random.Generator) -> None:
    samples.add_prints(mixture.scene(rng))


def _add_outlines(mixture: Mixture, samples: Samples, rng: np.random.Generator) -> None:
    samples.add_outlines(mixture.crowd(rng) if rng.random() < CROWDS else mixture.scene(rng))


class _PartModule(lightning.LightningModule):
    def __init__(self, name: str, part: nn.Module, steps: int, peak: float) -> None:
        super().__init__()
        self._name, self._steps, self._peak = name, steps, peak
        self.part = part.train().to(memory_format=torch.channels_last)

    def training_step(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        outputs = self.part(batch[0])
        with torch.autocast(outputs.device.type, enabled=False):
            return LOSSES[self._name](outputs, batch[1])

    def configure_optimizers(self) -> OptimizerLRSchedulerConfig:
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        cycle = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, self._peak, self._steps, pct_start=0.05 + 2 / self._steps
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": cycle, "interval": "step"}}


def fit_prints(
    fonts: Fonts, makes: Sequence[Make], steps: int, seed: int, start: PrintNetwork | None, progress: Progress
) -> PrintNetwork:
    """Return a print network after `steps` batches for its judge, and fewer for its other parts.

    It is trained from random weights, or fine-tuned from `start`. `makes` are shown more than all the others.
    """
    lightning.seed_everything(seed, verbose=False)
    network, peak = (start, FINETUNE_LEARNING_RATE) if start else (PrintNetwork(), PEAK_LEARNING_RATE)
    mixture, scenes = Mixture(fonts, makes), max(round(steps * SCENES_A_STEP), 40)
    first = round(scenes * FIRST_SCENES)

    def fit(name: str, chunks: list[dict[str, Array]]) -> None:
        inputs, labels = (np.concatenate([chunk.pop(key) for chunk in chunks]) for key in (name, f"{name}_labels"))
        progress.note(f"Training the print network on {len(labels)} {name}.")
        count = max(round(steps * STEP_SHARES[name]), 4)
        _fit(
            _PartModule(name, network.parts[name], count, peak), _batches(name, inputs, labels, count), count, progress
        )

    prints, outlines = partial(_add_prints, mixture), partial(_add_outlines, mixture)
    fit("rings", _render(_Chunks(outlines, (seed, 2), round(scenes * OUTLINE_SCENES)), progress))
    chunks = _render(_Chunks(prints, (seed, 0), first), progress)
    fit("fans", chunks)
    locate = partial(locate_prints, network.cpu().eval())
    fit("views", chunks + _render(_Chunks(prints, (seed, 1), scenes - first, locate), progress))
    return network.cpu().eval()


def _render(chunks: _Chunks, progress: Progress) -> list[dict[str, Array]]:
    workers = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1, len(chunks) - 1)
    loader = DataLoader(chunks, batch_size=None, num_workers=workers, collate_fn=dict, worker_init_fn=_one_thread)
    return list(progress.track(loader, "Rendering scenes", len(chunks)))


def _one_thread(_: int) -> None:
    cv2.setNumThreads(0)


def _batches(name: str, inputs: Array, labels: Array, steps: int) -> Iterator[tuple[Tensor, Tensor]]:
    order = torch.cat([torch.randperm(len(labels)) for _ in range(steps * BATCH_SIZE // len(labels) + 1)])
    for chosen in order.numpy()[: steps * BATCH_SIZE].reshape(steps, BATCH_SIZE):
        yield vary(name, torch.from_numpy(inputs[chosen]), torch.from_numpy(labels[chosen]))


def _fit(module: _PartModule, batches: Iterator[tuple[Tensor, Tensor]], steps: int, progress: Progress) -> None:
    with quiet_lightning():
        lightning.Trainer(
            devices=1,
            precision=precision(),
            max_epochs=1,
            limit_train_batches=steps,
            logger=False,
            enable_checkpointing=False,
            callbacks=[RichProgressBar(console_kwargs={"stderr": True})] if progress.bars else [],
            enable_progress_bar=progress.bars,
            enable_model_summary=False,
        ).fit(module, batches)
