"""Work out what a run is to do for each of its networks."""

import math
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from numbra.datasets.ball.make import Make
from numbra.datasets.fonts.catalogue import Fonts
from numbra.errors import UsageError
from numbra.model.modules import MODULES, OwnNet
from numbra.train.hardware import Hardware
from numbra.train.networks import NETWORKS
from numbra.train.real import Real
from numbra.train.recipe import ROUNDS, Keys
from numbra.train.sources import Source
from numbra.train.starts import Start

HELD_OUT_ONE_IN, MOST_HELD_OUT = 30, {Source.GLYPHS: 10_000}  # pictures to validate on; of the other sources, 500


@dataclass(frozen=True)
class Job:
    """One network's part in a run. `own` is a user's module in its place."""

    name: str
    steps: int
    batch_size: int
    learning_rate: float
    augmentation: float
    width: float
    drawn_back: float
    start: Start | None
    own: OwnNet | None

    def new_module(self, seed: int) -> nn.Module:
        if self.own:
            return self.own.train()
        torch.manual_seed(seed)
        module = deepcopy(self.start.module) if self.start else MODULES[self.name](self.width)
        module.train().to(memory_format=torch.channels_last)
        return module


def usual_steps(name: str, is_tuned: bool, hardware: Hardware) -> int:
    schedule = NETWORKS[name].fine_tuning if is_tuned else NETWORKS[name].from_scratch
    return schedule.steps * hardware.repeats // hardware.batches


def plan_job(name: str, keys: Keys, length: float, start: Start | None, own: nn.Module | None, on: Hardware) -> Job:
    """Return a network's job. Unless its keys say otherwise, it takes `length` times its usual steps."""
    if sum([start is not None, own is not None, keys.width != 1]) > 1:
        raise UsageError("finetune, width and network each choose the network, so give only one of them")
    network = NETWORKS[name]
    schedule = network.fine_tuning if start else network.from_scratch
    steps = keys.steps or round(length * usual_steps(name, start is not None, on))
    drawn_back = schedule.drawn_back if keys.drawn_back is None else keys.drawn_back
    return Job(
        name,
        steps=max(steps // ROUNDS, 1) * ROUNDS,
        batch_size=keys.batch_size or network.batch_size * on.batches,
        learning_rate=keys.learning_rate or schedule.learning_rate * on.learning_rate,
        augmentation=keys.augmentation,
        width=start.recipe.get("width", 1) if start else keys.width,
        drawn_back=drawn_back if start else 0,
        start=start,
        own=None if own is None else OwnNet(name, own),
    )


@dataclass(frozen=True)
class Plan:
    """The jobs, in order, and what they learn from. No family of `fonts` is among the `held_out`, but for a user's own.

    `others` are the networks that the renderers use and this run does not train.
    """

    jobs: tuple[Job, ...]
    others: Mapping[str, nn.Module]
    fonts: Fonts
    held_out: Fonts
    font_folder: str | None
    makes: dict[str, Make]
    real: Real
    seed: int
    hardware: Hardware
    devices: int
    nodes: int

    def pictures(self, held_out: bool) -> dict[Source, dict[str, int]]:
        """Return how many pictures of each source each network takes, in one process."""
        wanted: dict[Source, dict[str, int]] = {}
        for job in self.jobs:
            for diet in NETWORKS[job.name].diets:
                count = job.steps * job.batch_size * diet.share / diet.draws_a_picture / self.hardware.repeats
                if held_out:
                    count = min(count / HELD_OUT_ONE_IN, MOST_HELD_OUT.get(diet.source, 500))
                wanted.setdefault(diet.source, {})[job.name] = math.ceil(count / self.devices / self.nodes)
        return wanted

    def recipe(self, job: Job) -> dict[str, Any]:
        """Return what a checkpoint and a model record of a network."""
        earlier = job.start.recipe if job.start else {}
        trained_on = set(earlier.get("real_pictures", ())) - set(earlier.get("real_held_out", ()))
        return {
            **{key: getattr(job, key) for key in Keys.model_fields},
            "seed": self.seed,
            "faces": len(set(self.fonts.printed)),
            "makes": [make.model_dump(mode="json") for make in self.makes.values()],
            "make_names": list(self.makes),
            "network": type(job.own.own).__name__ if job.own else None,
            "finetuned_from": job.start.sha256 if job.start else None,
            "real_pictures": sorted({*self.real.pictures, *earlier.get("real_pictures", ())}),
            "real_held_out": sorted(set(self.real.held_out) - trained_on),
            "processes": self.devices * self.nodes,
        }
