"""Train either network: gather fonts, makes and real pictures, split them, and run the recipe."""

from collections.abc import Iterable
from pathlib import Path

from numbra.arguments import MAX_SEED, PathName, check_whole
from numbra.datasets.ball.make import Make, load_makes
from numbra.datasets.fonts.catalogue import Fonts, choose_fonts
from numbra.errors import UsageError
from numbra.evaluation.harvest import harvest_folder
from numbra.model.print_checkpoint import PRINTS_CHECKPOINT, save_print_checkpoint
from numbra.progress import SILENT, Progress
from numbra.train import FINETUNE_STEPS, PRINT_FINETUNE_STEPS, PRINT_RECIPE_STEPS, RECIPE_STEPS
from numbra.train.data import Material
from numbra.train.prints import fit_prints
from numbra.train.recipe import EPOCHS, Plan, run_plan
from numbra.train.shipped import shipped_print_network
from numbra.train.split import RealSplit, split_real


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
    devices: int = 1,
    nodes: int = 1,
    progress: Progress = SILENT,
) -> Path | None:
    """Train on rendered crops, on a GPU if there is one, and return the path of the best checkpoint in `out`.

    With `fonts` or `makes`, the shipped print network is then fine-tuned on them too, into `prints.ckpt`.

    Of several processes, only the first returns the path; the others return None.

    Args:
        steps: batches of 256 crops; 24,000 by default, or 1,000 to fine-tune.
        fonts: a folder of fonts to add to the open collection.
        makes: names or TOML files of the makes of ball to render; all the built-in ones by default.
        real: a labelled folder whose digits are mixed in.
        finetune: start from the shipped weights.
        resume: go on with the run in `out`.

    Example:
        >>> checkpoint = numbra.train.train("runs/mine", finetune=True, fonts="my-fonts")
    """
    if steps is None:
        steps = FINETUNE_STEPS if finetune else RECIPE_STEPS
    for name, value, least in (("steps", steps, EPOCHS), ("devices", devices, 1), ("nodes", nodes, 1)):
        check_whole(name, value, least)
    check_whole("seed", seed, 0, MAX_SEED)
    balls = tuple(load_makes(makes).values())
    training_fonts, held_out_fonts = choose_fonts(None, progress).split()
    if fonts is not None:
        own = choose_fonts(fonts, progress)
        training_fonts, held_out_fonts = training_fonts.favouring(own), held_out_fonts.favouring(own)
    split = RealSplit()
    if real is not None:
        split = split_real(harvest_folder(Path(real), progress))
        counts = [len(side[1]) if side else 0 for side in (split.training, split.validation)]
        progress.note(f"{counts[0]} real digits are for training, and {counts[1]} for validation.")
    training, validation = (
        Material(training_fonts, balls, split.training),
        Material(held_out_fonts, balls, split.validation),
    )
    plan = Plan(training, validation, int(steps), int(seed), finetune, split.pictures)
    best = run_plan(plan, Path(out), resume, devices, nodes, progress)
    if best and (fonts is not None or balls) and not (path := Path(out) / PRINTS_CHECKPOINT).exists():
        share = min(steps / FINETUNE_STEPS, 1)
        _teach_prints(path, training_fonts, balls, round(share * PRINT_FINETUNE_STEPS), int(seed), True, progress)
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
    if steps is None:
        steps = PRINT_FINETUNE_STEPS if finetune else PRINT_RECIPE_STEPS
    check_whole("steps", steps, EPOCHS)
    check_whole("seed", seed, 0, MAX_SEED)
    if (path := Path(out) / PRINTS_CHECKPOINT).exists():
        raise UsageError(f"{path} is there already; choose another folder")
    balls, (training_fonts, _) = tuple(load_makes(makes).values()), choose_fonts(None, progress).split()
    if fonts is not None:
        training_fonts = training_fonts.favouring(choose_fonts(fonts, progress))
    path.parent.mkdir(parents=True, exist_ok=True)
    _teach_prints(path, training_fonts, balls, int(steps), int(seed), finetune, progress)
    return path


def _teach_prints(
    path: Path, fonts: Fonts, makes: tuple[Make, ...], steps: int, seed: int, finetune: bool, progress: Progress
) -> None:
    network = fit_prints(fonts, makes, steps, seed, shipped_print_network() if finetune else None, progress)
    save_print_checkpoint(path, network, {"steps": steps, "seed": seed, "finetuned": finetune})
