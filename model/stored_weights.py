"""Trainable networks from a checkpoint or an exported model. Only training and export import this."""

from pathlib import Path
from typing import Any

import onnx
import torch

from numbra.errors import ModelError
from numbra.model.checkpoint import Checkpoint, Trained, load_checkpoint
from numbra.model.cnn import OnnxRecognizer
from numbra.model.graph_file import take_apart, weights_of
from numbra.model.modules import MODULES

INSTEAD = "give the checkpoint that it was exported from"


def load_weights(path: Path) -> Checkpoint:
    """Return the networks of a checkpoint, or of a model in floats, whose name ends in .onnx."""
    if path.suffix.lower() != ".onnx":
        return load_checkpoint(path)
    description = OnnxRecognizer(path).description
    if description.format < 3:  # its CNN has lost its batch norms
        raise ModelError(f"{path}: a model of format {description.format} cannot be trained; {INSTEAD}")
    try:
        graphs = take_apart(onnx.load_from_string(path.read_bytes()))
        return Checkpoint({name: _trained(path, name, graphs[name], description.recipes[name]) for name in MODULES})
    except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise ModelError(f"{path}: its weights or recipes are not those of numbra's networks; {INSTEAD}") from error


def _trained(path: Path, name: str, graph: onnx.GraphProto, recipe: dict[str, Any]) -> Trained:
    if any(node.op_type == "DequantizeLinear" for node in graph.node):
        raise ModelError(f"{path}: an int8 model cannot be trained; {INSTEAD}, or a model exported without --int8")
    if recipe.get("network"):
        raise ModelError(f"{path}: its {name} network is one of your own, and is there only as a graph; {INSTEAD}")
    stored = weights_of(graph)
    module = MODULES[name](recipe.get("width", 1))
    names = [key for key in module.state_dict() if not key.endswith("num_batches_tracked")]
    module.load_state_dict({key: torch.tensor(stored[key]) for key in names}, strict=False)
    return Trained(module.eval(), recipe)
