"""Run a model's networks under ONNX Runtime."""

import onnxruntime

from numbra.model.description import FORMAT_2_NAMES, Description
from numbra.model.networks import Networks, Run
from numbra.model.signatures import SIGNATURES

# `numbra/__init__.py` turns telemetry off for good. This stops our events where a program imported ONNX Runtime first.
onnxruntime.disable_telemetry_events()


def open_session(graph: bytes, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def runner(session: onnxruntime.InferenceSession, takes: str, gives: str) -> Run:
    return lambda inputs: session.run([gives], {takes: inputs})[0]


def session_networks(session: onnxruntime.InferenceSession, description: Description, threads: int = 1) -> Networks:
    """Return the networks of a model: all six, or in the formats before 3, those that it has."""
    names = list(SIGNATURES) if description.format >= 3 else ["digits"]
    runs = {name: runner(session, SIGNATURES[name].takes, SIGNATURES[name].gives) for name in names}
    for name, graph in description.packed_graphs().items():
        runs[name] = runner(open_session(graph, threads), FORMAT_2_NAMES[name], "outputs")
    return Networks(runs)
