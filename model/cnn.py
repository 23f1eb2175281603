"""The CNN under ONNX Runtime."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from numbra.errors import ModelError
from numbra.frontend.arrays import Array, Crops
from numbra.frontend.classes import CLASSES
from numbra.frontend.crop import CROP_HEIGHT, CROP_WIDTH
from numbra.model.description import read_description
from numbra.model.print_judge import BATCH, CELL_INPUTS, PRINT_INPUTS, PrintJudge, open_session
from numbra.model.recognizer import Scores
from numbra.model.weights import SHIPPED_MODEL

# `numbra/__init__.py` turns telemetry off for good. This stops our events where a program imported ONNX Runtime first.
onnxruntime.disable_telemetry_events()


class OnnxRecognizer:
    """A model from `numbra export`. Its sureness is the probability of its best class.

    `judge` and `cell_judge` are the print network and the cell network that it carries. Format 1 has neither.
    """

    def __init__(self, path: Path = SHIPPED_MODEL, threads: int = 1, content: bytes | None = None) -> None:
        self.name = "cnn" if path == SHIPPED_MODEL else str(path)
        try:
            content = path.read_bytes() if content is None else content
            self._session = open_session(content, threads)
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from error
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise ModelError(f"{path}: not an ONNX model that ONNX Runtime can load") from error
        self._arguments = path, threads, content
        self.sha256 = hashlib.sha256(content).hexdigest()
        self.description = read_description(self._session.get_modelmeta().custom_metadata_map, str(path))
        self.calibration = self.description.calibration
        self._try_out(path)
        prints, cells = self.description.prints, self.description.cells
        self.judge = self._open_judge(path, "print", prints, PRINT_INPUTS, threads) if prints else None
        self.cell_judge = self._open_judge(path, "cell", cells, CELL_INPUTS, threads) if cells else None

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds the whole model, so that another computer needs no copy of the file."""
        return OnnxRecognizer, self._arguments, {"name": self.name}

    def _open_judge(
        self, path: Path, kind: str, graphs: dict[str, bytes], blanks: dict[str, Array], threads: int
    ) -> PrintJudge:
        try:
            judge = PrintJudge(graphs, threads)
            sound = all(np.isfinite(judge.run(part, blank)).all() for part, blank in blanks.items())
        except Exception:  # ONNX Runtime's errors share no narrower base
            sound = False
        if not sound:
            raise ModelError(f"{path}: its {kind} network is damaged; export it again")
        return judge

    def _try_out(self, path: Path) -> None:
        """Score one crop, so that damaged weights are refused now and not in the middle of a reading."""
        try:
            logits = self.logits(np.full((1, CROP_HEIGHT, CROP_WIDTH), 128, np.uint8))
        except Exception as error:
            raise ModelError(f"{path}: it does not take 30×46 crops; export it again") from error
        if logits.shape != (1, len(CLASSES)) or not np.isfinite(logits).all():
            raise ModelError(f"{path}: its weights are damaged, as it gives no usable scores; export it again")

    def logits(self, crops: Crops) -> Array:
        batches = [self._session.run(None, {"crops": crops[at : at + BATCH]})[0] for at in range(0, len(crops), BATCH)]
        return np.concatenate(batches) if batches else np.zeros((0, len(CLASSES)), np.float32)

    def score(self, crops: Crops) -> Scores:
        logits = self.logits(crops).astype(float) / self.description.temperature
        odds = np.exp(logits - logits.max(1, keepdims=True))
        classes = odds / odds.sum(1, keepdims=True)
        return Scores(classes, classes.max(1))


@cache
def shipped_model() -> OnnxRecognizer:
    return OnnxRecognizer()
