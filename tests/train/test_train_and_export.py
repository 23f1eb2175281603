import numpy as np
import pytest
import torch

from numbra import ModelError, Reader
from numbra.datasets.training_set import render_crops
from numbra.export.onnx_file import check_parity
from numbra.model.network import load_checkpoint


@pytest.fixture(scope="module")
def run(numbra, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    trained = numbra("train", "--out", folder, "--steps", 120)
    assert (trained.returncode, "found on this computer" in trained.stderr) == (0, True)
    assert numbra("export", folder / "best.ckpt", "--out", folder / "model.onnx", "--balls", 30).returncode == 0
    return folder


def test_a_short_run_learns_and_its_export_describes_itself(run, fonts):
    recognizer = Reader(run / "model.onnx").recognizer
    crops, labels = render_crops(fonts, 500, seed=9)
    assert np.mean(recognizer.score(crops).classes.argmax(1) == labels) > 0.7
    assert recognizer.description.recipe["steps"] == 120
    assert recognizer.calibration != Reader().recognizer.calibration
    assert [path.name for path in run.glob("*.onnx*")] == ["model.onnx"]


def test_parity_check_fails_when_the_network_differs(run, fonts):
    network, _ = load_checkpoint(run / "best.ckpt")
    with torch.no_grad():
        network.head[-1].bias[3] += 0.01
    with pytest.raises(ModelError, match="disagrees with torch"):
        check_parity(network, run / "model.onnx", render_crops(fonts, 20, seed=0)[0])


def test_training_does_not_overwrite_a_checkpoint(numbra, run):
    done = numbra("train", "--out", run, "--steps", 10)
    assert (done.returncode, "there already" in done.stderr) == (2, True)


def test_a_foreign_checkpoint_is_refused(ball_file):
    with pytest.raises(ModelError, match="not a checkpoint"):
        load_checkpoint(ball_file)
