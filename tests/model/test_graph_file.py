import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from numbra import ModelError
from numbra.model.checkpoint import load_checkpoint
from numbra.model.cnn import OnnxRecognizer
from numbra.model.modules import torch_networks
from numbra.model.signatures import SIGNATURES
from numbra.model.stored_weights import load_weights
from numbra.model.weights import SHIPPED_CHECKPOINT, SHIPPED_MODEL, SHIPPED_WEIGHTS

RELEASED = Path(__file__).parents[1] / "released"


def noise(signature, count):
    values = np.random.default_rng(0).random((count, *signature.shape))
    return (values * (255 if signature.dtype == np.uint8 else 1)).astype(signature.dtype)


@pytest.mark.parametrize("path", [SHIPPED_MODEL, SHIPPED_WEIGHTS])
def test_a_model_is_one_valid_graph_whose_metadata_holds_only_settings(path):
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    assert [node.name for node in model.graph.node if node.op_type == "If"] == list(SIGNATURES)
    (metadata,) = model.metadata_props
    assert set(json.loads(metadata.value)) == {
        "format",
        "crop_contract",
        "classes",
        "temperature",
        "calibration",
        "recipe",
    }


def test_only_the_networks_that_are_fed_give_outputs():
    fed = {"crops": noise(SIGNATURES["digits"], 3), "views": noise(SIGNATURES["judge"], 2)}
    session = onnxruntime.InferenceSession(SHIPPED_MODEL)
    counts = dict(zip((output.name for output in session.get_outputs()), map(len, session.run(None, fed)), strict=True))
    assert counts == {"circles": 0, "poses": 0, "logits": 3, "judgements": 2, "contents": 0, "roles": 0}


@pytest.mark.parametrize("path", [SHIPPED_CHECKPOINT, SHIPPED_WEIGHTS])
def test_the_weights_of_the_shipped_files_compute_what_the_shipped_model_does(path):
    in_torch = torch_networks({name: trained.module for name, trained in load_weights(path).networks.items()})
    in_onnx = OnnxRecognizer(SHIPPED_WEIGHTS).networks
    for name, signature in SIGNATURES.items():
        inputs = noise(signature, 2)
        assert in_torch.run(name, inputs) == pytest.approx(in_onnx.run(name, inputs), abs=5e-3), name


def test_a_model_keeps_the_recipe_of_each_network():
    recipes = {name: trained.recipe for name, trained in load_checkpoint(SHIPPED_CHECKPOINT).networks.items()}
    assert {name: trained.recipe for name, trained in load_weights(SHIPPED_WEIGHTS).networks.items()} == recipes


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (SHIPPED_MODEL, "an int8 model cannot be trained; give the checkpoint"),
        (RELEASED / "0.1.0" / "model.onnx", "format 1 cannot be trained; give the checkpoint"),
        (RELEASED / "0.2.0" / "model.onnx", "format 2 cannot be trained; give the checkpoint"),
        (RELEASED / "0.2.0" / "recipe.toml", "not a checkpoint"),
        (RELEASED / "gone.onnx", "No such file"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_what_to_give_instead(path, cause):
    with pytest.raises(ModelError, match=cause):
        load_weights(path)
