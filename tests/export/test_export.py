import shutil
from pathlib import Path

import onnx
import pytest
import torch

from numbra import BallReading, ModelError, Reader, UsageError
from numbra.datasets.training_set import render_crops
from numbra.evaluation.calibration import Trial
from numbra.export import export
from numbra.export.calibrating import Checks
from numbra.export.int8 import quantise
from numbra.export.onnx_file import describe
from numbra.model.checkpoint import Frozen, load_checkpoint
from numbra.model.description import Description

CHECKPOINT = Path(__file__).parents[1] / "released" / "0.1.0" / "best.ckpt"


def test_export_returns_a_model_that_reads_with_its_card_and_prints_nothing(ball_file, tmp_path, capfd):
    exported = export(str(CHECKPOINT), str(tmp_path / "new" / "own.onnx"), balls=10)
    assert Reader(exported.model).read_ball(ball_file).guess == 47
    assert exported.measured["Harsh balls"] in exported.card.read_text()
    assert exported.model.stat().st_size < 1_000_000
    assert capfd.readouterr() == ("", "")


def test_bad_arguments_are_named(ball_file, tmp_path):
    with pytest.raises(UsageError, match=r"end in \.onnx"):
        export(CHECKPOINT, tmp_path / "own.bin")
    with pytest.raises(UsageError, match="balls must be"):
        export(CHECKPOINT, tmp_path / "own.onnx", balls=0)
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


def weight_bytes(path):
    return sum(tensor.ByteSize() for tensor in onnx.load(path).graph.initializer)


def test_a_damaged_print_network_beside_the_checkpoint_is_refused(tmp_path):
    shutil.copy(CHECKPOINT, tmp_path)
    (tmp_path / "prints.ckpt").write_text("no network")
    with pytest.raises(ModelError, match=r"prints\.ckpt: not a print network"):
        export(tmp_path / "best.ckpt", tmp_path / "own.onnx")


def test_int8_is_smaller_and_fails_beyond_its_limit(fonts, tmp_path):
    labelled = render_crops(fonts, 500, seed=9)
    (original := tmp_path / "original.onnx").write_bytes(
        Frozen.of(load_checkpoint(CHECKPOINT).network, labelled[0]).graph
    )
    describe(original, Description())
    shutil.copy(original, model := tmp_path / "model.onnx")
    with pytest.raises(ModelError, match="int8 costs"):
        quantise(model, *labelled, max_drop=-0.05)
    assert model.read_bytes() == original.read_bytes()
    assert quantise(model, *labelled, max_drop=0.02) < 0.02
    assert weight_bytes(model) < weight_bytes(original) / 3


@pytest.mark.parametrize(("rendered", "real", "expected"), [(1, 0, 0.98), (2, 0, 0.995), (0, 1, 0.995)])
def test_one_rendered_error_may_be_chance_but_a_second_or_a_real_one_raises_the_threshold(rendered, real, expected):
    def trials(wrong, count):
        return [Trial(BallReading(guess=6, confidence=0.995), None, 5 if at < wrong else 6) for at in range(count)]

    assert Checks(trials(rendered, 375), trials(real, 20), []).threshold() == pytest.approx(expected, abs=2e-6)
