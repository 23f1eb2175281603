"""The CNN under ONNX Runtime."""

import hashlib
from pathlib import Path

import numpy as np
import onnxruntime

from numbra.errors import ModelError
from numbra.frontend.arrays import Array, Crops
from numbra.frontend.classes import CLASSES
from numbra.model.description import read_description
from numbra.model.recognizer import Scores

SHIPPED_MODEL = Path(__file__).with_name("digits-int8.onnx")
SHIPPED_WEIGHTS = Path(__file__).with_name("digits.onnx")  # the same network in floats, from which fine-tuning starts
BATCH = 64  # larger batches fall out of the cache, and ONNX Runtime keeps their memory


class OnnxRecognizer:
    """A model from `numbra export`. Its sureness is the probability of its best class."""

    def __init__(self, path: Path = SHIPPED_MODEL, threads: int = 1) -> None:
        self.name = "cnn" if path == SHIPPED_MODEL else str(path)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        try:
            content = path.read_bytes()
            self._session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from error
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelError(f"{path}: not an ONNX model that ONNX Runtime can load") from error
        self.sha256 = hashlib.sha256(content).hexdigest()
        self.description = read_description(self._session.get_modelmeta().custom_metadata_map, str(path))
        self.calibration = self.description.calibration

    def logits(self, crops: Crops) -> Array:
        batches = [self._session.run(None, {"crops": crops[at : at + BATCH]})[0] for at in range(0, len(crops), BATCH)]
        return np.concatenate(batches) if batches else np.zeros((0, len(CLASSES)), np.float32)

    def score(self, crops: Crops) -> Scores:
        logits = self.logits(crops).astype(float) / self.description.temperature
        odds = np.exp(logits - logits.max(1, keepdims=True))
        classes = odds / odds.sum(1, keepdims=True)
        return Scores(classes, classes.max(1))
