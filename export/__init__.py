"""From a checkpoint to one self-describing ONNX file. Needs the `train` extra."""
