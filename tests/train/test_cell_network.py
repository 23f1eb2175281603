import numpy as np
import pytest
import torch

from numbra.datasets.sudoku.samples import cell_samples
from numbra.model.cell_network import CellNetwork
from numbra.model.part_checkpoint import load_parts
from numbra.train import train_cells
from numbra.train.cells import cells_loss, pages_loss
from numbra.train.shipped import shipped_parts

LOSSES = {"cells": cells_loss, "pages": pages_loss}


@pytest.fixture(scope="module")
def samples(fonts, reader):
    rng, judge = np.random.default_rng(5), reader.recognizer.cell_judge
    return cell_samples(fonts, 8, rng) | cell_samples(fonts, 8, rng, lambda patches: judge.run("cells", patches))


def loss(network, part, samples):
    inputs, labels = (torch.from_numpy(samples[name]) for name in (part, f"{part}_labels"))
    with torch.no_grad():
        return float(LOSSES[part](network.eval().parts[part], inputs.float(), labels))


@pytest.mark.parametrize("part", LOSSES)
def test_the_shipped_cell_network_comes_back_as_it_runs_and_fits_fresh_labels(reader, samples, part):
    network, inputs = shipped_parts(CellNetwork), samples[part][:8].astype(np.uint8 if part == "cells" else np.float32)
    assert network.run(part, inputs) == pytest.approx(reader.recognizer.cell_judge.run(part, inputs), abs=5e-3)
    assert loss(network, part, samples) < loss(CellNetwork(), part, samples) / 4


def test_a_short_run_from_random_weights_learns(samples, tmp_path):
    network, recipe = load_parts(train_cells(tmp_path, steps=50, seed=1).parent, CellNetwork)
    assert recipe == {"steps": 50, "seed": 1, "finetuned": False}
    assert max(loss(network, part, samples) / loss(CellNetwork(), part, samples) for part in LOSSES) < 0.95
