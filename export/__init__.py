"""From a checkpoint to one self-describing ONNX file. Needs the `train` extra."""

from numbra.export.pipeline import export

__all__ = ["export"]
