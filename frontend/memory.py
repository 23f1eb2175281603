"""Tell a want of memory from any other failure, whichever library reports it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from numbra.errors import ImageError

# OpenCV and ONNX Runtime raise their general errors, in these words.
SIGNS = ("Insufficient memory", "Failed to allocate", "bad_alloc", "bad allocation")


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in SIGNS)


@contextmanager
def memory_explained(name: str) -> Iterator[None]:
    """Raise an `ImageError` that names the picture if memory runs out."""
    try:
        yield
    except ImageError:
        raise
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        advice = "close other programs, or scale it down"
        raise ImageError(f"{name}: there is not enough memory to read it; {advice}") from error


def require_memory(size_bytes: int) -> None:
    """Raise `MemoryError` unless so much can be had. None of it is touched, so this takes no time."""
    np.empty(size_bytes, np.uint8)
