"""One seeded training run of the CNN, from fonts to a checkpoint."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightning
from lightning.pytorch.callbacks import Callback, ModelCheckpoint, RichProgressBar
from lightning.pytorch.loggers import Logger
from torch import nn

from numbra.datasets.training_set import render_crops
from numbra.errors import UsageError
from numbra.model.checkpoint import add_graph, stamp
from numbra.model.cnn import OnnxRecognizer
from numbra.model.network import DigitNet, OwnNet
from numbra.model.weights import SHIPPED_WEIGHTS
from numbra.progress import Progress
from numbra.train.data import CropData, Material
from numbra.train.lightning_setup import precision, quiet_lightning
from numbra.train.module import DigitModule
from numbra.train.options import Recipe
from numbra.train.pictures import draw_curves
from numbra.train.resuming import FirstProcessFiles
from numbra.train.shipped import shipped_network

VIEWS_PER_CROP = 6  # rendering a crop costs about as much as training on it twice
EPOCHS = 10  # each ends in a validation, and a checkpoint to resume from
METRICS = ("loss", "val_loss", "val_accuracy", "real_loss", "real_accuracy")


@dataclass(frozen=True)
class Plan:
    """The recipe has its steps and learning rate. `own` is a user's network, and `font_folder` has their fonts."""

    material: Material
    recipe: Recipe
    seed: int
    finetune: bool
    own: OwnNet | None
    font_folder: str | None
    devices: int
    nodes: int

    def record(self) -> dict[str, Any]:
        """Return what the checkpoint and the exported model record."""
        material, recipe = self.material, self.recipe
        return recipe.model_dump(exclude={"format"}) | {
            "seed": self.seed,
            "crops": (recipe.steps or 0) * recipe.batch_size // VIEWS_PER_CROP,
            "faces": len(set(material.fonts.printed)),
            "makes": [make.model_dump(mode="json") for make in material.makes.values()],
            "make_names": list(material.makes),
            "network": type(self.own.own).__name__ if self.own else None,
            "finetuned_from": OnnxRecognizer(SHIPPED_WEIGHTS).sha256 if self.finetune else None,
            "real_pictures": list(material.real.pictures),
            "real_held_out": list(material.real.held_out),
            "processes": self.devices * self.nodes,
        }

    def network(self) -> nn.Module:
        if self.finetune:
            return shipped_network(render_crops(self.material.fonts, 400, self.seed)[0])
        return self.own or DigitNet(self.recipe.width)


class MetricsFile(Callback):
    """Keeps a row for each epoch in the checkpoint too, so that a resumed run writes the whole table."""

    def __init__(self, path: Path) -> None:
        self._path, self._rows = path, list[list[float]]()

    def on_train_epoch_end(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        names = [name for name in METRICS if name in trainer.callback_metrics]
        self._rows.append([trainer.global_step, *(float(trainer.callback_metrics[name]) for name in names)])
        if trainer.is_global_zero:
            with self._path.open("w", newline="") as file:
                csv.writer(file).writerows([("step", *names), *self._rows])

    def state_dict(self) -> dict[str, Any]:
        return {"rows": self._rows}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._rows = state_dict["rows"]


def run_plan(plan: Plan, out: Path, resume: bool, loggers: list[Logger], progress: Progress) -> Path | None:
    """Return the checkpoint of lowest validation loss, or None in all but a distributed run's first process."""
    record, best = plan.record(), out / "best.ckpt"
    if best.exists() and not resume and os.environ.get("NODE_RANK", "0") == "0":
        raise UsageError(f"{best} is there already; add --resume, or choose another folder")
    out.mkdir(parents=True, exist_ok=True)
    lightning.seed_everything(plan.seed, verbose=False)
    module = DigitModule(plan.network(), stamp(record, plan.font_folder))
    data = CropData(plan.material, plan.recipe, record["crops"], record["steps"] // EPOCHS, plan.seed, out, progress)
    with quiet_lightning():
        trainer = lightning.Trainer(
            devices=plan.devices,
            num_nodes=plan.nodes,
            precision=precision(),
            use_distributed_sampler=False,
            max_epochs=EPOCHS,
            num_sanity_val_steps=0,
            logger=loggers or False,
            log_every_n_steps=1,
            plugins=[FirstProcessFiles(module, record)],
            callbacks=[
                MetricsFile(out / "metrics.csv"),
                ModelCheckpoint(
                    out, "best", monitor="total_loss", save_weights_only=True, enable_version_counter=False
                ),
                ModelCheckpoint(out, "last", enable_version_counter=False),
                *([RichProgressBar(console_kwargs={"stderr": True})] if progress.bars else []),
            ],
            enable_progress_bar=progress.bars,
            enable_model_summary=False,
        )
        trainer.fit(module, data, ckpt_path=out / "last.ckpt" if resume else None, weights_only=True)
    if not trainer.is_global_zero:
        return None
    if plan.own:
        add_graph(best, plan.own, data.examples)
    draw_curves(out / "metrics.csv", out / "curves.png")
    for side, crops in (("val", "rendered crops in held-out fonts"), ("real", "the digits of your held-out pictures")):
        if f"{side}_accuracy" in trainer.callback_metrics:
            progress.note(f"Validation: {trainer.callback_metrics[f'{side}_accuracy']:.1%} right of {crops}.")
    return best
