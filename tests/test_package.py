import subprocess
import sys

import pytest

import numbra


def test_every_public_name_is_there_and_no_other():
    assert [name for name in numbra.__all__ if getattr(numbra, name).__name__ != name] == []
    with pytest.raises(AttributeError, match="Raeder"):
        _ = numbra.Raeder


def test_the_base_functions_need_only_import_numbra_and_no_extra():
    program = """
import sys, numbra
print(numbra.datasets.synth.__name__, numbra.drawing.explain.__name__, numbra.train.fit_tables.__name__)
print(*{"torch", "scipy", "matplotlib", "onnx"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "synth explain fit_tables\n\n", done.stderr
