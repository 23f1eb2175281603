"""The seven-histogram matcher."""

import hashlib
import io
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from numbra.errors import ModelError
from numbra.frontend.arrays import Array, Crops
from numbra.frontend.classes import BLANK, CLASSES, OTHER
from numbra.frontend.crop import CROP_CONTRACT, CROP_HEIGHT, CROP_WIDTH
from numbra.model.matchers.binary import BY_MARGIN, binarise, scores_from_errors
from numbra.model.recognizer import Scores
from numbra.model.weights import SHIPPED_TABLES

TABLES_FORMAT = 1
ARRAYS = "format", "crop_contract", "rows", "labels"
TABLES_PER_DIGIT, TABLES_FOR_OTHER = 40, 80  # one table cannot stand for a digit in every font and weight


def _bins() -> list[Array]:
    """Return, for each histogram, which pixels (rows) count in which of its bins (columns)."""
    y, x = np.mgrid[:CROP_HEIGHT, :CROP_WIDTH].reshape(2, -1)
    across = [(x[:, None] == np.arange(CROP_WIDTH)) & (3 * y // CROP_HEIGHT == band)[:, None] for band in range(3)]
    down = [(y[:, None] == np.arange(CROP_HEIGHT)) & (3 * x // CROP_WIDTH == band)[:, None] for band in range(3)]
    slant = x + y // 2  # along the diagonals of 4 and 7
    return [*across, *down, slant[:, None] == np.arange(slant.max() + 1)]


BINS = _bins()
LENGTHS = [bins.shape[1] for bins in BINS]
# Scaled so that a plain squared distance is the sum of the seven mean squared differences.
COUNTING = np.hstack([bins / (bins.sum(0).max() * np.sqrt(bins.shape[1])) for bins in BINS]).astype(np.float32)
TYPICAL_INK = 0.45


def histograms(crops: Crops) -> Array:
    """Return each crop's seven histograms in one row, evened out for the weight of the type."""
    ink = np.array([binarise(crop) for crop in crops], np.float32).reshape(len(crops), CROP_HEIGHT * CROP_WIDTH)
    return np.asarray(ink @ COUNTING * np.sqrt(TYPICAL_INK / np.maximum(ink.mean(1, keepdims=True), 0.05)), np.float32)


@dataclass(frozen=True)
class Tables:
    """Stored histograms, and the class that each stands for."""

    rows: Array
    labels: Array

    @classmethod
    def build(cls, crops: Crops, labels: Array) -> "Tables":
        """Return the typical histograms of each class among the crops, by k-means."""
        counted, rows, classes = histograms(crops), [], []
        for label in sorted(set(labels.tolist()) - {BLANK}):
            samples = counted[labels == label]
            count = max(min(TABLES_FOR_OTHER if label == OTHER else TABLES_PER_DIGIT, len(samples) // 4), 1)
            cv2.setRNGSeed(0)
            start, until = np.zeros((len(samples), 1), np.int32), (cv2.TERM_CRITERIA_MAX_ITER, 30, 0.0)
            rows.append(
                cv2.kmeans(samples, count, start, until, 1, cv2.KMEANS_PP_CENTERS)[2]
                if count > 1
                else samples.mean(0, keepdims=True)
            )
            classes += [label] * count
        return cls(np.vstack(rows), np.array(classes))

    @classmethod
    def load(cls, path: Path) -> "Tables":
        """Return the tables in a file, or raise a `ModelError` that says what is wrong with it."""
        arrays = _read_arrays(path)
        version, contract, rows, labels = (arrays[name] for name in ARRAYS)
        if any(stamp.shape or stamp.dtype.kind not in "iu" for stamp in (version, contract)):
            raise _damaged(path, "its format and crop contract are not whole numbers")
        if version > TABLES_FORMAT:
            raise ModelError(f"{path}: table format {version} is newer than this numbra; upgrade numbra")
        if contract != CROP_CONTRACT:
            raise ModelError(f"{path}: made for crop contract {contract}, not {CROP_CONTRACT}")
        if labels.ndim != 1 or labels.dtype.kind not in "iu" or not np.isin(labels, range(len(CLASSES))).all():
            raise _damaged(path, f"its labels are not a list of classes from 0 to {len(CLASSES) - 1}")
        if not len(labels):
            raise _damaged(path, "it holds no table")
        if rows.shape != (len(labels), sum(LENGTHS)):
            raise _damaged(path, f"its rows have the shape {rows.shape}, not {(len(labels), sum(LENGTHS))}")
        if rows.dtype.kind != "f" or not ((rows >= 0) & (rows <= 1)).all():
            raise _damaged(path, "its rows hold NaN or other values that are not shares from 0 to 1")
        return cls(rows.astype(np.float32), labels)

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            rows = self.rows.astype(np.float16)
            np.savez_compressed(file, format=TABLES_FORMAT, crop_contract=CROP_CONTRACT, rows=rows, labels=self.labels)

    def errors(self, counted: Array) -> Array:
        """Return the error (N, tables) of each crop's histograms against each table."""
        squares = np.square(counted).sum(1)[:, None] + np.square(self.rows).sum(1)
        return np.asarray(np.maximum(squares - 2 * counted @ self.rows.T, 0))


def _read_arrays(path: Path) -> dict[str, Array]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from error
    foreign = ModelError(f"{path}: not histogram tables from `numbra tables`")
    if not content.startswith(b"PK"):
        raise foreign
    try:
        with np.load(io.BytesIO(content)) as file:
            return {name: np.asarray(file[name]) for name in ARRAYS}
    except KeyError as error:
        raise foreign from error
    except Exception as error:  # zipfile, zlib and NumPy raise a different kind for each place that the damage is in
        raise _damaged(path, f"cut short or corrupt ({error})") from error


def _damaged(path: Path, cause: str) -> ModelError:
    return ModelError(f"{path}: damaged tables: {cause}; build them again with `numbra tables`")


class HistogramRecognizer:
    """Its sureness is the margin between the best class and the next: 0.8 is safe, and 3 is good."""

    calibration = BY_MARGIN

    def __init__(self, path: Path = SHIPPED_TABLES) -> None:
        self.name = "histogram" if path == SHIPPED_TABLES else str(path)
        self.tables = Tables.load(path)
        self.sha256 = hashlib.sha256(path.read_bytes()).hexdigest()

    def score(self, crops: Crops) -> Scores:
        counted = histograms(crops)
        errors = self.tables.errors(counted)
        by_class = [errors[:, self.tables.labels == label].min(1, initial=1e3) for label in range(len(CLASSES))]
        return scores_from_errors(np.stack(by_class, 1), counted.sum(1) == 0)
