"""What an ONNX file says about itself, as JSON under one metadata key."""

import zlib
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, ValidationError

from numbra.errors import ModelError
from numbra.frontend.classes import CLASSES
from numbra.frontend.crop import CROP_CONTRACT
from numbra.model.recognizer import Calibration

METADATA_KEY = "numbra"
MODEL_FORMAT = 3
FORMAT_2_NAMES = {"outline": "rings", "finder": "fans", "judge": "views", "cells": "cells", "page": "pages"}


class _Versioned(BaseModel):
    format: int = MODEL_FORMAT


class Description(_Versioned):
    model_config = ConfigDict(allow_inf_nan=False, val_json_bytes="base64")

    crop_contract: int = CROP_CONTRACT
    classes: tuple[str, ...] = CLASSES
    temperature: PositiveFloat = 1.0  # divides the logits
    calibration: Calibration = Calibration()
    recipe: dict[str, Any] = {}  # the CNN's, with those of the others under `networks`
    # Format 2 had only the CNN in its graph, and kept the others here, compressed, under the names of their inputs.
    prints: dict[str, bytes] = Field(default={}, exclude=True)
    cells: dict[str, bytes] = Field(default={}, exclude=True)

    def packed_graphs(self) -> dict[str, bytes]:
        packed = self.prints | self.cells
        return {name: zlib.decompress(packed[old]) for name, old in FORMAT_2_NAMES.items() if old in packed}

    @property
    def recipes(self) -> dict[str, dict[str, Any]]:
        """The recipe of each network, by name."""
        digits = {key: value for key, value in self.recipe.items() if key != "networks"}
        return {"digits": digits, **self.recipe.get("networks", {})}


def read_description(metadata: dict[str, str], name: str) -> Description:
    """Return a model's description, or say why this numbra cannot use the model."""
    if METADATA_KEY not in metadata:
        raise ModelError(f"{name}: not a numbra model, as it has no numbra metadata; make one with `numbra export`")
    try:
        if (version := _Versioned.model_validate_json(metadata[METADATA_KEY]).format) > MODEL_FORMAT:
            raise ModelError(f"{name}: model format {version} is newer than this numbra; upgrade numbra")
        description = Description.model_validate_json(metadata[METADATA_KEY])
    except ValidationError as error:
        raise ModelError(f"{name}: its numbra metadata is damaged; export it again") from error
    if description.crop_contract != CROP_CONTRACT:
        raise ModelError(
            f"{name}: made for crop contract {description.crop_contract}, but this numbra makes crops to contract "
            f"{CROP_CONTRACT}; train it again"
        )
    if description.classes != CLASSES:
        raise ModelError(f"{name}: its classes are {', '.join(description.classes)}, not {', '.join(CLASSES)}")
    return description
