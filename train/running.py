"""Run a plan under Lightning, and write its checkpoint."""

import logging
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import lightning
import torch
from lightning.pytorch.loggers import Logger

from numbra.model.checkpoint import Trained, save_checkpoint
from numbra.model.onnx_graph import freeze
from numbra.model.signatures import SIGNATURES
from numbra.parallel import cores
from numbra.progress import Progress
from numbra.train.plan import Plan
from numbra.train.recipe import ROUNDS
from numbra.train.trainer import Run


def run_plan(plan: Plan, best: Path, last: Path, loggers: list[Logger], progress: Progress) -> Path | None:
    """Train, and return `best` once it is written. All but a distributed run's first process return None."""
    run = Run(plan, last, progress)
    with _quiet_lightning(plan):
        trainer = lightning.Trainer(
            accelerator=plan.hardware.kind,
            devices=plan.devices,
            num_nodes=plan.nodes,
            strategy="ddp_find_unused_parameters_true" if plan.devices * plan.nodes > 1 else "auto",
            use_distributed_sampler=False,
            max_epochs=ROUNDS * len(plan.jobs),
            reload_dataloaders_every_n_epochs=1,
            num_sanity_val_steps=0,
            logger=loggers or False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        try:
            trainer.fit(run)
        finally:
            run.stop_rendering()
    if trainer.is_global_zero:
        checkpoint = run.cpu().eval().checkpoint()
        for job in plan.jobs:
            if job.own:  # as a graph, so that export needs none of the user's code
                graph = freeze(job.name, job.own, SIGNATURES[job.name].noise(16))
                checkpoint.networks[job.name] = Trained(graph, checkpoint.networks[job.name].recipe)
        save_checkpoint(best, checkpoint)
    shutil.rmtree(run.samples_folder, ignore_errors=True)
    return best if trainer.is_global_zero else None


@contextmanager
def _quiet_lightning(plan: Plan) -> Iterator[None]:
    """Hold back Lightning's notes on hardware, and its advice on workers and folders, which does not apply.

    Torch also leaves half of the cores to the renderers: its threads would only spin while they wait for one.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(min(threads, max(cores() // 2, 1)) if plan.hardware.kind == "cpu" else 1)
    logger = logging.getLogger("lightning.pytorch")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            yield
    finally:
        logger.setLevel(level)
        torch.set_num_threads(threads)
