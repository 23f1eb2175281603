import json

import numpy as np
import onnx
import pytest

from numbra import ModelError, Reader
from numbra.datasets.crops import Subject, photograph
from numbra.datasets.fonts.restyle import open_four
from numbra.datasets.training_set import render_crops
from numbra.model.signatures import SIGNATURES
from numbra.model.weights import SHIPPED_MODEL, SHIPPED_WEIGHTS


def test_shipped_model_reads_a_font_that_it_never_saw(reader, fonts):
    crops, labels = render_crops(fonts, 1000, seed=0)
    assert np.mean(reader.recognizer.score(crops).classes.argmax(1) == labels) > 0.95


def test_a_light_4_that_is_open_at_the_top_is_not_taken_for_handwriting(reader):
    rng = np.random.default_rng(0)
    crops = np.array([photograph(Subject(open_four(68, 5, rng), 4, 0, 0.1), rng) for _ in range(100)])
    assert np.sum(reader.recognizer.score(crops).classes[:, 4] > 0.9) >= 90


def test_shipped_model_is_the_shipped_weights_in_eight_bits(reader, fonts):
    crops, _ = render_crops(fonts, 1000, seed=1)
    small, exact = reader.recognizer.score(crops).classes, Reader(SHIPPED_WEIGHTS).recognizer.score(crops).classes
    assert np.abs(small - exact).max(1).mean() < 0.004


@pytest.mark.parametrize("path", [SHIPPED_MODEL, SHIPPED_WEIGHTS])
def test_shipped_model_is_small_and_holds_no_paths(path):
    content = path.read_bytes()
    assert len(content) < 1_000_000
    assert b"site-packages" not in content
    assert b".py" + b'"' not in content


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ({}, "not a numbra model"),
        ({"numbra": "{"}, "metadata is damaged"),
        ({"numbra": json.dumps({"temperature": 0})}, "metadata is damaged"),
        ({"numbra": json.dumps({"calibration": {"ball_threshold": np.nan}})}, "metadata is damaged"),
        ({"numbra": json.dumps({"format": 99})}, "format 99 is newer"),
        ({"numbra": json.dumps({"crop_contract": 2})}, "crop contract 2"),
        ({"numbra": json.dumps({"format": 2, "prints": {"rings": "AAAA"}})}, "networks in its metadata are damaged"),
        ({"numbra": json.dumps({"classes": ["a"]})}, "its classes are a"),
    ],
)
def test_a_model_that_does_not_fit_is_refused_with_the_cause(tmp_path, metadata, cause):
    model = onnx.load(SHIPPED_MODEL)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(ModelError, match=rf"other\.onnx: .*{cause}"):
        Reader(tmp_path / "other.onnx")


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_model_with_nan_weights_is_refused(tmp_path, name):
    model = onnx.load(SHIPPED_WEIGHTS)
    graph = onnx.helper.get_node_attr_value(next(node for node in model.graph.node if node.name == name), "then_branch")
    bias = [tensor for tensor in graph.initializer if tensor.name.endswith(".bias")][-1]
    bias.raw_data = np.full(bias.dims[0], np.nan, np.float32).tobytes()
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(ModelError, match=f"its {name} network is damaged"):
        Reader(tmp_path / "other.onnx")


def test_what_is_no_model_is_refused(ball_file):
    for name, cause in ((ball_file, "not an ONNX model"), ("gone.onnx", "No such file"), ("ccn", "no recognizer")):
        with pytest.raises(ModelError, match=cause):
            Reader(name)
