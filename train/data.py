"""One network's batches, and the samples on which it is validated."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from numbra.model.networks import Networks
from numbra.model.signatures import SIGNATURES
from numbra.parallel import cores
from numbra.train.networks import NETWORKS
from numbra.train.plan import Job, Plan
from numbra.train.real import Real
from numbra.train.sources import Chunk, Renderer, stacked
from numbra.train.stream import Pool, draw_batch

Batch = tuple[Tensor, Tensor]

REAL_SHARE = 0.2  # of each batch, where there are real samples


class Feed:
    """Each step has its own seed, so a resumed run is an unbroken one. Each process renders its own pictures.

    `validation` has the batches of rendered samples under "val", and those of a user's held-out pictures under "real".
    """

    def __init__(self, plan: Plan, job: Job, real: Real, trained: Networks, rank: int, folder: Path) -> None:
        self._job, self._kind = job, SIGNATURES[job.name].takes
        self._seed = plan.seed, rank, list(NETWORKS).index(job.name)
        self._renderers = ExitStack()
        diets, makes = NETWORKS[job.name].diets, tuple(plan.makes.values())
        workers = max(cores() // plan.devices, 1)

        held_out = Renderer(plan.held_out, makes, (plan.seed, rank, 1), plan.pictures(True), folder / "held-out")
        rendered = [chunk for diet in diets for chunk in held_out.chunks(diet.source, job.name, trained, workers)]
        sides = {"val": stacked(rendered), "real": real.validation}
        self.validation = {side: self._in_batches(chunk) for side, chunk in sides.items() if self._kind in chunk}

        renderer = Renderer(plan.fonts, makes, (plan.seed, rank, 0), plan.pictures(False), folder / "training")
        self._pools = [Pool(self._kind, iter([real.training]), 1)]
        self._shares = [REAL_SHARE]
        for diet in diets:
            chunks = self._renderers.enter_context(closing(renderer.chunks(diet.source, job.name, trained, workers)))
            self._pools.append(Pool(self._kind, chunks, renderer.count_chunks(diet.source, job.name)))
            self._shares.append((1 - REAL_SHARE) * diet.share)

    def batches(self, steps: Iterator[int]) -> Iterator[Batch]:
        """Yield the batch of each step, and seed torch for it."""
        for step in steps:
            for pool in self._pools:
                pool.fill(step / self._job.steps)
            rng = np.random.default_rng([*self._seed, step])
            torch.manual_seed(int(rng.integers(2**31)))
            inputs, labels = draw_batch(self._pools, self._shares, self._job.batch_size, rng)
            yield torch.from_numpy(inputs), torch.from_numpy(labels)

    def close(self) -> None:
        self._renderers.close()

    def _in_batches(self, chunk: Chunk) -> list[Batch]:
        size = max(self._job.batch_size, NETWORKS[self._job.name].batch_size)
        inputs, labels = (
            torch.split(torch.from_numpy(chunk[key]), size) for key in (self._kind, f"{self._kind}_labels")
        )
        return list(zip(inputs, labels, strict=True))
