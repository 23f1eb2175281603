import numpy as np
import pytest
import torch

from numbra import UsageError
from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.ball.samples import Samples
from numbra.model.part_checkpoint import load_parts
from numbra.model.print_network import PrintNetwork
from numbra.train import train_prints
from numbra.train.print_losses import LOSSES
from numbra.train.print_variation import vary
from numbra.train.shipped import shipped_parts


@pytest.fixture(scope="module")
def samples(fonts):
    rng, mixture = np.random.default_rng(5), Mixture(fonts)
    gathered = Samples(rng)
    for _ in range(60):
        gathered.add_prints(scene := mixture.scene(rng))
        gathered.add_outlines(scene)
    gathered.add_outlines(mixture.crowd(rng))
    return gathered.arrays()


def loss(network, part, samples):
    torch.manual_seed(0)
    inputs, labels = vary(part, *(torch.tensor(samples[name]) for name in (part, f"{part}_labels")))
    with torch.no_grad():
        return float(LOSSES[part](network.eval().parts[part](inputs), labels))


@pytest.mark.parametrize("part", LOSSES)
def test_the_shipped_print_network_comes_back_as_it_runs_and_fits_fresh_labels(reader, samples, part):
    network, inputs = shipped_parts(PrintNetwork), samples[part][:20]
    assert network.run(part, inputs) == pytest.approx(reader.recognizer.judge.run(part, inputs), abs=5e-3)
    assert loss(network, part, samples) < loss(PrintNetwork(), part, samples) / 4


def test_turning_a_fan_only_turns_the_finders_outputs(reader, samples):
    fans, run = samples["fans"][:5], reader.recognizer.judge.run
    assert run("fans", np.roll(fans, 10, 2)) == pytest.approx(np.roll(run("fans", fans), 5, 1), abs=1e-3)


def test_a_short_run_from_random_weights_learns_and_is_not_overwritten(samples, tmp_path):
    network, recipe = load_parts(train_prints(tmp_path, steps=80, seed=1).parent, PrintNetwork)
    assert recipe == {"steps": 80, "seed": 1, "finetuned": False}
    gains = {part: loss(network, part, samples) / loss(PrintNetwork(), part, samples) for part in LOSSES}
    assert max(gains.values()) < 0.95, gains
    with pytest.raises(UsageError, match="there already"):
        train_prints(tmp_path, steps=80)
