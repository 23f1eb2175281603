"""Train some parts of a network on samples that are rendered meanwhile."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass

import lightning
import torch
from lightning.pytorch.utilities.types import OptimizerLRSchedulerConfig
from torch import Tensor, nn

from numbra.frontend.arrays import Array
from numbra.model.parts import P, Parts
from numbra.parallel import in_parallel
from numbra.progress import Progress
from numbra.train.lightning_setup import WEIGHT_DECAY, one_cycle, precision, quiet_lightning
from numbra.train.stream import Pool, due

Batches = dict[str, tuple[Tensor, Tensor]]
Loss = Callable[[nn.Module, Tensor, Tensor], Tensor]  # of a part, on inputs with their labels
Draw = Callable[[str, int], tuple[Tensor, Tensor]]  # a varied batch for a part, of a size


@dataclass(frozen=True)
class Lesson:
    """`render` gives chunk number so-and-so of `chunks`: each part's samples by its name, and their labels."""

    title: str
    losses: Mapping[str, Loss]
    render: Callable[[int], dict[str, Array]]
    chunks: int
    steps: int
    batch_size: int
    learning_rate: float
    delicate: bool = False  # it turns on small differences, which 16 bits, decay or a few hopeless cases would drown


class _Module(lightning.LightningModule):
    def __init__(self, network: Parts, lesson: Lesson) -> None:
        super().__init__()
        self._lesson = lesson
        self.parts = nn.ModuleDict({name: network.parts[name] for name in lesson.losses})
        self.train().to(memory_format=torch.channels_last)

    def training_step(self, batches: Batches) -> Tensor:
        return torch.stack([loss(self.parts[name], *batches[name]) for name, loss in self._lesson.losses.items()]).sum()

    def configure_optimizers(self) -> OptimizerLRSchedulerConfig:
        lesson = self._lesson
        return one_cycle(self, lesson.learning_rate, lesson.steps, 0.05, WEIGHT_DECAY / (5 if lesson.delicate else 1))


def teach(network: Parts, lesson: Lesson, pools: dict[str, Pool], draw: Draw, progress: Progress) -> None:
    """Train the lesson's parts. Samples for any other part that has a pool are kept there for a later lesson."""

    def batches() -> Iterator[Batches]:
        taken = 0
        for step in progress.track(range(lesson.steps), lesson.title, lesson.steps):
            for _ in range(taken, taken := due(step, lesson.steps, lesson.chunks)):
                chunk = next(chunks)
                for name in pools.keys() & chunk.keys():
                    pools[name].add(chunk[name], chunk[f"{name}_labels"])
            yield {name: draw(name, lesson.batch_size) for name in lesson.losses}

    with quiet_lightning(), closing(in_parallel(lesson.render, lesson.chunks, polite=True)) as chunks:
        lightning.Trainer(
            devices=1,
            precision="32-true" if lesson.delicate else precision(),
            gradient_clip_val=0.3 if lesson.delicate else None,
            max_epochs=1,
            limit_train_batches=lesson.steps,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        ).fit(_Module(network, lesson), batches())
    network.cpu().eval()
    progress.note(f"It learned from {' and '.join(f'{len(pools.pop(name))} {name}' for name in lesson.losses)}.")


def for_renderers(network: P) -> P:
    """Return a copy that stays on the CPU, and as it is, while the network trains on."""
    return deepcopy(network).cpu().eval()
