import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from onnxruntime.quantization import quantize_dynamic

from numbra import BallReading, ModelError, Progress, Reader, UsageError
from numbra.evaluation.calibration import Trial
from numbra.export import calibrating, export, int8, pipeline, samples
from numbra.export.calibrating import Checks
from numbra.export.graphs import as_graph, check_parity
from numbra.model.checkpoint import Checkpoint, Frozen, Trained, load_checkpoint, save_checkpoint
from numbra.model.cnn import OnnxRecognizer, shipped_model
from numbra.model.graph_file import take_apart
from numbra.model.modules import MODULES, torch_networks
from numbra.model.signatures import SIGNATURES
from numbra.model.weights import SHIPPED_CHECKPOINT
from numbra.train.starts import load_starts

RELEASED = Path(__file__).parents[1] / "released"
CHECKPOINT = RELEASED / "0.1.0" / "best.ckpt"
RUN = RELEASED / "0.2.0" / "run"


class Notes(Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


@pytest.fixture(scope="module", autouse=True)
def rendered_once():
    """Every export here would render the same samples, and more than it needs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipeline, "MOST_CROPS", 300)
        patch.setattr(pipeline, "MOST_SCENES", 24)
        patch.setattr(samples, "render_crops", cache(samples.render_crops))
        patch.setattr(pipeline, "render_samples", cache(samples.render_samples))
        yield


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The three checkpoints of release 0.2.0, exported whole and split, with the notes that this gave."""
    folder, progress = tmp_path_factory.mktemp("export"), Notes()
    exported = export(RUN / "best.ckpt", folder / "own.onnx", split=folder / "split", balls=10, progress=progress)
    return exported, progress.notes


def in_integers(path):
    graphs = take_apart(onnx.load(path))
    return {name for name, graph in graphs.items() if any(node.op_type == "QuantizeLinear" for node in graph.node)}


def test_export_returns_a_model_that_reads_with_its_card_and_prints_nothing(
    ball_file, fonts, tmp_path, capfd, monkeypatch
):
    monkeypatch.setattr(int8, "MAX_ACCURACY_DROP", 0.02)  # of so few samples, a handful is 0.5%
    exported = export(str(CHECKPOINT), str(tmp_path / "new" / "own.onnx"), int8=True, balls=10)
    assert Reader(exported.model).read_ball(ball_file).guess == 47
    assert exported.measured["Harsh balls"] in exported.card.read_text("utf-8")
    assert exported.model.stat().st_size < 1_000_000
    assert capfd.readouterr() == ("", "")
    assert in_integers(exported.model) == set(SIGNATURES) - {"page"}
    model, rendered = OnnxRecognizer(exported.model), samples.render_samples(fonts, 50, 12)
    for name, start in load_starts(exported.model).items():  # it can be trained further
        inputs = rendered[name].inputs
        outputs = torch_networks({name: start.module}).run(name, inputs)
        assert np.abs(outputs - model.networks.run(name, inputs)).mean() < 0.1 * outputs.std(), name


def test_the_checkpoints_of_a_released_run_make_one_model(run, ball_file):
    exported, notes = run
    assert notes[:3] == [
        f"From {RUN / 'best.ckpt'}: digits.",
        f"From {RUN / 'prints.ckpt'}: outline, finder, judge.",
        f"From {RUN / 'cells.ckpt'}: cells, page.",
    ]
    assert Reader(exported.model).read_ball(ball_file).number == 47
    assert exported.model.stat().st_size < 1_000_000


@pytest.mark.parametrize("file", ["best.ckpt", "prints.ckpt", "cells.ckpt"])
def test_an_exported_model_gives_back_its_weights_to_within_a_byte(run, file):
    stored = load_starts(run[0].model)
    for name, trained in load_checkpoint(RUN / file).networks.items():
        assert stored[name].recipe["steps"] == trained.recipe["steps"]
        again = stored[name].module.state_dict()
        for key, values in trained.module.state_dict().items():
            if values.is_floating_point():
                assert (again[key] - values).abs().max() <= values.abs().max() / 250, key


def test_too_few_balls_leave_the_shipped_calibration_standing_and_say_so(run):
    assert OnnxRecognizer(run[0].model).calibration == shipped_model().calibration
    assert "10 rendered balls are too few, so the shipped calibration" in run[0].measured["Calibrated on"]


def test_enough_balls_are_fitted_and_int8_that_costs_too_much_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(calibrating, "FEWEST_BALLS", 10)
    monkeypatch.setattr(int8, "MAX_ACCURACY_DROP", -1)
    monkeypatch.setattr(pipeline, "HITS", ["digits"])
    progress = Notes()
    exported = export(CHECKPOINT, tmp_path / "own.onnx", int8=True, balls=10, progress=progress)
    fitted, shipped = OnnxRecognizer(exported.model).calibration, shipped_model().calibration
    assert fitted.ball_weights != shipped.ball_weights
    assert fitted.page_weights != shipped.page_weights
    assert fitted.sure_cell != shipped.sure_cell
    assert exported.measured["Calibrated on"] == "10 rendered balls; 2 rendered pages"
    assert in_integers(exported.model) == set()
    assert "From the shipped weights: outline, finder, judge, cells, page." in progress.notes
    assert any(note.startswith("The digits network stays in floats") for note in progress.notes)


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_split_network_runs_in_opencv_and_can_be_quantised(run, name, tmp_path):
    folder, signature = run[0].model.with_name("split"), SIGNATURES[name]
    inputs, expected = (np.load(folder / f"{name}.{each}.npy") for each in (signature.takes, signature.gives))
    quantize_dynamic(folder / f"{name}.onnx", tmp_path / "small.onnx")
    (outputs,) = onnxruntime.InferenceSession(tmp_path / "small.onnx").run(None, {signature.takes: inputs})
    assert np.abs(outputs - expected).mean() < 0.1 * expected.std()

    if cv2.getVersionMajor() < 5:
        pytest.skip("only the dnn module of OpenCV 5 is known to run them")
    network = cv2.dnn.readNetFromONNX(str(folder / f"{name}.onnx"))
    network.setInput(inputs)
    assert network.forward() == pytest.approx(expected, abs=1e-3)


def test_a_network_of_another_width_is_traced_with_its_weights_under_their_names():
    module = MODULES["finder"](0.5)
    frozen = as_graph("finder", module, SIGNATURES["finder"].noise(4))
    assert check_parity("finder", frozen) < 1e-4
    names = {tensor.name for tensor in onnx.load_from_string(frozen.graph).graph.initializer}
    assert names >= {key for key, values in module.state_dict().items() if values.is_floating_point()}


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_network_that_disagrees_with_torch_is_refused(name):
    module = load_checkpoint(SHIPPED_CHECKPOINT).networks[name].module
    frozen = as_graph(name, module, SIGNATURES[name].blank(2))
    with pytest.raises(ModelError, match=f"disagrees with torch on the {name} network by 0.01"):
        check_parity(name, replace(frozen, outputs=frozen.outputs + 0.01))


def test_a_failed_export_leaves_the_older_file_alone(tmp_path):
    frozen = Frozen(b"no graph", SIGNATURES["judge"].blank(1), np.zeros((1, 44), np.float32))
    save_checkpoint(tmp_path / "best.ckpt", Checkpoint({"judge": Trained(frozen, {})}))
    (tmp_path / "own.onnx").write_text("older")
    with pytest.raises(ModelError, match="cannot run the judge network"):
        export(tmp_path / "best.ckpt", tmp_path / "own.onnx", balls=10)
    assert (tmp_path / "own.onnx").read_text() == "older"


def test_bad_arguments_are_named(ball_file, tmp_path):
    with pytest.raises(UsageError, match=r"end in \.onnx"):
        export(CHECKPOINT, tmp_path / "own.bin")
    with pytest.raises(UsageError, match="balls must be"):
        export(CHECKPOINT, tmp_path / "own.onnx", balls=0)
    with pytest.raises(UsageError, match="need a folder"):
        export(CHECKPOINT, tmp_path / "own.onnx", split=ball_file)
    with pytest.raises(UsageError, match="has the same name"):
        export(CHECKPOINT, tmp_path / "digits.onnx", split=tmp_path)
    with pytest.raises(ModelError, match="not a checkpoint"):
        export(ball_file, tmp_path / "own.onnx")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda checkpoint: checkpoint["numbra"].clear(), "not a checkpoint"),
        (lambda checkpoint: checkpoint["state_dict"].popitem(), "weights are missing"),
        (lambda checkpoint: checkpoint["state_dict"]["network.head.3.bias"].fill_(torch.nan), "not finite"),
    ],
)
def test_a_damaged_checkpoint_is_refused_with_the_cause(tmp_path, damage, cause):
    checkpoint = torch.load(CHECKPOINT, weights_only=True)
    damage(checkpoint)
    torch.save(checkpoint, tmp_path / "damaged.ckpt")
    with pytest.raises(ModelError, match=cause):
        export(tmp_path / "damaged.ckpt", tmp_path / "own.onnx")


def test_a_damaged_print_network_beside_the_checkpoint_is_refused(tmp_path):
    shutil.copy(CHECKPOINT, tmp_path)
    (tmp_path / "prints.ckpt").write_text("no network")
    with pytest.raises(ModelError, match=r"prints\.ckpt: not a checkpoint"):
        export(tmp_path / "best.ckpt", tmp_path / "own.onnx")


@pytest.mark.parametrize(("rendered", "real", "expected"), [(1, 0, 0.97), (2, 0, 0.995), (0, 1, 0.995)])
def test_one_rendered_error_may_be_chance_but_a_second_or_a_real_one_raises_the_threshold(rendered, real, expected):
    def trials(wrong, count):
        return [Trial(BallReading(guess=6, confidence=0.995), None, 5 if at < wrong else 6) for at in range(count)]

    assert Checks(trials(rendered, 375), trials(real, 20), []).threshold() == pytest.approx(expected, abs=2e-6)
