import csv
import json
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from PIL import ImageFont

from numbra import ModelError, Reader, UsageError
from numbra.datasets.training_set import render_crops
from numbra.export.onnx_file import check_parity
from numbra.model.network import load_checkpoint
from numbra.model.weights import SHIPPED_WEIGHTS
from numbra.train import train
from numbra.train.shipped import shipped_network

STEPS = ["--steps", "80"]


@pytest.fixture(scope="module")
def labelled(fonts):
    return render_crops(fonts, 500, seed=9)


@pytest.fixture(scope="module")
def run(numbra, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    trained = numbra("train", "--out", folder, *STEPS)
    assert (trained.returncode, "1 font faces in 1 families" in trained.stderr) == (0, True)
    return folder


def test_a_short_run_learns_and_leaves_its_metrics_and_pictures(run, labelled):
    network, recipe = load_checkpoint(run / "best.ckpt")
    assert np.mean(network(torch.from_numpy(labelled[0])).argmax(1).numpy() == labelled[1]) > 0.6
    assert [int(row["step"]) for row in csv.DictReader((run / "metrics.csv").open())] == list(range(8, 81, 8))
    assert (recipe["steps"], {path.name for path in run.glob("*.png")}) == (80, {"curves.png", "samples.png"})


def test_a_killed_run_resumes_to_the_same_weights(numbra, run, tmp_path):
    with subprocess.Popen([sys.executable, "-m", "numbra", "train", "--out", tmp_path, *STEPS]) as training:
        while not (tmp_path / "last.ckpt").exists() and training.poll() is None:
            time.sleep(0.05)
        time.sleep(0.2)
        training.kill()
    assert len((tmp_path / "metrics.csv").read_text().splitlines()) < 11
    assert numbra("train", "--out", tmp_path, *STEPS, "--resume").returncode == 0
    resumed, unbroken = (load_checkpoint(folder / "last.ckpt")[0].state_dict() for folder in (tmp_path, run))
    torch.testing.assert_close(resumed, unbroken)
    assert (tmp_path / "metrics.csv").read_text() == (run / "metrics.csv").read_text()


def test_a_run_is_neither_overwritten_nor_resumed_with_other_options(run):
    for resume, message in ((False, "there already"), (True, "other steps")):
        with pytest.raises(UsageError, match=message):
            train(run, steps=10, resume=resume)


def test_two_processes_train_together(numbra, tmp_path):
    done = numbra("train", "--out", tmp_path, "--steps", 10, "--devices", 2, env={"CUDA_VISIBLE_DEVICES": ""})
    assert (done.returncode, "Training on 2 × cpu" in done.stderr, done.stderr.count("Wrote")) == (0, True, 1)
    assert load_checkpoint(tmp_path / "best.ckpt")[1]["steps"] == 10


def test_shipped_weights_come_back_as_the_same_network_until_one_is_changed(labelled):
    network = shipped_network(labelled[0])
    assert check_parity(network, SHIPPED_WEIGHTS, labelled[0]) < 1e-3
    with torch.no_grad():
        network.head[-1].bias[3] += 0.01
    with pytest.raises(ModelError, match="disagrees with torch"):
        check_parity(network, SHIPPED_WEIGHTS, labelled[0])


def test_synth_finetune_export_and_compare(command, tmp_path):
    (tmp_path / "fonts").mkdir()
    (tmp_path / "fonts" / "own.ttf").write_bytes(ImageFont.load_default(20).font_bytes)
    (tmp_path / "fonts" / "broken.ttf").write_text("no font")
    for folder, count in (("seen", 5), ("more", 8)):  # the same seed, so the first five are the same pictures
        command("synth", "ball", folder, "--count", count, "--fonts", "fonts", cwd=tmp_path)
    trained = command(
        "train", "--out", "run", "--finetune", "--steps", 10, "--fonts", "fonts", "--real", "seen", cwd=tmp_path
    )
    assert "Skipped broken.ttf" in trained.stderr
    assert command("export", "run/best.ckpt", "--out", "own.onnx", "--balls", 30, cwd=tmp_path).returncode == 0
    own = Reader(tmp_path / "own.onnx").recognizer
    assert own.calibration != Reader().recognizer.calibration
    assert own.description.prints != Reader().recognizer.description.prints  # the fonts taught the print network too
    assert own.sha256 in (tmp_path / "own.card.md").read_text()
    compared = command("compare", "more", "cnn", "own.onnx", "--json", cwd=tmp_path)
    assert "Left out 5 of the 8 cases" in compared.stderr
    assert [json.loads(line)["right"] for line in compared.stdout.splitlines()[:2]] == [3, 3]


def test_train_returns_its_checkpoint_and_prints_nothing(tmp_path, capfd):
    best = train(str(tmp_path), steps=10, seed=3, makes="pool")
    recipe = load_checkpoint(best)[1]
    assert (best, recipe["seed"], len(recipe["makes"])) == (tmp_path / "best.ckpt", 3, 1)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("option", ["steps", "seed", "devices", "nodes"])
def test_a_bad_number_is_named(tmp_path, option):
    with pytest.raises(UsageError, match=f"{option} must be"):
        train(tmp_path, **{option: -1})
