"""The weights from which a fine-tuning starts: those of any checkpoint or exported model."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn.functional import pixel_unshuffle

from numbra.datasets.fonts.catalogue import BUILT_IN, Fonts
from numbra.errors import ModelError
from numbra.model.checkpoint import Frozen, load_checkpoint
from numbra.model.cnn import OnnxRecognizer
from numbra.model.graph_file import as_model, take_apart
from numbra.model.modules import MODULES
from numbra.model.networks import Networks
from numbra.model.sessions import open_session
from numbra.model.signatures import SIGNATURES
from numbra.train.networks import NETWORKS
from numbra.train.sources import render_chunk


@dataclass(frozen=True)
class Start:
    """Weights to fine-tune, with the SHA-256 of their file and the recipe that made them."""

    module: nn.Module
    sha256: str
    recipe: dict[str, Any]


def load_starts(path: Path) -> dict[str, Start | None]:
    """Return the networks of a checkpoint or a model. A user's own module is there only as a graph, and gives None."""
    if path.suffix.lower() == ".onnx":
        return _from_model(path)
    networks = load_checkpoint(path).networks
    sha256 = hashlib.sha256(path.read_bytes()).hexdigest()
    return {
        name: None if isinstance(each.module, Frozen) else Start(each.module, sha256, each.recipe)
        for name, each in networks.items()
    }


def _from_model(path: Path) -> dict[str, Start | None]:
    model, whole = OnnxRecognizer(path), onnx.load_from_string(path.read_bytes())
    graphs = take_apart(whole) or {"digits": whole.graph}
    graphs |= {name: onnx.load_from_string(graph).graph for name, graph in model.description.packed_graphs().items()}
    starts: dict[str, Start | None] = dict.fromkeys(graphs)
    for name, graph in graphs.items():
        if not (recipe := model.description.recipes.get(name, {})).get("network"):
            try:
                starts[name] = Start(_module(name, graph, recipe.get("width", 1)), model.sha256, recipe)
            except Exception as error:  # of torch, or of ONNX Runtime, whose errors share no narrower base
                raise ModelError(f"{path}: its {name} network is not one of numbra's; give its checkpoint") from error
    return starts


def _module(name: str, graph: onnx.GraphProto, width: float) -> nn.Module:
    """Return a graph as a module. Its weights have their torch names, unless its batch norms have been folded."""
    module = MODULES[name](width)
    keys = [key for key, values in module.state_dict().items() if values.is_floating_point()]
    if set(keys) <= {used for node in graph.node for used in node.input}:
        module.load_state_dict(_values(name, graph, keys), strict=False)
    else:
        _unfold(name, graph, module)
    return module.eval()


def _values(name: str, graph: onnx.GraphProto, keys: list[str]) -> dict[str, Tensor]:
    """Let ONNX Runtime work out some of a graph's tensors, however they are packed or quantised."""
    outputs = [onnx.ValueInfoProto(name=key) for key in keys]
    exposed = onnx.helper.make_graph(graph.node, name, graph.input, outputs, graph.initializer)
    session = open_session(as_model(exposed).SerializeToString())
    values = session.run(keys, {graph.input[0].name: SIGNATURES[name].blank(1)})
    return dict(zip(keys, map(torch.tensor, values), strict=True))


@torch.no_grad()
def _unfold(name: str, graph: onnx.GraphProto, module: nn.Module) -> None:
    """Give each layer the weights of its node, and let each batch norm add the node's bias and change nothing else."""
    nodes = (node for node in graph.node if node.op_type in ("Conv", "Gemm", "MatMul"))
    for key, part in module.named_modules():
        if isinstance(part, nn.Conv2d | nn.Linear):
            node = next(nodes)
            weight, bias = _values(name, graph, [node.input[1], (node.input[2:] or [f"{key}.bias"])[0]]).values()
            weight = weight.T if node.op_type == "MatMul" else weight
            part.weight.copy_(weight if weight.shape == part.weight.shape else pixel_unshuffle(weight, 2))
        if isinstance(bias_of_part := getattr(part, "bias", None), Tensor):
            bias_of_part.copy_(bias)
    norms = [part for part in module.modules() if isinstance(part, nn.BatchNorm1d | nn.BatchNorm2d)]
    hooks = [norm.register_forward_pre_hook(_undo_normalising) for norm in norms]
    source, fonts = NETWORKS[name].diets[0].source, Fonts((BUILT_IN,))
    samples = render_chunk(source, {name}, fonts, (), Networks({}), np.random.default_rng(0))
    module.train()(torch.from_numpy(samples[SIGNATURES[name].takes]))
    for hook in hooks:
        hook.remove()


def _undo_normalising(norm: Any, inputs: tuple[Tensor]) -> None:
    """Measure a batch norm's inputs, and set its scale and shift to restore them."""
    norm.running_var, norm.running_mean = torch.var_mean(inputs[0].transpose(0, 1).flatten(1), 1)
    norm.weight.copy_((norm.running_var + norm.eps).sqrt())
    norm.bias += norm.running_mean
