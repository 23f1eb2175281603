"""Train the CNN: gather fonts, makes and real pictures, split them, and run the recipe."""

from collections.abc import Iterable
from pathlib import Path

from numbra.arguments import MAX_SEED, PathName, check_whole
from numbra.datasets.ball.make import load_makes
from numbra.datasets.fonts.catalogue import choose_fonts
from numbra.evaluation.harvest import harvest_folder
from numbra.progress import SILENT, Progress
from numbra.train import FINETUNE_STEPS, RECIPE_STEPS
from numbra.train.data import Material
from numbra.train.recipe import EPOCHS, Plan, run_plan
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
    return run_plan(plan, Path(out), resume, devices, nodes, progress)
