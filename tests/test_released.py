"""The files that each release wrote still open. The station's are tested with the station, and export with export."""

from pathlib import Path

import numpy as np
import pytest
import torch

from numbra import Reader
from numbra.datasets.ball.make import load_make
from numbra.datasets.training_set import render_crops
from numbra.model.checkpoint import load_checkpoint
from numbra.model.modules import torch_networks
from numbra.model.signatures import SIGNATURES

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("name", ["0.1.0/model.onnx", "0.1.0/tables.npz", "0.2.0/model.onnx"])
def test_a_released_recognizer_reads_a_ball(ball_file, name):
    assert Reader(RELEASED / name).read_ball(ball_file).number == 47


@pytest.mark.parametrize("file", ["prints.ckpt", "cells.ckpt"])
def test_a_model_of_format_2_runs_the_networks_that_it_was_exported_from(file, as_stored):
    modules = {
        name: as_stored(each.module)
        for name, each in load_checkpoint(RELEASED / "0.2.0" / "run" / file).networks.items()
    }
    model = Reader(RELEASED / "0.2.0" / "model.onnx").recognizer
    for name in modules:
        inputs = SIGNATURES[name].noise(4)
        expected = torch_networks(modules).run(name, inputs)
        assert model.networks.run(name, inputs) == pytest.approx(expected, abs=5e-3), name


@pytest.mark.parametrize("name", ["0.1.0/best.ckpt", "0.2.0/run/best.ckpt"])
def test_a_released_checkpoint_reads_crops(fonts, name):
    network = load_checkpoint(RELEASED / name).networks["digits"].module
    crops, labels = render_crops(fonts, 200, seed=0)
    assert np.mean(network(torch.from_numpy(crops)).argmax(1).numpy() == labels) > 0.9


def test_a_released_make_is_rendered_and_read(reader, shoot):
    assert reader.read_ball(*shoot(47, load_make(str(RELEASED / "0.1.0" / "make.toml")))).number == 47
