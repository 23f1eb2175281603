"""numbra sends nothing anywhere unless asked, and ONNX Runtime would."""

import os
import subprocess
import sys

import pytest


def run_at_home(home, program):
    """Run a program as a new user would: with an empty home, and without what numbra set in this process."""
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    return subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)


@pytest.mark.parametrize(
    "program",
    [
        "import numbra; numbra.Reader()",
        "from numbra.model.cnn import OnnxRecognizer; OnnxRecognizer()",
        "import numbra.errors, onnxruntime.quantization",
    ],
)
def test_nothing_is_written_to_an_empty_home(tmp_path, program):
    run_at_home(tmp_path, program)
    assert list(tmp_path.iterdir()) == []


def test_events_are_turned_off_where_the_program_imported_onnxruntime_first(tmp_path):
    # The variable keeps this test itself from queuing anything.
    program = """
import os; os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime
onnxruntime.disable_telemetry_events = lambda: print("off")
import numbra; numbra.Reader()
"""
    assert run_at_home(tmp_path, program).stdout == "off\n"
