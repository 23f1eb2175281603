"""An exported model, whose CNN is a recognizer."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from numbra.errors import ModelError, UsageError
from numbra.frontend.arrays import Array, Crops
from numbra.frontend.classes import CLASSES
from numbra.model.description import read_description
from numbra.model.recognizer import Recognizer, Scores
from numbra.model.sessions import CPU, open_session, session_networks
from numbra.model.signatures import SIGNATURES
from numbra.model.weights import SHIPPED_MODEL


class OnnxRecognizer:
    """A model from `numbra export`, with its `networks`. Its sureness is the probability of its best class."""

    def __init__(
        self, path: Path = SHIPPED_MODEL, threads: int = 1, content: bytes | None = None, providers: Sequence[str] = CPU
    ) -> None:
        self.name = "cnn" if path == SHIPPED_MODEL else str(path)
        try:
            content = path.read_bytes() if content is None else content
            session = open_session(content, threads, providers)
        except UsageError:
            raise
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from error
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelError(f"{path}: not an ONNX model that ONNX Runtime can load") from error
        self._arguments = path, threads, content, providers
        self.sha256 = hashlib.sha256(content).hexdigest()
        self.description = read_description(session.get_modelmeta().custom_metadata_map, str(path))
        self.calibration = self.description.calibration
        try:
            self.networks = session_networks(session, self.description, threads)
        except Exception as error:
            raise ModelError(f"{path}: the networks in its metadata are damaged; export it again") from error
        for name in self.networks.runs:
            self._try_out(path, name)

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds the whole model, so that another computer needs no copy of the file."""
        return OnnxRecognizer, self._arguments, {"name": self.name}

    def _try_out(self, path: Path, name: str) -> None:
        """Run a network once, so that damaged weights are refused now and not in the middle of a reading."""
        signature = SIGNATURES[name]
        try:
            outputs = self.networks.run(name, signature.blank(1))
        except Exception as error:
            takes = f"{'×'.join(map(str, signature.shape[1::-1]))} {signature.takes}"
            raise ModelError(f"{path}: its {name} network does not take {takes}; export it again") from error
        if not np.isfinite(outputs).all() or (name == "digits" and outputs.shape != (1, len(CLASSES))):
            raise ModelError(f"{path}: its {name} network is damaged, as it gives no usable scores; export it again")

    def logits(self, crops: Crops) -> Array:
        return self.networks.digits(crops)

    def score(self, crops: Crops) -> Scores:
        logits = self.logits(crops).astype(float) / self.description.temperature
        odds = np.exp(logits - logits.max(1, keepdims=True))
        classes = odds / odds.sum(1, keepdims=True)
        return Scores(classes, classes.max(1))


@cache
def shipped_model() -> OnnxRecognizer:
    return OnnxRecognizer()


def model_with(name: str, recognizer: Recognizer) -> OnnxRecognizer:
    """Return the recognizer if it is a model that has the network of that name, or else the shipped model."""
    if isinstance(recognizer, OnnxRecognizer) and name in recognizer.networks.runs:
        return recognizer
    return shipped_model()
