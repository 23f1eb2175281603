import csv
import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from lightning.pytorch.loggers import CSVLogger
from PIL import ImageFont
from torch import nn

from numbra import ModelError, Reader, UsageError
from numbra.datasets.training_set import render_crops
from numbra.export import export
from numbra.model.checkpoint import load_checkpoint
from numbra.model.weights import SHIPPED_CHECKPOINT, SHIPPED_WEIGHTS
from numbra.train import train
from numbra.train.hardware import Hardware
from numbra.train.plan import plan_job
from numbra.train.recipe import Keys

RELEASED = Path(__file__).parents[1] / "released"
SHORT = {"steps": 120, "batch_size": 64}


class Interrupting(CSVLogger):
    def log_metrics(self, metrics, step=None):
        if step > 90:
            raise InterruptedError


def weights(path):
    return {name: trained.module.state_dict() for name, trained in load_checkpoint(path).networks.items()}


@pytest.fixture(scope="module")
def labelled(fonts):
    return render_crops(fonts, 500, seed=9)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    assert train(folder, **SHORT, tensorboard=True) == folder / "best.ckpt"
    return folder


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    """The last checkpoint of the same run, had it stopped with a fifth to go."""
    with pytest.raises(InterruptedError):
        train(folder := tmp_path_factory.mktemp("broken"), **SHORT, resume=True, logger=Interrupting(folder))
    assert len((folder / "metrics.csv").read_text().splitlines()) == 9
    return folder / "last.ckpt"


def test_a_short_run_learns_and_leaves_its_metrics_and_pictures(run, labelled):
    best = load_checkpoint(run / "best.ckpt").networks["digits"]
    assert np.mean(best.module(torch.from_numpy(labelled[0])).argmax(1).numpy() == labelled[1]) > 0.6
    assert [int(row["step"]) for row in csv.DictReader((run / "metrics.csv").open())] == list(range(12, 121, 12))
    assert (best.recipe["steps"], {path.name for path in run.glob("*.png")}) == (120, {"curves.png", "samples.png"})
    assert b"val_accuracy" in next((run / "tensorboard").glob("events.*")).read_bytes()


def test_a_broken_run_resumes_to_the_same_weights_and_prints_nothing(run, broken, tmp_path, capfd):
    shutil.copy(broken, tmp_path)
    train(str(tmp_path), **SHORT, resume=True)
    torch.testing.assert_close(weights(tmp_path / "best.ckpt"), weights(run / "best.ckpt"), rtol=0, atol=0)
    assert (tmp_path / "metrics.csv").read_text() == (run / "metrics.csv").read_text()
    assert capfd.readouterr() == ("", "")


def test_the_whole_recipe_is_killed_and_resumed_to_the_weights_of_an_unbroken_run(tmp_path, until):
    (recipe := tmp_path / "recipe.toml").write_text(
        "batch_size = 32\n[judge]\nwidth = 0.5\nbatch_size = 32\n[page]\nbatch_size = 8"
    )
    command = [sys.executable, "-m", "numbra", "train", "--all", "--steps", "10", "--recipe", recipe, "--out", "broken"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        assert any("Validation of digits" in line for line in run.stderr)
        until((tmp_path / "broken" / "metrics-judge.csv").exists)
        run.kill()
    unbroken = train(tmp_path / "unbroken", select="all", steps=10, recipe=recipe)
    assert not (tmp_path / "broken" / "best.ckpt").exists()
    resumed = train(tmp_path / "broken", select="all", steps=10, recipe=recipe, resume=True)
    assert list(weights(resumed)) == ["outline", "finder", "digits", "judge", "cells", "page"]
    torch.testing.assert_close(weights(resumed), weights(unbroken), rtol=0, atol=0)
    assert {path.name for path in resumed.parent.glob("*.csv")} == {path.name for path in unbroken.parent.glob("*.csv")}
    assert (len(list(resumed.parent.glob("curves*.png"))), list(resumed.parent.glob("samples-*"))) == (6, [])


@pytest.mark.parametrize("start", [RELEASED / "0.1.0" / "best.ckpt", SHIPPED_WEIGHTS])
def test_a_fine_tuning_starts_from_the_model_or_checkpoint_that_it_is_given(tmp_path, start):
    tuned = load_checkpoint(train(tmp_path, finetune=start, steps=10, batch_size=8, learning_rate=1e-6)).networks[
        "digits"
    ]
    before = weights(start if start.suffix == ".ckpt" else SHIPPED_CHECKPOINT)["digits"]
    torch.testing.assert_close(tuned.module.state_dict()["head.3.weight"], before["head.3.weight"], rtol=0, atol=1e-3)
    assert tuned.recipe["finetuned_from"] == hashlib.sha256(start.read_bytes()).hexdigest()


def test_batches_follow_the_device_unless_the_recipe_sets_them():
    gpu = Hardware("cuda", "a GPU", True, batches=16, repeats=2, learning_rate=2)
    usual, chosen = (plan_job("judge", keys, 1, None, None, gpu) for keys in (Keys(), Keys(batch_size=64, steps=100)))
    assert [(job.batch_size, job.steps) for job in (usual, chosen)] == [(2048, 6250), (64, 100)]


def test_a_run_is_neither_overwritten_nor_resumed_with_other_options(run):
    for resume, message in ((False, "there already"), (True, "other steps")):
        with pytest.raises(UsageError, match=message):
            train(run, steps=10, batch_size=64, resume=resume)


def test_two_nodes_resume_from_the_first_ones_files_alone(broken, tmp_path):
    checkpoint = torch.load(broken, weights_only=True)
    checkpoint["progress"]["recipes"]["digits"]["processes"] = 2
    (tmp_path / "0").mkdir()
    (tmp_path / "1").mkdir()
    torch.save(checkpoint, tmp_path / "0" / "last.ckpt")
    (tmp_path / "1" / "last.ckpt").write_text("stale")
    (tmp_path / "recipe.toml").write_text("steps = 120\nbatch_size = 64")
    with socket.create_server(("127.0.0.1", 0)) as free:
        meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1]), "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-m", "numbra", "train", "--recipe", "recipe.toml", "--nodes", "2", "--resume", "--out"]
    nodes = [
        subprocess.Popen(
            [*command, rank],
            cwd=tmp_path,
            env=os.environ | meeting | {"NODE_RANK": rank},
            stderr=subprocess.PIPE,
            text=True,
        )
        for rank in "01"
    ]
    said = [node.communicate(timeout=120)[1] for node in nodes]
    assert [node.returncode for node in nodes] == [0, 0], said
    assert ("Training on 2 × cpu" in said[0], "Wrote" in said[0], "Wrote" in said[1]) == (True, True, False)
    metrics = (tmp_path / "0" / "metrics.csv").read_text().splitlines()
    assert (metrics[:9], len(metrics)) == (broken.with_name("metrics.csv").read_text().splitlines(), 11)


def test_a_network_of_your_own_is_exported_without_its_code(tmp_path, labelled):
    own = nn.Sequential(nn.Flatten(), nn.BatchNorm1d(46 * 30), nn.Linear(46 * 30, 12))
    best = train(tmp_path, steps=10, batch_size=32, learning_rate=0.02, augmentation=0, network=own)
    recognizer = Reader(export(best, tmp_path / "own.onnx", balls=10).model).recognizer
    with torch.no_grad():
        expected = own.eval()(torch.from_numpy(labelled[0]).float()).argmax(1).numpy()
    assert np.mean(recognizer.score(labelled[0]).classes.argmax(1) == expected) > 0.97
    with pytest.raises(ModelError, match=r"only the best\.ckpt"):
        export(tmp_path / "last.ckpt", tmp_path / "own.onnx")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *(({option: -1}, f"{option} must be") for option in ("steps", "seed", "devices", "nodes")),
        ({"learning_rate": 0}, "learning_rate: Input should be greater"),
        ({"width": 2, "finetune": True}, "only one of them"),
        ({"select": "every"}, "select must be one of"),
        ({"network": {"judge": nn.Flatten()}}, "no network called 'judge'"),
        ({"network": {"page": nn.Flatten()}, "select": "cells"}, r"roles of shape \(N, 81, "),
        ({"network": nn.Flatten()}, r"logits of shape \(N, 12\)"),
        ({"network": nn.Linear(5, 12)}, "does not take crops"),
    ],
)
def test_a_bad_option_is_named(tmp_path, options, cause):
    with pytest.raises(UsageError, match=cause):
        train(tmp_path, **options)


def test_synth_finetune_export_and_compare(command, tmp_path):
    (tmp_path / "fonts").mkdir()
    (tmp_path / "fonts" / "own.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
    (tmp_path / "fonts" / "broken.ttf").write_text("no font")
    (tmp_path / "club.toml").write_text('ring = "twin"\nmark = "underline"')
    for folder, count in (("seen", 6), ("more", 9)):  # the same seed, so the first six are the same pictures
        command("synth", "ball", folder, "--count", count, "--fonts", "fonts", "--make", "club.toml", cwd=tmp_path)
    options = ["--finetune", "--steps", 10, "--fonts", "fonts", "--make", "club.toml", "--real", "seen"]
    said = command("train", "--out", "run", *options, cwd=tmp_path).stderr
    assert [words in said for words in ("Skipped broken.ttf", "6 of 6 labelled", "your held-out pictures")] == [
        True
    ] * 3
    exported = command("export", "run/best.ckpt", "--out", "own.onnx", "--balls", 30, "--real", "seen", cwd=tmp_path)
    assert "30 rendered balls are too few" in exported.stderr
    own, card = Reader(tmp_path / "own.onnx"), (tmp_path / "own.card.md").read_text()
    assert own.recognizer.calibration.ball_weights == Reader().recognizer.calibration.ball_weights
    assert own.threshold >= Reader().threshold
    tuned = load_checkpoint(tmp_path / "run" / "best.ckpt").networks
    assert list(tuned) == ["outline", "finder", "digits", "judge"]
    assert not torch.equal(tuned["judge"].module.head.weight, weights(SHIPPED_CHECKPOINT)["judge"]["head.weight"])
    assert [words in card for words in (own.recognizer.sha256, "of your makes", "Your held-out pictures")] == [True] * 3
    assert str(tmp_path).encode() not in (tmp_path / "own.onnx").read_bytes()
    compared = command("compare", "more", "cnn", "own.onnx", "--json", "--report", "report.html", cwd=tmp_path)
    assert "Left out 6 of the 9 cases" in compared.stderr
    assert [json.loads(line)["right"] for line in compared.stdout.splitlines()[:2]] == [3, 3]
    assert "ball00005_a.png: a model here has learned from it" in (tmp_path / "report.html").read_text()
