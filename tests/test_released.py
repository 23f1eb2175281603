"""The files that each release wrote still open. The station's are tested with the station."""

from pathlib import Path

import numpy as np
import pytest
import torch

from numbra import Reader
from numbra.datasets.ball.make import load_make
from numbra.datasets.training_set import render_crops
from numbra.model.checkpoint import load_checkpoint

RELEASED = Path(__file__).parent / "released" / "0.1.0"


@pytest.mark.parametrize("name", ["model.onnx", "tables.npz"])
def test_a_released_recognizer_reads_a_ball(ball_file, name):
    assert Reader(RELEASED / name).read_ball(ball_file).number == 47


def test_a_released_checkpoint_reads_crops(fonts):
    network, (crops, labels) = load_checkpoint(RELEASED / "best.ckpt").network, render_crops(fonts, 200, seed=0)
    assert np.mean(network(torch.from_numpy(crops)).argmax(1).numpy() == labels) > 0.9


def test_a_released_make_is_rendered_and_read(reader, shoot):
    assert reader.read_ball(*shoot(47, load_make(str(RELEASED / "make.toml")))).number == 47
