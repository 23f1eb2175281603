"""Train any of the networks: gather fonts, makes and real pictures, and run the recipe."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from lightning.pytorch.loggers import Logger, TensorBoardLogger
from torch import nn

from numbra.arguments import MAX_SEED, PathName, check_whole
from numbra.datasets.ball.make import load_makes
from numbra.datasets.fonts.catalogue import Fonts, choose_fonts
from numbra.errors import UsageError
from numbra.model.weights import SHIPPED_CHECKPOINT
from numbra.progress import SILENT, Progress
from numbra.train import SELECTIONS
from numbra.train.hardware import find_hardware
from numbra.train.networks import NETWORKS
from numbra.train.plan import Job, Plan, plan_job, usual_steps
from numbra.train.real import Real, gather_real
from numbra.train.recipe import ROUNDS, choose_recipe
from numbra.train.running import run_plan
from numbra.train.starts import load_starts


def train(
    out: PathName,
    *,
    select: str = "digits",
    steps: int | None = None,
    seed: int = 0,
    fonts: PathName | None = None,
    makes: PathName | Iterable[PathName] = (),
    real: PathName | None = None,
    finetune: bool | PathName = False,
    resume: bool = False,
    recipe: PathName | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    augmentation: float | None = None,
    width: float | None = None,
    network: nn.Module | Mapping[str, nn.Module] | None = None,
    logger: Logger | None = None,
    tensorboard: bool = False,
    devices: int = 1,
    nodes: int = 1,
    progress: Progress = SILENT,
) -> Path | None:
    """Train on rendered pictures, on a GPU if there is one, and return the path of the checkpoint in `out`.

    Of several processes, only the first returns the path; the others return None.

    Args:
        select: "digits" for the CNN, "prints" or "cells" for those networks, or "all". With `fonts`, `makes` or `real`
            balls, "digits" fine-tunes the print networks too.
        steps: batches of the main network. The others take their usual multiple of that.
        fonts: a folder of fonts to add to the open collection.
        makes: names or TOML files of makes of ball, to show more often than all others.
        real: a labelled folder to learn from too. A fifth of its labels are held out, and reported on apart.
        finetune: start from the shipped weights, or from those of this model or checkpoint.
        resume: go on with the run in `out`.
        recipe: a TOML file that sets `steps` and the next four. An argument takes the place of its setting.
        augmentation, width: multiples of the usual variation, and of the usual channels.
        network: your own module for the main network, or modules by the names of the networks that they replace.
        logger: any of Lightning's. `tensorboard` adds one that writes to the folder `tensorboard` in `out`.

    Example:
        >>> checkpoint = numbra.train.train("runs/mine", finetune=True, fonts="my-fonts")
    """
    if select not in SELECTIONS:
        raise UsageError(f"select must be one of {', '.join(SELECTIONS)}, not {select!r}")
    check_whole("steps", ROUNDS if steps is None else steps, ROUNDS)
    check_whole("seed", seed, 0, MAX_SEED)
    check_whole("devices", devices, 1)
    check_whole("nodes", nodes, 1)
    selection, hardware = SELECTIONS[select], find_hardware()
    best, last = Path(out) / selection.checkpoint, Path(out) / selection.last
    _check_folder(best, last, resume)
    given = {"steps": steps, "learning_rate": learning_rate, "batch_size": batch_size}
    keys = choose_recipe(recipe, given | {"augmentation": augmentation, "width": width})
    starts = load_starts(SHIPPED_CHECKPOINT) | ({} if isinstance(finetune, bool) else load_starts(Path(finetune)))
    own = {selection.main: network} if isinstance(network, nn.Module) else dict(network or {})
    if unknown := own.keys() - set(selection.networks):
        raise UsageError(f"this run trains {', '.join(selection.networks)}, and no network called {min(unknown)!r}")
    steps = keys.keys_of(selection.main, selection.main).steps

    def job(name: str, is_tuned: bool, length: float) -> Job:
        if is_tuned and not starts[name]:
            raise UsageError(f"that file's {name} network is your own module; give it as `network` to train it further")
        start = starts[name] if is_tuned else None
        return plan_job(name, keys.keys_of(name, selection.main), length, start, own.get(name), hardware)

    length = steps / usual_steps(selection.main, bool(finetune), hardware) if steps else 1
    jobs = {name: job(name, bool(finetune), length) for name in selection.networks}
    balls = load_makes(makes)
    pictures = Real() if real is None else gather_real(Path(real), progress)
    if select == "digits" and (fonts or balls or "views" in pictures.training):
        length = min(jobs["digits"].steps / usual_steps("digits", True, hardware), 1)
        jobs |= {name: job(name, True, length) for name in SELECTIONS["prints"].networks}
    in_order = tuple(jobs[name] for name in NETWORKS if name in jobs)
    others = {name: start.module for name, start in starts.items() if start}
    folder = None if fonts is None else str(Path(fonts).resolve())
    training, held_out = _fonts(fonts, progress)
    plan = Plan(in_order, others, training, held_out, folder, balls, pictures, int(seed), hardware, devices, nodes)

    loggers = [logger] if logger else []
    if tensorboard:
        loggers.append(TensorBoardLogger(Path(out), "tensorboard", ""))
    Path(out).mkdir(parents=True, exist_ok=True)
    return run_plan(plan, best, last, loggers, progress)


train_prints = partial(train, select="prints")
train_cells = partial(train, select="cells")


def _check_folder(best: Path, last: Path, resume: bool) -> None:
    if os.environ.get("NODE_RANK", "0") != "0":  # only the first node's files count
        return
    if last.exists() and not resume:
        raise UsageError(f"{last} is there already; add --resume, or choose another folder")
    if best.exists() and not last.exists():
        raise UsageError(f"{best} is there already; choose another folder")


def _fonts(folder: PathName | None, progress: Progress) -> tuple[Fonts, Fonts]:
    """Return the fonts to train on and those held out, each with the user's own."""
    training, held_out = choose_fonts(None, progress).split()
    own = None if folder is None else choose_fonts(folder, progress)
    return (training.favouring(own), held_out.favouring(own)) if own else (training, held_out)
