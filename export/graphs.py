"""Give each network a plain ONNX graph, and prove that ONNX Runtime computes from it what torch does."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from torch import nn

from numbra.errors import ModelError
from numbra.files import replace_file
from numbra.frontend.arrays import Array
from numbra.model.checkpoint import Frozen
from numbra.model.graph_file import as_model, take_apart, weights_of, with_weights
from numbra.model.modules import torch_networks
from numbra.model.networks import Networks
from numbra.model.onnx_graph import folded, freeze
from numbra.model.sessions import open_session, runner
from numbra.model.signatures import SIGNATURES
from numbra.model.weights import SHIPPED_WEIGHTS

MAX_DIFFERENCE = 1e-3  # of an output from torch's; rounding gives about 1e-5
PARITY_SAMPLES, SPLIT_SAMPLES = 256, 16


@dataclass(frozen=True)
class Checked:
    """A network's graph, with torch's outputs for some inputs, and the most by which its own differ from them."""

    graph: onnx.GraphProto
    inputs: Array
    outputs: Array
    difference: float


def run_graph(name: str, graph: onnx.GraphProto, inputs: Array) -> Array:
    session = open_session(as_model(graph).SerializeToString())
    return Networks({name: runner(session, SIGNATURES[name].takes, SIGNATURES[name].gives)}).run(name, inputs)


def checked_graph(name: str, module: nn.Module | Frozen, inputs: Array) -> Checked:
    """Return a network's graph in floats; fail if it differs from torch by more than rounding."""
    inputs = inputs[:PARITY_SAMPLES]
    if isinstance(module, Frozen):
        checked = _check_frozen(name, module)
    else:
        checked = _like_shipped(name, module, inputs) or _check_frozen(name, freeze(name, module, inputs))
    if not checked.difference <= MAX_DIFFERENCE:
        by = f"by {checked.difference:.3g}, over {MAX_DIFFERENCE}"
        raise ModelError(f"ONNX Runtime disagrees with torch on the {name} network {by}")
    return checked


def _check(name: str, graph: onnx.GraphProto, inputs: Array, outputs: Array) -> Checked:
    return Checked(graph, inputs, outputs, float(np.abs(run_graph(name, graph, inputs) - outputs).max()))


def _check_frozen(name: str, frozen: Frozen) -> Checked:
    try:
        return _check(name, onnx.load_from_string(frozen.graph).graph, frozen.inputs, frozen.outputs)
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ModelError(f"ONNX Runtime cannot run the {name} network: {error}") from error


def _like_shipped(name: str, module: nn.Module, inputs: Array) -> Checked | None:
    """Return the shipped graph with a module's weights, if it then computes the same. Tracing all six takes 15 s."""
    shipped = take_apart(onnx.load(SHIPPED_WEIGHTS))[name]
    weights = {key: values.numpy() for key, values in module.state_dict().items() if values.is_floating_point()}
    shapes = {key: values.shape for key, values in weights_of(shipped).items()}
    if any(shapes.get(key) != values.shape for key, values in weights.items()):
        return None
    checked = _check(name, with_weights(shipped, weights), inputs, torch_networks({name: module}).run(name, inputs))
    return checked if checked.difference <= MAX_DIFFERENCE else None


def write_plain(folder: Path, name: str, checked: Checked) -> None:
    """Write a network for other runtimes, with some inputs and the outputs that torch gives for them."""
    signature = SIGNATURES[name]
    with replace_file(folder / f"{name}.onnx") as draft:
        draft.write_bytes(folded(as_model(checked.graph)).SerializeToString())
    for called, values in ((signature.takes, checked.inputs), (signature.gives, checked.outputs)):
        with replace_file(folder / f"{name}.{called}.npy") as draft, draft.open("wb") as file:
            np.save(file, values[:SPLIT_SAMPLES])
