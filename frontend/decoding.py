"""Turn a picture's file, or what a program holds, into eight-bit grey or BGR, within a gigabyte of memory."""

import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import IO

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile

from numbra.errors import ImageError, TooLargeError
from numbra.frontend.arrays import Array, Picture
from numbra.frontend.memory import require_memory

FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF")
DECODER_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    KeyError,
    struct.error,
    cv2.error,
)
# In megapixels. A plain JPEG shrinks as it is decoded. The others are held whole, and some of them several times over.
PLAIN_JPEG, USUAL, HEAVY = 250, 110, 50
PILLOW_QUIET_PIXELS = 80_000_000  # Pillow warns a little above this
DECODER_BYTES = 12  # for each pixel, at most, that a decoder asks for
BAND_PIXELS = 4_000_000  # converted at a time
BRIGHT_FRACTIONS = 2.0  # floats that stay below this are fractions of white, and any above 1 are overexposed
UPRIGHTING = {  # for each EXIF orientation: whether to swap rows and columns, and then the steps along each
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}

Decoded = tuple[Picture, tuple[int, int]]  # pixels, which may be fewer, and the original's width and height

_pillow_limit = threading.Lock()


def open_picture(stream: IO[bytes], frame: int = 0) -> ImageFile.ImageFile:
    """Read a file's header alone."""
    stream.seek(0)
    start = stream.read(12)
    stream.seek(0)
    formats = _heif() if start[4:8] == b"ftyp" else FORMATS
    held_pixels = HEAVY * 10**6 if start[8:] == b"WEBP" else 0  # its decoder takes its memory before it gives the size
    with own_limit(), _memory_checked(held_pixels):
        file = Image.open(stream, formats=formats)
        if frame:
            file.seek(frame)
        return file


@contextmanager
def _memory_checked(pixels: int) -> Iterator[None]:
    """Decoders report a want of memory as damage, so a failure is only the file's if there is room to decode it."""
    try:
        yield
    except DECODER_ERRORS:
        require_memory(DECODER_BYTES * pixels)
        raise


@cache
def _heif() -> tuple[str]:
    """Load the HEIC decoder only for a HEIC file: its wheels are under the GPL, and may have been left out."""
    try:
        import pillow_heif
    except ImportError as error:
        raise OSError(0, "HEIC pictures need the package pillow-heif") from error
    pillow_heif.register_heif_opener(thumbnails=False)
    return ("HEIF",)


def decode_file(stream: IO[bytes], name: str, enough_px: int, frame: int = 0) -> Decoded:
    with open_picture(stream, frame) as file:
        width, height = file.size
        deep = len(file.getbands()) > 1 and any(";16" in str(tile.args) for tile in file.tile)
        deep = deep and file.format in ("PNG", "TIFF") and file.mode != "CMYK"
        plain = file.format in ("JPEG", "MPO") and not file.info.get("progressive")
        heavy = deep or file.format == "WEBP" or (file.format == "TIFF" and len(file.tile) == 1 and file.mode != "L")
        check_size(name, width, height, PLAIN_JPEG if plain else HEAVY if heavy else USUAL)
        factor = max(max(width, height) // enough_px, 1)
        if deep:
            with _memory_checked(width * height):
                levels = _deep_levels(stream, frame)
            pixels = from_array(levels[:: max(factor // 2, 1), :: max(factor // 2, 1)], name)
            orientation = 1 if file.format == "TIFF" else file.getexif().get(ExifTags.Base.Orientation, 1)
        else:
            file.draft(None, (max(width // factor, 1), max(height // factor, 1)))
            held_pixels = file.width * file.height if plain else width * height
            with own_limit() if width * height > PILLOW_QUIET_PIXELS else nullcontext(), _memory_checked(held_pixels):
                file.load()
            pixels, orientation = _from_pillow(file, enough_px), file.getexif().get(ExifTags.Base.Orientation, 1)
        return _upright(pixels, (width, height), orientation)


def _deep_levels(stream: IO[bytes], frame: int) -> Array:
    """Pillow keeps only the high byte of 16-bit colour, and with 10 or 12 bits in use that is nearly black."""
    stream.seek(0)
    content = np.frombuffer(stream.read(), np.uint8)
    decoded, frames = cv2.imdecodemulti(content, cv2.IMREAD_UNCHANGED, range=(frame, frame + 1))
    if not decoded:
        raise ValueError("its 16-bit pixels cannot be decoded")
    return frames[0]


def decode_pillow(picture: Image.Image, enough_px: int) -> Decoded:
    check_size("the PIL image", *picture.size, USUAL)
    if not all(picture.size):
        raise ImageError("the PIL image has no pixels")
    picture.load()
    return _upright(_from_pillow(picture, enough_px), picture.size, picture.getexif().get(ExifTags.Base.Orientation, 1))


def check_size(name: str, width: int, height: int, limit: int) -> None:
    if (megapixels := width * height / 1e6) > limit:
        other = "" if limit == PLAIN_JPEG else " for this kind of picture"
        raise TooLargeError(f"{name}: {megapixels:.0f} megapixels is over the limit of {limit}{other}; scale it down")


def from_array(array: Array, name: str = "array") -> Picture:
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))
    if not shaped or not array.size or array.dtype.kind not in "buif":
        raise ImageError(f"an array of shape {array.shape} and type {array.dtype} is not a grey or BGR picture")
    check_size(name, array.shape[1], array.shape[0], PLAIN_JPEG)
    if array.shape[2:] == (4,):  # transparency has its own scale
        layers = np.dstack([_eight_bit(array[..., 2::-1]), _eight_bit(array[..., 3])])
        return _converted(Image.fromarray(layers))
    pixels = np.ascontiguousarray(_eight_bit(array))
    return pixels[..., 0] if pixels.shape[2:] == (1,) else pixels


@contextmanager
def own_limit() -> Iterator[None]:
    """Lift Pillow's process-wide pixel limit, which is below ours, for as short a time as possible."""
    with _pillow_limit:
        before, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = before


def _upright(pixels: Picture, size: tuple[int, int], orientation: int) -> Decoded:
    if orientation in UPRIGHTING:
        swap, down, across = UPRIGHTING[orientation]
        pixels = np.ascontiguousarray((pixels.swapaxes(0, 1) if swap else pixels)[::down, ::across])
    return pixels, size if (pixels.shape[1] > len(pixels)) == (size[0] > size[1]) else size[::-1]


def _from_pillow(picture: Image.Image, enough_px: int) -> Picture:
    """A large picture is converted and shrunk a band at a time, as a copy of it whole might not fit."""
    (width, height), factor = picture.size, min(max(picture.size) // (2 * enough_px), *picture.size)
    if factor < 2:
        return _eight_bit(_converted(picture))
    rows, columns = max(BAND_PIXELS // width // factor, 1) * factor, width // factor
    bands = []
    for top in range(0, height - factor + 1, rows):
        count = min(rows, height - top) // factor
        band = _converted(picture.crop((0, top, columns * factor, top + count * factor)))
        band = band if band.dtype == np.uint8 else band.astype(np.float32)
        bands.append(cv2.resize(band, (columns, count), interpolation=cv2.INTER_AREA))
    return _eight_bit(np.concatenate(bands))


def _converted(picture: Image.Image) -> Array:
    if picture.mode.startswith(("I", "F")):
        return np.asarray(picture)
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
    fractions, levels = levels.dtype.kind == "f", np.nan_to_num(levels.astype(np.float32), copy=False, posinf=0)
    top = float(levels.max())
    white = 1 if top <= (BRIGHT_FRACTIONS if fractions else 1) else 2 ** max(int(top).bit_length(), 8) - 1
    levels *= 255 / white
    return np.asarray(np.rint(levels.clip(0, 255, out=levels), out=levels), np.uint8)
