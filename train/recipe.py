"""One seeded training run, from fonts to a checkpoint."""

import warnings
from pathlib import Path

import lightning
from lightning.pytorch.callbacks import ModelCheckpoint, RichProgressBar
from lightning.pytorch.loggers import CSVLogger

from numbra.datasets.fonts import Fonts
from numbra.errors import UsageError
from numbra.train.data import BATCH_SIZE, CropData
from numbra.train.module import DigitModule

VIEWS_PER_CROP = 6  # rendering a crop costs about as much as training on it three times
MAX_CROPS = 2_000_000  # 2.8 GB
VALIDATIONS = 10


def train(fonts: Fonts, out: Path, steps: int, seed: int) -> Path:
    """Train a network from scratch, and return the checkpoint with the lowest loss on held-out font families."""
    best = out / "best.ckpt"
    if best.exists():
        raise UsageError(f"{best} is there already; choose another folder, or delete it")
    out.mkdir(parents=True, exist_ok=True)
    lightning.seed_everything(seed, verbose=False)
    count = min(steps * BATCH_SIZE // VIEWS_PER_CROP, MAX_CROPS)
    recipe = {"steps": steps, "seed": seed, "crops": count, "faces": len(fonts.split()[0].printed)}
    trainer = lightning.Trainer(
        devices=1,
        max_epochs=1,
        val_check_interval=1 / VALIDATIONS,
        num_sanity_val_steps=0,
        log_every_n_steps=min(50, steps),
        logger=CSVLogger(out, name="", version=""),
        callbacks=[
            ModelCheckpoint(out, "best", monitor="val_loss", save_weights_only=True),
            RichProgressBar(console_kwargs={"stderr": True}),
        ],
        enable_model_summary=False,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="lightning")  # advice on workers and folders that does not apply
        trainer.fit(DigitModule(recipe), CropData(fonts, count, steps, seed))
    return best
