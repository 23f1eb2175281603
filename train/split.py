"""Split the digits of real pictures between training and validation."""

import zlib
from dataclasses import dataclass

import numpy as np

from numbra.datasets.labels import Case
from numbra.evaluation.harvest import Harvest
from numbra.frontend.arrays import Array, Crops
from numbra.frontend.crop import stack_crops

Labelled = tuple[Crops, Array]

HELD_OUT_ONE_IN = 5


@dataclass(frozen=True)
class RealSplit:
    """The crops of each side, if it has any, and the hashes of the pictures that they came from."""

    training: Labelled | None = None
    validation: Labelled | None = None
    pictures: tuple[str, ...] = ()


def split_real(harvests: dict[Case, Harvest]) -> RealSplit:
    """Hold a fifth of the labels out, so that all looks at one ball or puzzle stay on one side."""
    labels = sorted({case.label for case in harvests}, key=lambda label: zlib.crc32(label.encode()))
    held_out, sides = set(labels[: len(labels) // HELD_OUT_ONE_IN]), [Harvest(), Harvest()]
    for case, found in harvests.items():
        sides[case.label in held_out] += found
    training, validation = ((stack_crops(side.crops), np.array(side.digits)) if side.crops else None for side in sides)
    return RealSplit(training, validation, tuple({picture for case in harvests for picture in case.fingerprints()}))
