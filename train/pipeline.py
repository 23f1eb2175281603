"""Train any of the networks: gather fonts, makes and real pictures, and run the recipe."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from lightning.pytorch.loggers import Logger, TensorBoardLogger
from torch import nn

from numbra.arguments import MAX_SEED, PathName, check_whole
from numbra.ball.method import shipped_method
from numbra.datasets.ball.make import load_makes
from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.fonts.catalogue import Fonts, choose_fonts
from numbra.errors import UsageError
from numbra.frontend.arrays import Array
from numbra.model.cell_network import CellNetwork
from numbra.model.checkpoint import load_checkpoint
from numbra.model.network import DigitNet, OwnNet, TorchRecognizer
from numbra.model.part_checkpoint import checkpoint_in, save_parts
from numbra.model.parts import Parts
from numbra.model.print_network import PrintNetwork
from numbra.progress import SILENT, Progress
from numbra.train import (
    CELL_FINETUNE_STEPS,
    CELL_RECIPE_STEPS,
    FINETUNE_STEPS,
    PRINT_FINETUNE_STEPS,
    PRINT_RECIPE_STEPS,
    RECIPE_STEPS,
)
from numbra.train.cells import fit_cells
from numbra.train.data import Material
from numbra.train.options import choose_recipe
from numbra.train.prints import Schedule, fit_prints
from numbra.train.real import Real, gather_real
from numbra.train.recipe import EPOCHS, Plan, run_plan
from numbra.train.shipped import shipped_parts

PEAK_LEARNING_RATE, FINETUNE_LEARNING_RATE = 4e-3, 4e-4


def train(
    out: PathName,
    *,
    steps: int | None = None,
    seed: int = 0,
    fonts: PathName | None = None,
    makes: PathName | Iterable[PathName] = (),
    real: PathName | None = None,
    finetune: bool = False,
    resume: bool = False,
    recipe: PathName | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    augmentation: float | None = None,
    width: float | None = None,
    network: nn.Module | None = None,
    logger: Logger | None = None,
    tensorboard: bool = False,
    devices: int = 1,
    nodes: int = 1,
    progress: Progress = SILENT,
) -> Path | None:
    """Train on rendered crops, on a GPU if there is one, and return the path of the best checkpoint in `out`.

    With `fonts`, `makes` or `real` balls, the shipped print network is then fine-tuned too, into `prints.ckpt`.

    Of several processes, only the first returns the path; the others return None.

    Args:
        steps: batches of crops; 24,000 by default, or 1,000 to fine-tune.
        fonts: a folder of fonts to add to the open collection.
        makes: names or TOML files of the makes of ball to render; all the built-in ones by default.
        real: a labelled folder to learn from too. A fifth of its labels are held out, and reported on apart.
        finetune: start from the shipped weights.
        resume: go on with the run in `out`.
        recipe: a TOML file that sets `steps` and the next four. An argument takes the place of its setting.
        augmentation, width: multiples of the usual warps, and of the usual channels.
        network: your own, from float crops (N, 46, 30) with levels from 0 to 255, to logits (N, 12).
        logger: any of Lightning's. `tensorboard` adds one that writes to the folder `tensorboard` in `out`.

    Example:
        >>> checkpoint = numbra.train.train("runs/mine", finetune=True, fonts="my-fonts")
    """
    for name, value, least in (
        ("steps", EPOCHS if steps is None else steps, EPOCHS),
        ("devices", devices, 1),
        ("nodes", nodes, 1),
    ):
        check_whole(name, value, least)
    check_whole("seed", seed, 0, MAX_SEED)
    given = {"steps": steps, "learning_rate": learning_rate, "batch_size": batch_size}
    chosen = choose_recipe(recipe, given | {"augmentation": augmentation, "width": width})
    usual = (FINETUNE_STEPS, FINETUNE_LEARNING_RATE) if finetune else (RECIPE_STEPS, PEAK_LEARNING_RATE)
    steps = (chosen.steps or usual[0]) // EPOCHS * EPOCHS
    chosen = chosen.model_copy(update={"steps": steps, "learning_rate": chosen.learning_rate or usual[1]})
    if finetune + (network is not None) + (chosen.width != 1) > 1:
        raise UsageError("finetune, width and network each choose the network, so give only one of them")
    balls, own = load_makes(makes), None if network is None else OwnNet(network)
    pictures = Real() if real is None else gather_real(Path(real), progress)
    material = Material(*_fonts(fonts, progress), balls, pictures)
    folder = None if fonts is None else str(Path(fonts).resolve())
    loggers = [
        *([logger] if logger else []),
        *([TensorBoardLogger(Path(out), "tensorboard", "")] if tensorboard else []),
    ]
    plan = Plan(material, chosen, int(seed), finetune, own, folder, devices, nodes)
    best = run_plan(plan, Path(out), resume, loggers, progress)
    if best and (folder or balls or pictures.samples) and not checkpoint_in(Path(out), PrintNetwork).exists():
        if real and pictures.samples and isinstance(taught := load_checkpoint(best).network, DigitNet) and finetune:
            progress.note("Cutting the pictures again, with what the CNN has learned.")
            pictures = gather_real(Path(real), progress, replace(shipped_method(), recognizer=TorchRecognizer(taught)))
        count = max(round(min(steps / FINETUNE_STEPS, 1) * PRINT_FINETUNE_STEPS), EPOCHS)
        mixture = Mixture(material.fonts, tuple(balls.values()))
        _teach_prints(Path(out), mixture, pictures.samples, count, int(seed), True, progress)
    return best


def train_prints(
    out: PathName,
    *,
    steps: int | None = None,
    seed: int = 0,
    fonts: PathName | None = None,
    makes: PathName | Iterable[PathName] = (),
    finetune: bool = False,
    progress: Progress = SILENT,
) -> Path:
    """Train the print network alone, and return the path of `prints.ckpt` in `out`, where `export` looks for it.

    Args:
        steps: batches of 128 prints; 50,000 by default, or 2,000 to fine-tune.
        fonts: a folder of fonts to add to the open collection.
        makes: names or TOML files of makes of ball to show more often than all the others.
        finetune: start from the shipped weights.

    Example:
        >>> numbra.train.train_prints("runs/mine", finetune=True, makes="club.toml")
    """
    steps = (PRINT_FINETUNE_STEPS if finetune else PRINT_RECIPE_STEPS) if steps is None else steps
    balls = tuple(load_makes(makes).values())
    _prepare(Path(out), PrintNetwork, steps, seed)
    mixture = Mixture(_fonts(fonts, progress)[0], balls)
    return _teach_prints(Path(out), mixture, {}, int(steps), int(seed), finetune, progress)


def train_cells(
    out: PathName,
    *,
    steps: int | None = None,
    seed: int = 0,
    fonts: PathName | None = None,
    finetune: bool = False,
    progress: Progress = SILENT,
) -> Path:
    """Train the cell network alone, and return the path of `cells.ckpt` in `out`, where `export` looks for it.

    Args:
        steps: batches of 128 cells; 24,000 by default, or 2,000 to fine-tune.
        fonts: a folder of fonts to add to the open collection.
        finetune: start from the shipped weights.

    Example:
        >>> numbra.train.train_cells("runs/mine", finetune=True, fonts="my-fonts")
    """
    steps = (CELL_FINETUNE_STEPS if finetune else CELL_RECIPE_STEPS) if steps is None else steps
    _prepare(Path(out), CellNetwork, steps, seed)
    start = shipped_parts(CellNetwork) if finetune else None
    network = fit_cells(_fonts(fonts, progress)[0], int(steps), int(seed), start, progress)
    return save_parts(Path(out), network, {"steps": int(steps), "seed": int(seed), "finetuned": finetune})


def _prepare(out: Path, kind: type[Parts], steps: int, seed: int) -> None:
    check_whole("steps", steps, EPOCHS)
    check_whole("seed", seed, 0, MAX_SEED)
    if (path := checkpoint_in(out, kind)).exists():
        raise UsageError(f"{path} is there already; choose another folder")
    out.mkdir(parents=True, exist_ok=True)


def _fonts(folder: PathName | None, progress: Progress) -> tuple[Fonts, Fonts]:
    """Return the fonts to train on and those held out, each with the user's own."""
    training, held_out = choose_fonts(None, progress).split()
    own = None if folder is None else choose_fonts(folder, progress)
    return (training.favouring(own), held_out.favouring(own)) if own else (training, held_out)


def _teach_prints(
    out: Path, mixture: Mixture, real: dict[str, Array], steps: int, seed: int, finetune: bool, progress: Progress
) -> Path:
    start = shipped_parts(PrintNetwork) if finetune else None
    network = fit_prints(mixture, real, Schedule.of(steps, finetune), seed, start, progress)
    return save_parts(out, network, {"steps": steps, "seed": seed, "finetuned": finetune})
