"""The one training loop. A run's networks take their turns in one Lightning module, for ten epochs each."""

import hashlib
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import lightning
import torch
from torch import Tensor, nn
from torch.optim import AdamW
from torch.optim.lr_scheduler import OneCycleLR

from numbra.errors import NumbraError
from numbra.model.checkpoint import Checkpoint, Trained, save_checkpoint
from numbra.model.modules import torch_networks
from numbra.progress import Progress
from numbra.train.data import Batch, Feed
from numbra.train.history import History, load_history
from numbra.train.networks import NETWORKS
from numbra.train.pictures import draw_samples, write_metrics
from numbra.train.plan import Job, Plan
from numbra.train.real import cut_again
from numbra.train.recipe import ROUNDS

MAX_GRADIENT = 0.3  # of a network that trains in full precision
VALIDATED_ON = {"val": "rendered samples in held-out fonts", "real": "the samples from your held-out pictures"}


@dataclass(frozen=True)
class _Epoch:
    batches: Iterator[Batch]
    count: int

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Batch]:
        return self.batches


class Run(lightning.LightningModule):
    """`last` is the checkpoint from which it resumes, if that is there."""

    def __init__(self, plan: Plan, last: Path, progress: Progress) -> None:
        super().__init__()
        self.automatic_optimization = False
        self._plan, self._last, self._progress = plan, last, progress
        self.networks = nn.ModuleDict({job.name: job.new_module(plan.seed) for job in plan.jobs})
        self.history = History({job.name: plan.recipe(job) for job in plan.jobs})
        self._feed: Feed | None = None

    @property
    def job(self) -> Job:
        return self._plan.jobs[self.history.rounds // ROUNDS]

    @property
    def samples_folder(self) -> Path:
        """Another run's samples are in another folder, and so are another process's."""
        run = hashlib.sha256(repr(self.history.recipes).encode()).hexdigest()[:8]
        return self._last.with_name(f"samples-{run}-{self.global_rank}")

    def configure_optimizers(self) -> None:
        """Each network gets its optimiser when its turn comes."""

    def on_fit_start(self) -> None:
        """Resume from the first process's checkpoint alone, so that no other computer can bring a stale one."""
        has_file = self.trainer.is_global_zero and self._last.exists()
        found = self.trainer.strategy.broadcast(load_history(self._last, self.history.recipes) if has_file else None)
        if isinstance(found, NumbraError):
            raise found
        if found:
            self.history, weights = found
            for name, module in self.networks.items():
                module.load_state_dict(weights[name])
        self.trainer.fit_loop.max_epochs = ROUNDS * len(self._plan.jobs) - self.history.rounds
        self._note(f"Training on {self.trainer.world_size} × {self.device.type}.")

    def train_dataloader(self) -> _Epoch:
        if self.history.rounds == ROUNDS * len(self._plan.jobs):
            return _Epoch(iter(()), 0)
        feed, count, done = self._feed or self._begin_job(), self.job.steps // ROUNDS, self.history.rounds % ROUNDS
        title = f"Training {self.job.name}, round {done + 1} of {ROUNDS}"
        steps = self._progress.track(range(done * count, (done + 1) * count), title, count)
        return _Epoch(feed.batches(iter(steps)), count)

    def val_dataloader(self) -> list[_Epoch]:
        sides = self._feed.validation.values() if self._feed else [[]]
        return [_Epoch(iter(batches), len(batches)) for batches in sides]

    def _begin_job(self) -> Feed:
        plan, job = self._plan, self.job
        self._make_optimiser()
        earlier = [each.name for each in plan.jobs[: self.history.rounds // ROUNDS]]
        done = {name: deepcopy(self.networks[name]).cpu().eval() for name in earlier}  # for the renderers
        trained, real = torch_networks({**plan.others, **done}), plan.real
        if job.name == "judge" and "digits" in done:
            real = cut_again(real, trained, self._progress)
        self._feed = Feed(plan, job, real, trained, self.global_rank, self.samples_folder)
        return self._feed

    def _make_optimiser(self) -> None:
        job, network, history = self.job, NETWORKS[self.job.name], self.history
        self._optimiser = AdamW(self.networks[job.name].parameters(), weight_decay=network.weight_decay, fused=True)
        warming = min(network.warming + 2 / job.steps, 0.6)
        self._schedule = OneCycleLR(self._optimiser, job.learning_rate, job.steps, pct_start=warming)
        if history.optimiser and history.schedule:
            self._optimiser.load_state_dict(history.optimiser)
            self._schedule.load_state_dict(history.schedule)

    def training_step(self, batch: Batch, batch_idx: int) -> None:
        job, network, hardware = self.job, NETWORKS[self.job.name], self._plan.hardware
        module = self.networks[job.name]
        if job.name == "digits" and not self._schedule.last_epoch and self.trainer.is_global_zero:
            draw_samples(batch[0].cpu().numpy(), batch[1].cpu().numpy(), self._last.with_name("samples.png"))
        inputs, labels = network.vary(*batch, job.augmentation)
        with torch.autocast(hardware.kind, torch.bfloat16, enabled=hardware.has_16_bits and not network.full_precision):
            outputs = module(inputs)
        loss = network.loss(outputs.float(), labels)
        self._optimiser.zero_grad()
        self.manual_backward(loss)
        if network.full_precision:
            nn.utils.clip_grad_norm_(module.parameters(), MAX_GRADIENT)
        self._optimiser.step()
        self._schedule.step()
        self._measure("loss", loss, len(labels))

    def validation_step(self, batch: Batch, batch_idx: int, dataloader_idx: int = 0) -> None:
        assert self._feed
        network, module = NETWORKS[self.job.name], self.networks[self.job.name]
        side = list(self._feed.validation)[dataloader_idx]
        torch.manual_seed(batch_idx)
        inputs, labels = network.vary(batch[0].clone(), batch[1].clone(), 0)
        outputs = module(inputs)
        hits = labels.new_tensor(network.hits(outputs.numpy(force=True), labels.numpy(force=True)))
        self._measure(f"{side}_loss", network.loss(outputs, labels), len(labels))
        self._measure(f"{side}_accuracy", hits.float().mean().nan_to_num(), max(len(hits), 1))

    def _measure(self, metric: str, value: Tensor, count: int) -> None:
        log_mean = partial(self.log, on_step=False, on_epoch=True, sync_dist=True, logger=False)
        log_mean(f"{self.job.name}/{metric}", value, batch_size=count, add_dataloader_idx=False)

    def on_train_epoch_end(self) -> None:
        job, history, module = self.job, self.history, self.networks[self.job.name]
        metrics = {
            key: float(value) for key, value in self.trainer.callback_metrics.items() if key.startswith(f"{job.name}/")
        }
        row = {key.partition("/")[2]: value for key, value in sorted(metrics.items())}
        step = self._schedule.last_epoch
        history.rows.setdefault(job.name, []).append({"step": step, **row})
        if (loss := row["val_loss"] + row.get("real_loss", 0)) < history.best_loss:
            history.best, history.best_loss = deepcopy(module.state_dict()), loss
        history.optimiser, history.schedule = self._optimiser.state_dict(), self._schedule.state_dict()
        if step == job.steps:
            self._end_job(row)
        history.rounds += 1
        if self.trainer.is_global_zero:
            write_metrics(history.rows[job.name], job.name, self._last.parent, with_curves=step == job.steps)
            save_checkpoint(self._last, self.checkpoint(), vars(history))
            for logger in self.loggers:
                logger.log_metrics(metrics, step)

    def _end_job(self, metrics: dict[str, float]) -> None:
        """Keep the weights of lowest validation loss, and move them part of the way back to where they started."""
        job, history, module = self.job, self.history, self.networks[self.job.name]
        module.load_state_dict(history.best or module.state_dict())
        if job.start:
            for now, before in zip(module.state_dict().values(), job.start.module.state_dict().values(), strict=True):
                if now.is_floating_point():
                    now.lerp_(before.to(now.device), job.drawn_back)
        history.optimiser = history.schedule = history.best = None
        history.best_loss = History.best_loss
        self.stop_rendering()
        for side, samples in VALIDATED_ON.items():
            if f"{side}_accuracy" in metrics:
                self._note(f"Validation of {job.name}: {metrics[f'{side}_accuracy']:.1%} right of {samples}.")

    def stop_rendering(self) -> None:
        if self._feed:
            self._feed.close()
        self._feed = None

    def checkpoint(self) -> Checkpoint:
        hardware = {"hardware": self._plan.hardware.title}
        networks = {
            name: Trained(module, self.history.recipes[name] | hardware) for name, module in self.networks.items()
        }
        return Checkpoint(networks, self._plan.font_folder)

    def _note(self, message: str) -> None:
        if self.trainer.is_global_zero:
            self._progress.note(message)
