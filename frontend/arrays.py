"""Names for the arrays that pass between stages.

OpenCV's stubs do not track element types, so these say what is meant without narrowing it.
"""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Picture: TypeAlias = Array  # uint8, grey (H, W) or BGR (H, W, 3)
Grey: TypeAlias = Array  # uint8 (H, W)
Ink: TypeAlias = Array  # float32 (H, W): 0 on paper, larger where darker
Mask: TypeAlias = Array  # bool (H, W)
Crops: TypeAlias = Array  # uint8 (N, 46, 30)
