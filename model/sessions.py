"""Run a model's networks under ONNX Runtime."""

from collections.abc import Sequence

import onnxruntime

from numbra.errors import UsageError
from numbra.model.description import FORMAT_2_NAMES, Description
from numbra.model.networks import Networks, Run
from numbra.model.signatures import SIGNATURES

# `numbra/__init__.py` turns telemetry off for good. This stops our events where a program imported ONNX Runtime first.
onnxruntime.disable_telemetry_events()

CPU = ("CPUExecutionProvider",)


def checked_providers(providers: str | Sequence[str]) -> tuple[str, ...]:
    """Return the names of execution providers, once each is known to be installed."""
    names = (providers,) if isinstance(providers, str) else tuple(providers)
    installed = onnxruntime.get_available_providers()
    if not names:
        raise UsageError(f"providers must name at least one of {', '.join(installed)}")
    for name in names:
        if name not in installed:
            raise UsageError(
                f"the execution provider {name!r} is not installed; this ONNX Runtime has {', '.join(installed)}. "
                "For another, replace the onnxruntime package with a build that has it, such as onnxruntime-gpu"
            )
    return names


def open_session(graph: bytes, threads: int = 1, providers: Sequence[str] = CPU) -> onnxruntime.InferenceSession:
    """ONNX Runtime would go on without a provider that does not start. Here that is an error."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(graph, options, providers=list(providers))
    for name in providers:
        if name not in session.get_providers():
            raise UsageError(f"the execution provider {name!r} did not start; check its driver and its libraries")
    return session


def runner(session: onnxruntime.InferenceSession, takes: str, gives: str) -> Run:
    return lambda inputs: session.run([gives], {takes: inputs})[0]


def session_networks(session: onnxruntime.InferenceSession, description: Description, threads: int = 1) -> Networks:
    """Return the networks of a model: all six, or in the formats before 3, those that it has."""
    names = list(SIGNATURES) if description.format >= 3 else ["digits"]
    runs = {name: runner(session, SIGNATURES[name].takes, SIGNATURES[name].gives) for name in names}
    for name, graph in description.packed_graphs().items():
        runs[name] = runner(open_session(graph, threads, session.get_providers()), FORMAT_2_NAMES[name], "outputs")
    return Networks(runs)
