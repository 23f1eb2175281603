"""Give each network a plain ONNX graph, and prove that ONNX Runtime computes from it what torch does."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
from torch import nn

from numbra.errors import ModelError
from numbra.files import replace_file
from numbra.frontend.arrays import Array
from numbra.model.checkpoint import Frozen
from numbra.model.graph_file import take_apart, with_weights
from numbra.model.networks import Networks
from numbra.model.onnx_graph import folded, freeze
from numbra.model.sessions import open_session, runner
from numbra.model.signatures import SIGNATURES
from numbra.model.weights import SHIPPED_WEIGHTS

MAX_DIFFERENCE = 1e-3  # of an output from torch's; rounding gives about 1e-5
PARITY_SAMPLES, SPLIT_SAMPLES = 256, 16


def run_graph(name: str, graph: bytes, inputs: Array) -> Array:
    signature = SIGNATURES[name]
    return Networks({name: runner(open_session(graph), signature.takes, signature.gives)}).run(name, inputs)


def as_graph(name: str, module: nn.Module | Frozen, inputs: Array) -> Frozen:
    """Return a network in floats. Tracing takes seconds, so the shipped graph serves if it computes the same."""
    if isinstance(module, Frozen):
        return module
    weights = {key: values.numpy() for key, values in module.state_dict().items()}
    shipped = with_weights(take_apart(onnx.load(SHIPPED_WEIGHTS))[name], weights)
    with suppress(ModelError):
        check_parity(name, frozen := freeze(name, module, inputs[:PARITY_SAMPLES], shipped))
        return frozen
    return freeze(name, module, inputs[:PARITY_SAMPLES])


def check_parity(name: str, frozen: Frozen) -> float:
    """Return the most by which a graph's outputs differ from torch's; fail if that is more than rounding."""
    try:
        difference = float(np.abs(run_graph(name, frozen.graph, frozen.inputs) - frozen.outputs).max())
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ModelError(f"ONNX Runtime cannot run the {name} network: {error}") from error
    if not difference <= MAX_DIFFERENCE:
        by = f"by {difference:.3g}, over {MAX_DIFFERENCE}"
        raise ModelError(f"ONNX Runtime disagrees with torch on the {name} network {by}")
    return difference


def write_plain(folder: Path, name: str, frozen: Frozen) -> None:
    """Write a network for other runtimes, with some inputs and the outputs that torch gives for them."""
    signature = SIGNATURES[name]
    with replace_file(folder / f"{name}.onnx") as draft:
        draft.write_bytes(folded(onnx.load_from_string(frozen.graph)).SerializeToString())
    for called, values in ((signature.takes, frozen.inputs), (signature.gives, frozen.outputs)):
        with replace_file(folder / f"{name}.{called}.npy") as draft, draft.open("wb") as file:
            np.save(file, values[:SPLIT_SAMPLES])
