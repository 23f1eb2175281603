from pathlib import Path

import numpy as np
import onnx
import pytest
import torch

from numbra import ModelError
from numbra.datasets.training_set import render_crops
from numbra.model.cnn import OnnxRecognizer
from numbra.model.modules import torch_networks
from numbra.model.signatures import SIGNATURES
from numbra.model.weights import SHIPPED_MODEL, SHIPPED_WEIGHTS
from numbra.train.starts import load_starts

RELEASED = Path(__file__).parents[1] / "released"


def test_a_model_in_floats_gives_back_each_network_with_its_recipe():
    starts, model = load_starts(SHIPPED_WEIGHTS), OnnxRecognizer(SHIPPED_WEIGHTS)
    assert {name: start.recipe for name, start in starts.items()} == model.description.recipes
    for name, signature in SIGNATURES.items():
        outputs = torch_networks({name: starts[name].module}).run(name, signature.noise(2))
        assert outputs == pytest.approx(model.networks.run(name, signature.noise(2)), abs=5e-3), name


@pytest.mark.parametrize("path", [SHIPPED_MODEL, RELEASED / "0.1.0" / "model.onnx", RELEASED / "0.2.0" / "model.onnx"])
def test_a_cnn_that_has_lost_its_batch_norms_reads_as_before_in_training_too(fonts, path):
    crops, model, starts = render_crops(fonts, 200, seed=0)[0], OnnxRecognizer(path), load_starts(path)
    assert starts.keys() == model.networks.runs.keys()
    for is_training in (False, True):
        classes = starts["digits"].module.train(is_training)(torch.from_numpy(crops)).argmax(1).numpy()
        assert np.mean(classes == model.logits(crops).argmax(1)) > 0.97


@pytest.mark.parametrize(("name", "cause"), [("0.2.0/recipe.toml", "not a checkpoint"), ("gone.onnx", "No such file")])
def test_what_holds_no_networks_is_refused(name, cause):
    with pytest.raises(ModelError, match=cause):
        load_starts(RELEASED / name)


def test_a_model_whose_recipe_does_not_fit_its_weights_is_refused(tmp_path):
    model, description = onnx.load(SHIPPED_WEIGHTS), OnnxRecognizer(SHIPPED_WEIGHTS).description
    description.recipe["width"] = 2
    onnx.helper.set_model_props(model, {"numbra": description.model_dump_json()})
    onnx.save(model, tmp_path / "wide.onnx")
    with pytest.raises(ModelError, match="digits network is not one of numbra's; give its checkpoint"):
        load_starts(tmp_path / "wide.onnx")
