"""One seeded training run, from fonts to a checkpoint."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightning
from lightning.pytorch.callbacks import Callback, ModelCheckpoint, RichProgressBar

from numbra.datasets.training_set import render_crops
from numbra.errors import UsageError
from numbra.model.cnn import OnnxRecognizer
from numbra.model.network import DigitNet, load_checkpoint
from numbra.model.weights import SHIPPED_WEIGHTS
from numbra.progress import Progress
from numbra.train.data import BATCH_SIZE, CropData, Material
from numbra.train.lightning_setup import precision, quiet_lightning
from numbra.train.module import DigitModule
from numbra.train.pictures import draw_curves
from numbra.train.shipped import shipped_network

VIEWS_PER_CROP = 6  # rendering a crop costs about as much as training on it twice
MAX_CROPS = 2_000_000  # 2.8 GB
EPOCHS = 10  # each ends in a validation, and a checkpoint to resume from
METRICS = ("loss", "val_loss", "val_accuracy")


@dataclass(frozen=True)
class Plan:
    """`real_pictures` are the hashes of the pictures that the real crops came from."""

    training: Material
    validation: Material
    steps: int
    seed: int
    finetune: bool = False
    real_pictures: tuple[str, ...] = ()

    def recipe(self) -> dict[str, Any]:
        """Return what the checkpoint and the exported model record."""
        steps = self.steps // EPOCHS * EPOCHS
        return {
            "steps": steps,
            "seed": self.seed,
            "crops": min(steps * BATCH_SIZE // VIEWS_PER_CROP, MAX_CROPS),
            "faces": len(set(self.training.fonts.printed)),
            "makes": [make.model_dump(mode="json") for make in self.training.makes],
            "finetuned_from": OnnxRecognizer(SHIPPED_WEIGHTS).sha256 if self.finetune else None,
            "real_pictures": sorted(self.real_pictures),
        }


class MetricsFile(Callback):
    """Keeps a row for each epoch in the checkpoint too, so that a resumed run writes the whole table."""

    def __init__(self, path: Path) -> None:
        self._path, self._rows = path, list[list[float]]()

    def on_train_epoch_end(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        self._rows.append([trainer.global_step, *(float(trainer.callback_metrics[name]) for name in METRICS)])
        if trainer.is_global_zero:
            with self._path.open("w", newline="") as file:
                csv.writer(file).writerows([("step", *METRICS), *self._rows])

    def state_dict(self) -> dict[str, Any]:
        return {"rows": self._rows}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._rows = state_dict["rows"]


def run_plan(plan: Plan, out: Path, resume: bool, devices: int, nodes: int, progress: Progress) -> Path | None:
    """Return the checkpoint of lowest validation loss, or None in all but a distributed run's first process."""
    recipe, best, last = plan.recipe() | {"processes": devices * nodes}, out / "best.ckpt", out / "last.ckpt"
    if best.exists() and not resume:
        raise UsageError(f"{best} is there already; add --resume, or choose another folder")
    if resume and last.exists() and (changed := [k for k, v in load_checkpoint(last)[1].items() if recipe.get(k) != v]):
        raise UsageError(f"{last} was trained with other {', '.join(changed)}; resume with the options that it had")
    out.mkdir(parents=True, exist_ok=True)
    lightning.seed_everything(plan.seed, verbose=False)
    network = (
        shipped_network(render_crops(plan.training.fonts, 2 * BATCH_SIZE, plan.seed)[0])
        if plan.finetune
        else DigitNet()
    )
    with quiet_lightning():
        trainer = lightning.Trainer(
            devices=devices,
            num_nodes=nodes,
            precision=precision(),
            use_distributed_sampler=False,
            max_epochs=EPOCHS,
            reload_dataloaders_every_n_epochs=1,
            num_sanity_val_steps=0,
            logger=False,
            callbacks=[
                MetricsFile(out / "metrics.csv"),
                ModelCheckpoint(out, "best", monitor="val_loss", save_weights_only=True, enable_version_counter=False),
                ModelCheckpoint(out, "last", enable_version_counter=False),
                *([RichProgressBar(console_kwargs={"stderr": True})] if progress.bars else []),
            ],
            enable_progress_bar=progress.bars,
            enable_model_summary=False,
        )
        batches = recipe["steps"] // EPOCHS
        data = CropData(plan.training, plan.validation, recipe["crops"], batches, plan.seed, out, progress)
        trainer.fit(
            DigitModule(network, recipe), data, ckpt_path=last if resume and last.exists() else None, weights_only=True
        )
    if not trainer.is_global_zero:
        return None
    draw_curves(out / "metrics.csv", out / "curves.png")
    return best
