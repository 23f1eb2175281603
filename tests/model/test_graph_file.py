import json

import onnx
import onnxruntime
import pytest

from numbra.model.checkpoint import load_checkpoint
from numbra.model.cnn import OnnxRecognizer
from numbra.model.modules import torch_networks
from numbra.model.signatures import SIGNATURES
from numbra.model.weights import SHIPPED_CHECKPOINT, SHIPPED_MODEL, SHIPPED_WEIGHTS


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
    fed = {"crops": SIGNATURES["digits"].noise(3), "views": SIGNATURES["judge"].noise(2)}
    session = onnxruntime.InferenceSession(SHIPPED_MODEL)
    counts = dict(zip((output.name for output in session.get_outputs()), map(len, session.run(None, fed)), strict=True))
    assert counts == {"circles": 0, "poses": 0, "logits": 3, "judgements": 2, "contents": 0, "roles": 0}


def test_the_shipped_checkpoint_computes_what_the_shipped_model_does(as_stored):
    trained = load_checkpoint(SHIPPED_CHECKPOINT).networks
    in_torch, model = (
        torch_networks({name: as_stored(each.module) for name, each in trained.items()}),
        OnnxRecognizer(SHIPPED_WEIGHTS),
    )
    assert model.description.recipes == {name: each.recipe for name, each in trained.items()}
    for name, signature in SIGNATURES.items():
        inputs = signature.noise(2)
        assert in_torch.run(name, inputs) == pytest.approx(model.networks.run(name, inputs), abs=5e-3), name
