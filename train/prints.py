"""Train the print network on rendered scenes. The judge learns last, from the places that the trained finder offers."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

import lightning
import numpy as np
import torch
from torch import Tensor, nn

from numbra.ball.locating import locate_prints
from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.ball.samples import Locate, Samples
from numbra.frontend.arrays import Array
from numbra.model.print_network import PrintNetwork
from numbra.progress import Progress
from numbra.train.lightning_setup import training_device
from numbra.train.parts import Lesson, for_renderers, teach
from numbra.train.print_losses import LOSSES
from numbra.train.print_variation import vary
from numbra.train.stream import Pool

CHUNK = 50  # scenes
SCENES_A_STEP = 2.6  # a scene gives four views, so the judge sees each about twelve times, turned and mirrored
FIRST_SCENES, FIRST_STEPS = 0.25, 0.35  # the share of the scenes, and the extra steps, for the outline and the finder
CROWDS = 0.25  # of those scenes
REAL_ONE_IN = 5  # of a batch, where there are real samples
DRAWN_BACK = 0.3
POOL_BYTES = {"rings": 2**31, "fans": 2**30, "views": 2**32}


@dataclass(frozen=True)
class Schedule:
    """`steps` are the judge's batches, and `scenes` is how many are rendered for all three parts."""

    steps: int
    batch_size: int
    learning_rate: float
    scenes: int

    @classmethod
    def of(cls, steps: int, finetune: bool) -> "Schedule":
        return cls(steps, 128, 1e-3 if finetune else 5e-3, max(round(SCENES_A_STEP * steps), 60))


@dataclass(frozen=True)
class _Scenes:
    """Renders a chunk. Without a finder to `locate` prints, it is for the parts that come before the judge."""

    mixture: Mixture
    seed: int
    count: int
    locate: Locate | None = None

    def __call__(self, index: int) -> dict[str, Array]:
        rng = np.random.default_rng([self.seed, bool(self.locate), index])
        samples = Samples(rng, self.locate)
        for _ in range(min(CHUNK, self.count - index * CHUNK)):
            crowded = not self.locate and rng.random() < CROWDS
            scene = self.mixture.crowd(rng) if crowded else self.mixture.scene(rng)
            if not self.locate:
                samples.add_outlines(scene)
            if scene.balls or not crowded:
                samples.add_prints(scene)
        return samples.arrays()


def fit_prints(
    mixture: Mixture,
    real: dict[str, Array],
    schedule: Schedule,
    seed: int,
    start: PrintNetwork | None,
    progress: Progress,
) -> PrintNetwork:
    """Return a print network, trained from random weights or from `start`.

    `real` samples are mixed into its batches.
    """
    lightning.seed_everything(seed, verbose=False)
    network = deepcopy(start) if start else PrintNetwork()
    pools = {name: Pool(size, training_device()) for name, size in POOL_BYTES.items()}

    own = {name: Pool(POOL_BYTES[name], training_device()) for name in POOL_BYTES.keys() & real.keys()}
    for name, pool in own.items():
        pool.add(real[name], real[f"{name}_labels"])

    def draw(name: str, size: int) -> tuple[Tensor, Tensor]:
        inputs, labels = pools[name].draw(size)
        if name in own:
            inputs[::REAL_ONE_IN], labels[::REAL_ONE_IN] = own[name].draw(len(inputs[::REAL_ONE_IN]))
        return vary(name, inputs, labels)

    def fit(names: tuple[str, ...], title: str, scenes: _Scenes, steps: int) -> None:
        losses, chunks = {name: partial(_loss, name) for name in names}, -(-scenes.count // CHUNK)
        lesson = Lesson(title, losses, scenes, chunks, steps, schedule.batch_size, schedule.learning_rate)
        teach(network, lesson, pools, draw, progress)

    first = _Scenes(mixture, seed, round(schedule.scenes * FIRST_SCENES))
    fit(("rings", "fans"), "Training the outline and the finder", first, max(round(schedule.steps * FIRST_STEPS), 4))
    second = replace(first, count=schedule.scenes - first.count, locate=partial(locate_prints, for_renderers(network)))
    fit(("views",), "Training the judge", second, schedule.steps)
    return _drawn_back(network, start) if start else network


def _drawn_back(tuned: PrintNetwork, start: PrintNetwork) -> PrintNetwork:
    """Move the weights part of the way back, which restores most of what a short fine-tune has forgotten."""
    for now, before in zip(tuned.state_dict().values(), start.state_dict().values(), strict=True):
        if now.is_floating_point():
            now.lerp_(before, DRAWN_BACK)
    return tuned


def _loss(name: str, part: nn.Module, inputs: Tensor, labels: Tensor) -> Tensor:
    outputs = part(inputs)
    with torch.autocast(outputs.device.type, enabled=False):
        return LOSSES[name](outputs, labels)
