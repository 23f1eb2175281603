"""Each network's description: its samples, its variation, its loss and its metric."""

import numpy as np
import pytest
import torch

from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.ball.samples import Samples
from numbra.datasets.sudoku.samples import cell_samples
from numbra.model.checkpoint import load_checkpoint
from numbra.model.modules import MODULES, torch_networks
from numbra.model.signatures import SIGNATURES
from numbra.model.weights import SHIPPED_CHECKPOINT
from numbra.train import train_cells, train_prints
from numbra.train.networks import NETWORKS


@pytest.fixture(scope="module")
def shipped():
    return {name: trained.module for name, trained in load_checkpoint(SHIPPED_CHECKPOINT).networks.items()}


@pytest.fixture(scope="module")
def samples(fonts, shipped):
    rng, mixture = np.random.default_rng(5), Mixture(fonts)
    gathered = Samples(rng)
    for _ in range(60):
        gathered.add_prints(scene := mixture.scene(rng))
        gathered.add_outlines(scene)
        gathered.add_crops(scene)
    gathered.add_outlines(mixture.crowd(rng))
    grids = cell_samples(fonts, 8, rng) | cell_samples(fonts, 8, rng, torch_networks(shipped).cells)
    for _ in range(90):  # a scene has few prints, and a few covered ones would sway their mean loss
        gathered.add_prints(mixture.scene(rng))
    return gathered.arrays() | grids


def scores(name, module, samples, amount=1):
    """Return a module's loss and its share of hits."""
    torch.manual_seed(0)
    network, kind = NETWORKS[name], SIGNATURES[name].takes
    inputs, labels = network.vary(torch.tensor(samples[kind]), torch.tensor(samples[f"{kind}_labels"]), amount)
    with torch.no_grad():
        outputs = module.eval()(inputs)
    return float(network.loss(outputs, labels)), network.hits(outputs.numpy(), labels.numpy()).mean()


@pytest.mark.parametrize("name", NETWORKS)
def test_the_shipped_weights_fit_fresh_samples_however_they_are_varied(shipped, samples, name):
    loss, accuracy = scores(name, shipped[name], samples)
    untrained_loss, untrained_accuracy = scores(name, MODULES[name](1), samples)
    assert loss < untrained_loss / 4
    assert accuracy > 0.88 > untrained_accuracy


def test_turning_a_fan_only_turns_the_finders_outputs(shipped, samples):
    fans, run = samples["fans"][:5], torch_networks(shipped).run
    assert run("finder", np.roll(fans, 10, 2)) == pytest.approx(np.roll(run("finder", fans), 5, 1), abs=1e-3)


@pytest.mark.parametrize(
    ("train", "steps", "file"), [(train_prints, 80, "prints.ckpt"), (train_cells, 50, "cells.ckpt")]
)
def test_a_short_run_from_random_weights_learns(samples, tmp_path, train, steps, file):
    assert train(tmp_path, steps=steps, seed=1) == tmp_path / file
    networks = load_checkpoint(tmp_path / file).networks
    gains = {
        name: scores(name, trained.module, samples)[0] / scores(name, MODULES[name](1), samples)[0]
        for name, trained in networks.items()
    }
    assert max(gains.values()) < 0.95, gains
    assert max(trained.recipe["steps"] for trained in networks.values()) == steps
