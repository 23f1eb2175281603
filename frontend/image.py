"""Load pictures as people have them."""

import os
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, TypeAlias

import cv2
import numpy as np
import pi_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from numbra.errors import ImageError
from numbra.frontend.arrays import Array, Grey, Picture

Source: TypeAlias = str | os.PathLike[str] | Array

MAX_MEGAPIXELS = 250  # above the 200 of the largest phone cameras
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "TIFF", "BMP", "GIF")
SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".tif", ".tiff", ".bmp", ".gif"}
WRITABLE = (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff")
DECODER_ERRORS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error)
PILLOW_QUIET_PIXELS = 80_000_000  # Pillow warns a little above this

pi_heif.register_heif_opener()
_pillow_limit = threading.Lock()


@dataclass(frozen=True)
class Photo:
    """An upright picture. `size` is the original's width and height; `pixels` may hold fewer."""

    pixels: Picture
    size: tuple[int, int]

    @cached_property
    def grey(self) -> Grey:
        return to_grey(self.pixels)

    @property
    def shrunk_by(self) -> float:
        return max(self.size) / int(max(self.pixels.shape[:2]))


def load_photo(source: Source, enough_px: int) -> Photo:
    """Return a file or an array as eight-bit grey or BGR. A large one is shrunk, but not below `enough_px` long."""
    if isinstance(source, np.ndarray):
        pixels = _from_array(source)
        return Photo(shrink(pixels, 2 * enough_px), (pixels.shape[1], pixels.shape[0]))
    if not isinstance(source, str | os.PathLike):
        raise ImageError(f"expected a path or a NumPy array, not {type(source).__name__}")
    try:
        with Path(source).open("rb") as stream:  # given a path, Pillow maps a plain TIFF and loses its rotation
            return _from_file(stream, source, enough_px)
    except UnidentifiedImageError as error:
        cause = "not a JPEG, PNG, WebP, HEIC, TIFF, BMP or GIF picture" if Path(source).stat().st_size else "empty file"
        raise ImageError(f"{source}: {cause}") from error
    except DECODER_ERRORS as error:
        cause = getattr(error, "strerror", None) or f"damaged or cut short ({' '.join(str(error).split())})"
        raise ImageError(f"{source}: {cause}") from error


def list_pictures(folder: Path) -> list[Path]:
    """Return the files in and below a folder that are pictures by name or by content, without hidden ones."""
    shown = (path for path in folder.rglob("*") if not any(part[0] == "." for part in path.relative_to(folder).parts))
    return sorted(path for path in shown if path.is_file() and (path.suffix.lower() in SUFFIXES or _opens(path)))


def _opens(path: Path) -> bool:
    try:
        with _own_limit(), Image.open(path, formats=FORMATS):
            return True
    except DECODER_ERRORS:
        return False


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in WRITABLE:
        raise ImageError(f"{path}: the name of a picture to write must end in one of {', '.join(WRITABLE)}")


def save_picture(path: Path, picture: Picture) -> None:
    """Write a picture in the format that the path's extension names."""
    check_picture_name(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
    except OSError as error:
        raise ImageError(f"{path}: cannot be written ({error.strerror})") from error


def shrink(picture: Picture, longest_px: float) -> Picture:
    """Return the picture, scaled down if it is longer than `longest_px`."""
    scale = longest_px / max(picture.shape[:2])
    if scale >= 1:
        return picture
    size = (max(round(picture.shape[1] * scale), 1), max(round(picture.shape[0] * scale), 1))
    while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:  # halving is OpenCV's fast case
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)


def to_grey(picture: Picture) -> Grey:
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def to_colour(picture: Picture) -> Picture:
    """Return a BGR copy to draw on."""
    return picture.copy() if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)


@contextmanager
def _own_limit() -> Iterator[None]:
    """Lift Pillow's process-wide pixel limit, which is below ours, for as short a time as possible."""
    with _pillow_limit:
        before, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = before


def _check_size(name: object, width: int, height: int) -> None:
    if (megapixels := width * height / 1e6) > MAX_MEGAPIXELS:
        raise ImageError(f"{name}: {megapixels:.0f} megapixels is over the limit of {MAX_MEGAPIXELS}; scale it down")


def _from_file(stream: BinaryIO, path: object, enough_px: int) -> Photo:
    with _own_limit():
        file = Image.open(stream, formats=FORMATS)
    with file:
        width, height = file.size
        _check_size(path, width, height)
        factor = max(max(width, height) // enough_px, 1)
        file.draft(None, (max(width // factor, 1), max(height // factor, 1)))
        with _own_limit() if width * height > PILLOW_QUIET_PIXELS else nullcontext():
            file.load()
        ImageOps.exif_transpose(file, in_place=True)
        if (file.width > file.height) != (width > height):
            width, height = height, width
        return Photo(shrink(_pixels(file), 2 * enough_px), (width, height))


def _pixels(picture: Image.Image) -> Picture:
    if picture.mode.startswith(("I", "F")):
        return _eight_bit(np.asarray(picture))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    if picture.mode == "L":
        return np.asarray(picture)
    colour = picture if picture.mode == "RGB" else picture.convert("RGB")
    padded = np.frombuffer(colour.tobytes("raw", "RGBX"), np.uint8)  # as Pillow holds it: the fastest way out
    return cv2.cvtColor(padded.reshape(colour.height, colour.width, 4), cv2.COLOR_RGBA2BGR)


def _eight_bit(levels: Array) -> Picture:
    """Scale by the bit depth in use, as cameras store 10 or 12 bits in 16. Fractions run from 0 to 1."""
    if levels.dtype == np.uint8:
        return levels
    levels = np.nan_to_num(levels.astype(np.float32), posinf=0).clip(0)
    top = float(levels.max())
    white = 1 if top <= 1 else 2 ** max(int(top).bit_length(), 8) - 1
    return np.asarray(np.rint(levels * (255 / white)), np.uint8)


def _from_array(array: Array) -> Picture:
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))
    if not shaped or not array.size or array.dtype.kind not in "buif":
        raise ImageError(f"an array of shape {array.shape} and type {array.dtype} is not a grey or BGR picture")
    _check_size("array", array.shape[1], array.shape[0])
    pixels = np.ascontiguousarray(_eight_bit(array))
    if pixels.ndim == 3 and pixels.shape[2] == 4:
        return _pixels(Image.fromarray(cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGBA)))
    return pixels[..., 0] if pixels.shape[2:] == (1,) else pixels
