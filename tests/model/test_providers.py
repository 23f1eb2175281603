import pickle

import onnxruntime
import pytest

from numbra import Reader, UsageError
from numbra.model.catalogue import Named


def test_the_providers_reach_onnx_runtime_in_order_and_outlast_a_pickle(ball_file, monkeypatch):
    asked, session = [], onnxruntime.InferenceSession

    def spy(*arguments, providers):
        asked.append(providers)
        return session(*arguments, providers=providers)

    monkeypatch.setattr(onnxruntime, "InferenceSession", spy)
    installed = onnxruntime.get_available_providers()
    copy = pickle.loads(pickle.dumps(Reader("cnn@0.9", providers=installed)))
    assert (asked, copy.name, copy.threshold, copy.read_ball(ball_file).number) == ([installed] * 2, "cnn@0.9", 0.9, 47)


@pytest.mark.parametrize("providers", ["TeapotExecutionProvider", ["CPUExecutionProvider", "cuda"], []])
def test_a_provider_that_is_not_installed_is_refused_with_those_that_are(providers):
    with pytest.raises(UsageError, match=r"(has|one of) .*CPUExecutionProvider"):
        Reader(providers=providers)


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_does_not_start_is_not_silently_replaced(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["QNNExecutionProvider"])
    with pytest.raises(UsageError, match="'QNNExecutionProvider' did not start"):
        Reader(providers="QNNExecutionProvider")


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ("cnn@.9", Named("cnn", threshold=0.9)),
        ("cnn@0", Named("cnn", threshold=0)),
        ("histogram:nearest@1", Named("histogram", True, 1)),
        ("histogram@0.00001:nearest", Named("histogram", True, 1e-5)),
        ("me@home/club@2.onnx", Named("me@home/club@2.onnx")),
        ("club@2.onnx@0.999", Named("club@2.onnx", threshold=0.999)),
    ],
)
def test_a_name_may_end_in_a_threshold(typed, named):
    assert Named.parse(typed) == named == Named.parse(str(named))


@pytest.mark.parametrize("typed", ["cnn@", "cnn@99", "cnn@0,9", "cnn@99%", "cnn@-1", "cnn@nan"])
def test_a_threshold_that_is_none_is_refused(typed):
    with pytest.raises(UsageError, match="number from 0 to 1"):
        Reader(typed)


def test_two_thresholds_are_refused():
    with pytest.raises(UsageError, match="has a threshold in its name"):
        Reader("cnn@0.9", threshold=0.99)
